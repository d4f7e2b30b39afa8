#include "runner/git/pack.hpp"

#include <random>

#include <gtest/gtest.h>

#include "tests/support/scratch.hpp"
#include "tests/support/world.hpp"

namespace runner::git {
namespace {

TEST(Pack, GitAcceptsItAndNamesItsBlobsAlike) {
  const test::Scratch scratch;
  const Repository packed(scratch / "packed.git");
  Repository loose(scratch / "loose.git");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::map<Id, std::string> blobs;
  PackWriter pack(packed.folder());
  // Each side of the sizes at which an entry's header grows, and one twice.
  for (const std::size_t size : {0, 0, 15, 16, 2047, 2048, 3'000'000}) {
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    blobs[pack.add(bytes)] = bytes;
  }
  pack.finish();

  for (const auto& [id, bytes] : blobs) {
    EXPECT_EQ(id, loose.write_blob(bytes));
    EXPECT_TRUE(packed.blob(id) == bytes);
  }
  const test::Folder folder(packed.folder(), scratch.path());
  EXPECT_NO_THROW(folder.git({"fsck", "--full", "--strict"}));
}

}  // namespace
}  // namespace runner::git

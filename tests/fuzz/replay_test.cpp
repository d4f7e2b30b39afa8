#include <algorithm>

#include <gtest/gtest.h>

#include "runner/os/os.hpp"
#include "tests/fuzz/targets.hpp"

namespace fuzz {
namespace {

TEST(Fuzz, EveryTargetAcceptsItsSeeds) {
  for (const Target& target : all_targets()) {
    for (const std::string& seed : target.seeds()) EXPECT_TRUE(target.run(seed)) << target.name << ": " << seed;
  }
}

// findings/TARGET.WHAT is an input that once broke TARGET.
TEST(Fuzz, NoFindingComesBack) {
  const std::vector<Target> targets = all_targets();
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_FOLDER "/tests/fuzz/findings")) {
    const auto target = std::ranges::find(targets, file.path().stem().string(), &Target::name);
    ASSERT_NE(target, targets.end()) << file;
    EXPECT_NO_THROW(target->run(runner::os::read_file(file))) << file;
  }
}

}  // namespace
}  // namespace fuzz

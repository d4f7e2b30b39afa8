#include "runner/workspace/shelf.hpp"

#include <gmock/gmock.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "runner/os/files.hpp"
#include "runner/os/process.hpp"
#include "tests/support/scratch.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class ShelfTest : public testing::Test {
 protected:
  void SetUp() override {
    struct statfs disk{};
    fs::create_directory(shelf);
    if (statfs(shelf.c_str(), &disk) == 0 && disk.f_type == TMPFS_MAGIC) GTEST_SKIP() << "nothing is kept on tmpfs";
    run("true");
  }

  // Returns the files that had to be written. `seen` is all that the script could see of its folder.
  std::vector<std::string> run(const std::string& script, std::string_view action = "action") {
    const test::Scratch own;
    const Shelf kept(shelf, action, own / "");
    const auto workspace = kept.take(own / "workspace");
    workspace->keep_only([&](const std::string& path, const std::string& version) {
      return files.contains(path) && files.at(path) == version;
    });
    std::vector<std::string> written;
    for (const auto& [path, text] : files) {
      if (workspace->holds(path)) continue;
      workspace->add(path, path == "large" ? std::string(2 << 20, 'x') : text, false, text);
      written.push_back(path);
    }
    workspace->seal();
    const auto shell = [&](const std::string& text) {
      const os::Finished finished = os::run({.arguments = {"sh", "-ec", text}, .folder = workspace->folder()});
      EXPECT_TRUE(finished.ok()) << text << finished.errors;
      return finished.output;
    };
    seen = shell("find . -printf '%p %y %m %n\\n' | sort; cat art/a");
    shell(script);
    kept.put_back(*workspace);
    return written;
  }

  test::Scratch scratch;
  fs::path shelf = scratch / "shelf";
  std::map<std::string, std::string> files{{"art/a", "one"}, {"art/deep/b", "two"}, {"large", "1"}};
  std::string seen;
};

TEST_F(ShelfTest, WritesOnlyWhatChanged) {
  EXPECT_THAT(run("true"), IsEmpty());
  files = {{"art/a", "new"}, {"art/deep", "a file now"}, {"large", "1"}};
  EXPECT_THAT(run("true"), ElementsAre("art/a", "art/deep"));
  EXPECT_THAT(run("true", "another action"), SizeIs(3));
}

TEST_F(ShelfTest, NothingThatAStepDidReachesTheNextRun) {
  const std::string fresh = seen;
  for (const char* script : {"touch -r art/a t; printf two >art/a; touch -r t art/a", "chmod +x art/a",
                             "ln art/a art/link", "mkdir -p art/empty new/deep; touch new/deep/x; chmod 0 new/deep new",
                             "mv art moved; ln -s moved art", "chmod 500 art/deep", "chmod 777 .",
                             "mv art/a t; mv art/deep/b art/a; mv t art/deep/b", "rm art/a; mkfifo art/a"}) {
    run(script);
    run("true");
    EXPECT_EQ(seen, fresh) << script;
  }
}

TEST_F(ShelfTest, MendsDamageAndDropsWhatIsOld) {
  const fs::path place = fs::directory_iterator(shelf)->path();
  os::write_file(place / "files/art/a", "bad");
  EXPECT_THAT(run("true"), ElementsAre("art/a"));
  fs::resize_file(place / "manifest", 100);
  EXPECT_THAT(run("echo secret >left"), SizeIs(3));
  EXPECT_FALSE(fs::exists(place / "files/left"));

  fs::last_write_time(place, fs::last_write_time(place) - std::chrono::days(8));
  run("true", "another action");
  EXPECT_FALSE(fs::exists(place));
}

}  // namespace
}  // namespace runner::workspace

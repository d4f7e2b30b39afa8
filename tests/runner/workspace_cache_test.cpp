#include "runner/workspace/workspace.hpp"

#include <gmock/gmock.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "runner/os/os.hpp"
#include "tests/support/scratch.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class CacheTest : public testing::Test {
 protected:
  void SetUp() override {
    struct statfs disk{};
    fs::create_directory(folder);
    if (statfs(folder.c_str(), &disk) == 0 && disk.f_type == TMPFS_MAGIC) GTEST_SKIP() << "nothing is kept on tmpfs";
    run("true");
  }

  // Returns the files that had to be written. `seen` is all that the script could see of its folder.
  std::vector<std::string> run(const std::string& script, std::string_view action = "action") {
    const test::Scratch own;
    Cache cache(folder, action, own / "");
    Workspace workspace(own / "workspace", cache.take(own / "workspace"));
    workspace.keep_only([&](const ProjectPath& path, const Workspace::Given& given) {
      return files.contains(path) && files.at(path) == given.version;
    });
    std::vector<std::string> written;
    for (const auto& [path, text] : files) {
      if (workspace.given().contains(path)) continue;
      workspace.add(path, path == "large" ? std::string(2 << 20, 'x') : text, false, text);
      written.push_back(path.str());
    }
    cache.seal(workspace);
    const auto shell = [&](const std::string& text) {
      const os::Finished finished = os::run({.arguments = {"sh", "-ec", text}, .folder = workspace.folder()});
      EXPECT_TRUE(finished.ok()) << text << finished.errors;
      return finished.output;
    };
    seen = shell("find . -printf '%p %y %m %n\\n' | sort; cat art/a");
    shell(script);
    cache.put_back(workspace);
    return written;
  }

  test::Scratch scratch;
  fs::path folder = scratch / "cache";
  std::map<ProjectPath, std::string> files{{"art/a", "one"}, {"art/deep/b", "two"}, {"large", "1"}};
  std::string seen;
};

TEST_F(CacheTest, WritesOnlyWhatChanged) {
  EXPECT_THAT(run("true"), IsEmpty());
  files = {{"art/a", "new"}, {"art/deep", "a file now"}, {"large", "1"}};
  EXPECT_THAT(run("true"), ElementsAre("art/a", "art/deep"));
  EXPECT_THAT(run("true", "another action"), SizeIs(3));
}

TEST_F(CacheTest, NothingThatAStepDidReachesTheNextRun) {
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

TEST_F(CacheTest, MendsDamageAndDropsWhatIsOld) {
  const fs::path place = fs::directory_iterator(folder)->path();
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

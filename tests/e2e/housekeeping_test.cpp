// What keeps a hub on this disk, and a machine's cache, from growing with the number of runs.
#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
namespace os = runner::os;
using testing::HasSubstr;
using testing::Not;

class Housekeeping : public Studio {
 protected:
  // Fills it as about fifty runs would, but with a person's objects that nothing refers to. Returns one of them.
  std::string crowd(const Folder& repository) const {
    std::string blobs;
    for (int number = 1000; number < 2400; ++number) blobs += fmt::format("blob\ndata 4\n{}\n", number);
    os::Command import = repository.command({"git", "-c", "fastimport.unpackLimit=9999", "fast-import", "--quiet"});
    import.input = blobs;
    EXPECT_TRUE(os::run(import).ok());
    maker.write("../blob", "1000");
    return maker.git({"hash-object", "../blob"});
  }

  bool hub_has(const std::string& id) const { return hub.try_git({"cat-file", "-e", id}).ok(); }

  static int loose_in(const fs::path& folder) {
    int count = 0;
    std::error_code gone;
    for (fs::recursive_directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
      if (entry->path().filename().native().size() == 38) ++count;
    }
    return count;
  }
};

TEST_F(Housekeeping, OnlyTheLedgersDeadHistoryGoes) {
  hub.git({"config", "gc.auto", "0"});
  // A project may have a file of that name, and a rewind leaves its saves unreachable.
  maker.write("ledger.json", "{}");
  const std::string first = push("in/a", "one");
  work();
  const std::string dropped_save = hub.tip();
  const std::string old_ledger = hub.tip("refs/runner/ledger");
  hub.git({"update-ref", "refs/heads/main", first});
  maker.runner({"runs", "forget", "1"});
  const std::string stray = crowd(hub);
  fs::last_write_time(hub / fmt::format("objects/{}/{}", stray.substr(0, 2), stray.substr(2)),
                      fs::file_time_type::clock::now() - std::chrono::days(400));

  work();
  EXPECT_FALSE(hub_has(old_ledger));
  EXPECT_TRUE(hub_has(stray));
  EXPECT_EQ(source_of("a", dropped_save), "one");
  EXPECT_LT(loose_in(hub.path()), 40);
  EXPECT_TRUE(hub.try_git({"fsck", "--strict"}).ok());
  EXPECT_THAT(statuses_of(maker), testing::ElementsAre("succeeded", "succeeded"));
}

TEST_F(Housekeeping, AMachineThatIsOnLetsGoOfItsCopiesAndOfOldPacks) {
  for (int number = 0; number < 20; ++number) maker.write(fmt::format("in/{}", number), "many outputs make a pack");
  settle("in/a", "one");
  hub.git({"repack", "--quiet", "-a", "-d"});
  settle("in/a", "two");
  const std::string stray = crowd(hub);
  const fs::path cache = maker.home() / ".cache/runner/projects";
  const int copies = loose_in(cache);

  os::Child machine(maker.command({RUNNER_PROGRAM, "start"}));
  wait_until([&] { return loose_in(hub.path()) < 10 && loose_in(cache) < copies / 4; });
  wait_until([&] {
    return !testing::Value(os::run({.arguments = {"cat", fmt::format("/proc/{}/maps", machine.id())}}).output,
                           testing::ContainsRegex("\\.(pack|idx) \\(deleted\\)"));
  });
  EXPECT_TRUE(hub_has(stray));
  push("in/a", "three");
  wait_until([&] { return source_of("a") == "three"; });
}

TEST_F(Housekeeping, TheMirrorOfADistantHubIsPackedToo) {
  maker.git({"remote", "set-url", "origin", "file://localhost" + hub.path().string()});
  settle("in/a", "one");
  fs::path mirror;
  for (const auto& entry : fs::recursive_directory_iterator(maker.home() / ".cache/runner")) {
    if (entry.path().filename().native().starts_with("hub-")) mirror = entry;
  }
  crowd(Folder(mirror, maker.home()));
  settle("in/a", "two");
  EXPECT_LT(loose_in(mirror), 40);
  EXPECT_EQ(source_of("a"), "two");
}

TEST_F(Housekeeping, APushThatIsUnderWayLandsWhole) {
  settle("in/a", "one");
  // The person's new file is an object that, so far, only a dead ledger holds.
  maker.write("kept.log", hub.saved("runs/0/1.log", "refs/runner/ledger"));
  maker.commit();
  maker.runner({"runs", "forget", "1"});
  const std::string stray = crowd(hub);
  add_hook(hub, "update", "[ $1 = refs/heads/main ] || exit 0\ntouch in; until [ -e go ]; do sleep 0.02; done");
  auto pushed = std::async([&] { return maker.try_git({"push", "--quiet"}); });
  wait_until([&] { return hub.has("in"); });
  work();
  EXPECT_LT(loose_in(hub.path()), 10);
  // A push fails if a folder goes just as it moves an object there.
  EXPECT_TRUE(hub.has("objects/" + stray.substr(0, 2)));
  hub.write("go", "");
  EXPECT_TRUE(pushed.get().ok());
  EXPECT_THAT(hub.saved("kept.log"), HasSubstr("took in/a"));
  EXPECT_THAT(hub.try_git({"fsck"}).text(), Not(HasSubstr("missing")));
}

}  // namespace
}  // namespace test

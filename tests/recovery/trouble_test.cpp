// RUNNER_TEST_THOROUGH=1 tries every moment, every file and every amount of room, where the default takes samples.

#include <csignal>
#include <fstream>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/recovery/promises.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/seeds.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
namespace os = runner::os;
using testing::HasSubstr;

const bool is_thorough = setting("RUNNER_TEST_THOROUGH", 0) != 0;

INSTANTIATE_TEST_SUITE_P(With, Recovery, testing::ValuesIn(is_thorough ? std::vector{false, true} : std::vector{false}),
                         name_of_hub);

// For what differs most where the mirror has all the objects.
class MirrorRecovery : public Recovery {};
INSTANTIATE_TEST_SUITE_P(With, MirrorRecovery, testing::Bool(), name_of_hub);

TEST_P(Recovery, AKillAtAnyMomentLosesNothing) {
  push_a_change();
  const int moments = work_until_killed(maker, std::numeric_limits<int>::max(), false);
  ASSERT_GT(moments, 20);
  const int stride = is_thorough ? 1 : moments / 4;
  for (int moment = setting("RUNNER_TEST_FIRST", stride); moment <= moments && !HasFailure(); moment += stride) {
    for (const bool with_children : {true, false}) {
      if (!is_thorough && with_children != (moment / stride % 2 == 0)) continue;
      SCOPED_TRACE(fmt::format("moment {} of {}, children: {}", moment, moments, with_children));
      push_a_change();
      work_until_killed(maker, moment, with_children);
      // A push that outlives its runner can land at any time, and only a machine that is on will see that.
      Machine machine(maker);
      wait_for_the_save();
      machine.signal(SIGTERM);
      machine.wait();
      work();
      expect_promises_kept();
    }
  }
  expect_no_leftovers();
}

TEST_P(Recovery, AHubThatDiesDuringAPushLosesNothing) {
  // The locks of another computer are not ours to clear.
  const Words hooks =
      is_distant() ? Words{"pre-receive", "post-receive"} : Words{"pre-receive", "reference-transaction"};
  for (const std::string& hook : hooks) {
    SCOPED_TRACE(hook);
    push_a_change();
    add_hook(hub, hook, "grep -q refs/heads/main || exit 0\nrm \"$0\"\nkill -KILL $PPID");
    work();
    EXPECT_FALSE(hub.has("hooks/" + hook));
    expect_promises_kept();
  }
  if (!is_distant()) expect_no_leftovers();
}

using Harm = void (*)(const fs::path&);

void overwrite(const fs::path& file, const std::string& bytes) {
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  std::ofstream(file) << bytes;
}

const std::vector<std::pair<std::string, Harm>> harms{
    {"emptied", [](const fs::path& file) { overwrite(file, ""); }},
    {"halved", [](const fs::path& file) { overwrite(file, os::read_file(file).substr(0, fs::file_size(file) / 2)); }},
    {"zeroed", [](const fs::path& file) { overwrite(file, std::string(fs::file_size(file), '\0')); }},
    {"removed", [](const fs::path& file) { fs::remove(file); }},
    {"locked", [](const fs::path& file) { os::write_file(file.string() + ".lock", ""); }}};

void harm_files(const fs::path& root, const std::string& pattern, Harm harm) {
  // A machine that is on may remove a file at any time.
  for (const std::string& file : lines_of(os::run({.arguments = {"find", root, "-type", "f"}}).output)) {
    try {
      if (testing::Value(file, testing::ContainsRegex(pattern))) harm(file);
    } catch (const std::exception&) {
      if (fs::exists(file)) throw;
    }
  }
}

// Each part of the cache with each harm, or a sample in which each of both comes once.
void for_each_damage(const std::function<void(const std::string&, Harm)>& test) {
  const Words parts{"/objects/../", "/objects/", "/(HEAD|config|alternates)$", ".", "/refs/|packed-refs",
                    "\\.pack$",     "\\.idx$"};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t harm = 0; harm < harms.size() && !testing::Test::HasFailure(); ++harm) {
      if (!is_thorough && part != harm) continue;
      SCOPED_TRACE(parts[part] + " " + harms[harm].first);
      test(parts[part], harms[harm].second);
    }
  }
}

TEST_P(MirrorRecovery, ADamagedCacheMendsAtTheNextStart) {
  for_each_damage([&](const std::string& part, Harm harm) {
    if (is_distant() && part.contains("pack")) {
      work();  // Clears the locks of the turn before, which would stop Git.
      Folder(mirror(), maker.home()).git({"gc", "--quiet"});
    }
    harm_files(cache(), part, harm);
    push_a_change();
    work();
    expect_promises_kept();
    harm_files(cache(), part, harm);
    expect_promises_kept();
  });
}

TEST_P(Recovery, ADamagedCacheMendsWhileTheMachineIsOn) {
  // So that each fetch leaves a pack.
  maker.git({"config", "--global", "fetch.unpackLimit", "1"});
  Machine machine(maker);
  wait_until([&] { return maker.runner({"machines"}).contains(" on "); });
  for_each_damage([&](const std::string& part, Harm harm) {
    harm_files(cache(), part, harm);
    push_a_change();
    wait_for_the_save();
    expect_promises_kept();
  });
}

TEST_P(Recovery, ARunWhoseFilesAreDamagedSavesNothingAndIsDoneAgain) {
  maker.write("in/first", "whole");
  push("in/second", "slow");
  Machine machine(maker, {"--once"});
  machine.wait_until_held();
  harm_files(cache(), ".", harms[1].second);
  machine.release();
  machine.release();
  EXPECT_TRUE(machine.wait().ok());
  EXPECT_THAT(statuses_of(maker), testing::ElementsAre("succeeded", "superseded", "succeeded"));
  expect_outputs_current(hub, "main");
}

TEST_P(Recovery, ADamagedWorkspaceThatWasKeptIsNotUsed) {
  push_a_change(2, 400'000);
  work();
  for (const auto& [name, harm] : harms) {
    if (!is_thorough && name != "zeroed") continue;
    SCOPED_TRACE(name);
    push_a_change(1, 400'000);
    work();
    harm_files(cache(), "/workspaces/.*/files/", harm);
    push_a_change();
    work();
    expect_promises_kept();
  }
}

// Works with the folder $1 on a small disk that has $2 KB left, and again with room. Leaves its state in $1.after.
constexpr const char* on_a_full_disk = R"(
cp -a "$1" "$1.before"
mount -t tmpfs -o size=32m disk "$1" || exit 77
cp -a "$1.before/." "$1" && rm -rf "$1.before"
head -c "$2"k /dev/zero > "$1/room"
cat /dev/zero > "$1/filler" 2> /dev/null
rm "$1/room"
timeout -s KILL 20 "$0" start --once
rm "$1/filler"
"$0" start --once && cp -a "$1" "$1.after"
)";

TEST_P(Recovery, AFullDiskFailsNoFileAndSavesNothingShort) {
  if (!maker.run({"unshare", "-Urm", "mount", "-t", "tmpfs", "disk", hub.path()}).ok()) GTEST_SKIP() << "cannot mount";
  std::vector<std::pair<fs::path, int>> disks{{cache(), 0}, {cache(), 600}, {maker.home() / ".local/state", 0}};
  if (!is_distant()) disks.emplace_back(hub.path(), 0);
  for (int room = 4; is_thorough && room < 1000; room += 4 + room / 8) disks.emplace_back(cache(), room);
  for (int room = 4; is_thorough && room < 100; room += 8) disks.emplace_back(hub.path(), room);
  for (const auto& [folder, room] : disks) {
    SCOPED_TRACE(fmt::format("{} KB in {}", room, folder.string()));
    push_a_change(1, 400'000);
    const Result result =
        maker.run({"unshare", "-Urm", "sh", "-c", on_a_full_disk, RUNNER_PROGRAM, folder, std::to_string(room)});
    ASSERT_TRUE(result.ok()) << result;
    fs::remove_all(folder);
    fs::rename(folder.string() + ".after", folder);
    expect_promises_kept();
    ASSERT_FALSE(HasFailure()) << result;
  }
  if (!is_distant()) expect_no_leftovers();
}

using Settings = Studio;

TEST_F(Settings, ThatAreDamagedComeBackFromTheirCopy) {
  push("in/a", "one");
  maker.runner({"start", "--once", "--name", "studio-pc"});
  const fs::path file = *fs::directory_iterator(maker.home() / ".local/state/runner/machines");
  const std::string whole = os::read_file(file);
  for (const std::string& damaged : Words{"", whole.substr(0, 20), std::string(40, '\0'), "[]", R"({"id": ""})"}) {
    overwrite(file, damaged);
    EXPECT_THAT(maker.try_runner({"runs"}).errors, HasSubstr("was damaged"));
    EXPECT_EQ(os::read_file(file), whole);
  }
  harm_files(maker.home(), "\\.json$", harms[0].second);
  maker.pull();
  settle("in/a", "two");
  EXPECT_EQ(source_of("a"), "two");
}

using Mirrors = Studio;

TEST_F(Mirrors, OfFormerHubsAndClonesGoAfterAMonth) {
  const auto caches = [&](const char* pattern) {
    return lines_of(maker.run({"find", maker.home() / ".cache", "-name", pattern}).output);
  };
  settle("in/a", "one");
  const Folder former = maker.folder("../former");
  maker.git({"clone", "--quiet", hub.path(), former.path()});
  former.runner({"runs"});
  fs::create_directory_symlink(hub.path(), maker.home() / "other.git");
  maker.git({"remote", "set-url", "origin", maker.home() / "other.git"});
  settle("in/a", "two");
  ASSERT_EQ(caches("hub-*").size(), 3);

  for (const char* pattern : {"hub-*", "former-*"}) {
    for (const std::string& cache : caches(pattern)) {
      fs::last_write_time(cache, fs::file_time_type::clock::now() - std::chrono::days(31));
    }
  }
  settle("in/a", "three");
  EXPECT_EQ(caches("hub-*").size(), 1);
  EXPECT_THAT(caches("former-*"), testing::IsEmpty());
}

TEST_F(Mirrors, AreOneForAHubWhateverTokenItsUrlHolds) {
  maker.git({"config", "protocol.https.allow", "never"});
  for (const char* url : {"job:one@hub.invalid/a", "job:t@wo@hub.invalid/a", "hub.invalid/a", "hub.invalid/b@a"}) {
    maker.git({"remote", "set-url", "origin", fmt::format("https://{}", url)});
    EXPECT_THAT(maker.try_runner({"runs"}).errors, HasSubstr("not allowed"));
  }
  EXPECT_EQ(lines_of(maker.run({"find", maker.home(), "-name", "hub-*"}).output).size(), 2);
}

}  // namespace
}  // namespace test

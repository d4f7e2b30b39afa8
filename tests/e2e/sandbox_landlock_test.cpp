#include <cstdlib>

#include <fmt/core.h>
#include <unistd.h>

#include "runner/os/os.hpp"
#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Landlock : public Sandbox {};

INSTANTIATE_TEST_SUITE_P(As, Landlock, testing::Values("landlock", "landlock_2_nobody"),
                         [](const auto& user) { return user.param; });

TEST_P(Landlock, TakesOverWhereBubblewrapCannotWork) {
  EXPECT_THAT(try_script("true"), Ends(0, "Sandbox: Landlock and seccomp, in place of bubblewrap (bwrap: "));
  fs::create_directory(home_ / "bin");
  fs::create_symlink(*runner::os::find_program("git"), home_ / "bin/git");
  auto tried = command();
  tried.arguments.insert(tried.arguments.end() - 3, {"env", "PATH=" + (home_ / "bin").string()});
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, "in place of bubblewrap (it is not installed)"));
}

TEST_P(Landlock, StepsReachNoOtherFileOrProcess) {
  home_.write("key", "secret");
  home_.write("bin/tool", "#!/bin/sh\n");
  fs::permissions(home_ / "bin/tool", fs::perms(0755));
  const auto written = fs::last_write_time(home_ / "key");
  const runner::os::Child bystander({.arguments = as_the_user({"sleep", "100"}), .detached = true});
  project_.write("in/guards.py", runner::os::read_file(SOURCE_FOLDER "/tests/e2e/sandbox_guards.py"));
  write_script(
      fmt::format("/usr/bin/python3 -S in/guards.py {0}/key {0}/bin/tool {1}", home_.path().string(), bystander.id()),
      "tools: [tool]");
  auto tried = command({"--share-network"});
  tried.environment["PATH"] = (home_ / "bin").string() + ":" + std::getenv("PATH");
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, "allowed: own-file own-process\n"));
  EXPECT_EQ(home_.read("key"), "secret");
  EXPECT_EQ(home_.read("bin/tool"), "#!/bin/sh\n");
  EXPECT_EQ(fs::last_write_time(home_ / "key"), written);
  EXPECT_EQ(fs::status(home_ / "bin/tool").permissions(), fs::perms(0755));
}

TEST_P(Landlock, OrdinaryToolsWork) {
  EXPECT_THAT(try_script(R"sh(
    mkdir -p a/b; echo 'echo ran' >a/b/script; chmod +x a/b/script; a/b/script; ln -s script a/b/link
    touch -d @1000000000 a/b/script a/b; touch -h a/b/link; cp -p a/b/script copy; cp -a a "$TMPDIR"
    tar -cf "$HOME/a.tar" --owner=7 a; rm -r a; tar -xf "$HOME/a.tar"; mv a/b/script moved; install -m 700 copy put
    sed -i s/ran/run/ put; truncate -s 2 put; test "$(whoami)"; mktemp >/dev/null
    echo $(stat -c '%a %Y' copy moved "$TMPDIR/a/b") $(stat -c '%a %s' put)
    sleep 100 & echo $! >job; kill $(cat job); wait $! || echo killed
    timeout 0.01 sleep 100 || nice echo timed out)sh"),
              Ends(0, "ran\n755 1000000000 755 1000000000 755 1000000000 700 2\n"));
}

TEST_P(Landlock, TheSystemsToolsWorkBesideClosedSettingsAndPrograms) {
  home_.write("bin/python3", "#!/bin/sh\n");
  fs::permissions(home_ / "bin/python3", fs::perms(0755));
  write_script("git init -qb main; git status -s >/dev/null; rm -r .git; $(command -v python3) -c 'print(6 * 7)'");
  auto tried = command();
  tried.environment["PATH"] = (home_ / "bin").string() + ":/usr/bin:/bin";
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, ": Script\n42\n"));
}

TEST_P(Landlock, ALaterStepCanEndAnEarlierOnesProcess) {
  write_action("- run: sleep 100 & echo $! $$ >job\n- run: read job group <job; kill -0 -$group; kill $job");
  EXPECT_TRUE(try_action().ok());
}

TEST_P(Landlock, StepsPauseResumeAndSignalTheirOwnProcesses) {
  EXPECT_THAT(try_script(R"sh(
    sh -c 'trap "echo caught; exit 7" USR1; touch ready; kill -STOP $$; touch resumed; while :; do sleep 0.01; done' &
    until test -e ready; do sleep 0.01; done; sleep 0.1; test ! -e resumed
    until test -e resumed; do kill -CONT $!; sleep 0.01; done
    kill -USR1 $!; wait $! || echo $?)sh"),
              Ends(0, "caught\n7\n"));
}

TEST_P(Landlock, AStepThatPausesTheWorkerFailsItsRun) {
  EXPECT_THAT(try_script("kill -STOP $PPID; sleep 100"), Ends(failed, "the sandbox ended early"));
}

TEST_P(Landlock, TheFirstVersionIsRefused) {
  write_script("true");
  auto tried = command();
  preload_old_kernel(tried, 1);
  const Result result{runner::os::run(tried)};
  EXPECT_THAT(result, Ends(failed, "nor Landlock (the kernel has only its first version)"));
  EXPECT_THAT(result.errors, HasSubstr("Linux 5.19"));
}

}  // namespace
}  // namespace test

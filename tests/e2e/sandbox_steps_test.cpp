#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include <unistd.h>

#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

// A command that no other test's process runs.
std::string long_sleep() {
  return "sleep 999." + std::to_string(getpid());
}

bool is_sleeping() {
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::string program;
    std::string time;
    std::ifstream words(process.path() / "cmdline");
    std::getline(std::getline(words, program, '\0'), time, '\0');
    if (program.append(" ").append(time) == long_sleep()) return true;
  }
  return false;
}

TEST_P(Sandbox, StepsRunInOrderWithTheirEnvAndShareOneOutputFile) {
  write_action(R"(
- {run: 'echo "score=$A$B" >>$IFILE_OUTPUT', env: {B: step}}
- run: |
    last=$(cut -d= -f2 $IFILE_OUTPUT)
    printf 'count=9\nscore=%s {score} %s\nRunner-Run: 7\n' $last $B >>$IFILE_OUTPUT
    mkdir out; touch out/a
env: {A: a, B: action})");
  EXPECT_THAT(try_action(), Ends(0, "\"1 files, astep {score} action\":"));
}

TEST_P(Sandbox, AFailedCommandEndsTheRun) {
  write_action("- {name: First, each: changed, run: 'mkdir out; touch out/a; (exit 7); echo on'}\n- run: echo on");
  const auto result = try_action();
  EXPECT_THAT(result, Ends(failed, "step 1 (First) failed with exit status 7, on in/a.txt"));
  EXPECT_THAT(result.output, testing::AllOf(testing::HasSubstr("== Step 1 of 2: First\n"),
                                            testing::Not(testing::ContainsRegex("\non\n|Step 2"))));
}

TEST_P(Sandbox, FileHoldsTheExactBytesOfAnyName) {
  std::string expected;
  for (const auto& name : std::set<std::string>{"héros 勇者", "$(touch x)", "a;b", "-rf", ":(glob)*", "it's \"so\"",
                                                "two\nlines", "latin\xe9", "a"}) {
    project_.write("in/" + name + ".txt", "");
    expected += "added:in/" + name + ".txt|";
  }
  write_action(R"(- {each: changed, run: 'mkdir -p out; cp "$FILE" out; printf "%s|" "$FILE_KIND:$FILE" >>out/list'})");
  const auto result = try_action();
  EXPECT_EQ(copy_of(result, "out/list"), expected);
  EXPECT_THAT(result.output, HasSubstr(R"("out/two\nlines.txt")"));
  EXPECT_THAT(result.output, Not(HasSubstr("scratch")));
}

TEST_P(Sandbox, TakesFiveThousandFiles) {
  if (GetParam() != std::string("self")) GTEST_SKIP() << "the same for every user";
  for (int number = 1; number < 5000; ++number) {
    std::ofstream(project_ / ("in/" + std::string(100, 'x') + std::to_string(number) + ".txt"));
  }
  write_action("- run: mkdir out\n- {each: changed, run: 'echo >>out/turns'}");
  const auto result = try_action();
  EXPECT_THAT(result, Ends(0, "5000 files"));
  EXPECT_EQ(copy_of(result, "out/turns").size(), 5000);
}

TEST_P(Sandbox, AnOddOutputFileFailsClearly) {
  EXPECT_THAT(try_script("truncate -s 10G $IFILE_OUTPUT"), Ends(failed, "1 MB to IFILE_OUTPUT"));
  EXPECT_THAT(try_script("ln -sf /etc/passwd $IFILE_OUTPUT"), Ends(failed, "IFILE_OUTPUT a link"));
  write_action("- run: rm $IFILE_OUTPUT; mkfifo $IFILE_OUTPUT\n- run: echo a=b >>$IFILE_OUTPUT");
  EXPECT_THAT(try_action(), Ends(failed, "IFILE_OUTPUT a FIFO"));
}

TEST_P(Sandbox, ALongLogKeepsItsHeadAndTail) {
  const auto result = try_script("echo first; seq 1000000; echo last >/dev/stderr");
  EXPECT_TRUE(result.ok());
  EXPECT_LT(result.output.size(), 1'200'000);
  for (const char* part : {"\nfirst\n1\n", "bytes left out", "\n1000000\nlast\n"}) {
    EXPECT_TRUE(result.output.contains(part)) << part;
  }
}

TEST_P(Sandbox, NoProcessOutlivesTheRun) {
  const auto result = try_script("setsid sh -c 'while :; do " + long_sleep() +
                                 " & touch forked; sleep 0.01; done' & until test -e forked; do sleep 0.01; done");
  EXPECT_TRUE(result.ok()) << result;
  EXPECT_FALSE(is_sleeping());
}

TEST_P(Sandbox, AProcessThatKeepsMovingToNewSessionsEndsToo) {
  // It is too quick to be found in /proc, so it holds a lock.
  home_.write("lock", "");
  write_script(R"sh(
    exec 9<"$SSL_CERT_FILE"; flock 9
    /usr/bin/python3 -Sc 'import os
for turn in range(20000):
    if os.fork(): os._exit(0)
    os.setsid()
    if turn == 20: open("moving", "w")'
    until test -e moving; do sleep 0.01; done)sh");
  auto tried = command();
  tried.environment["SSL_CERT_FILE"] = home_ / "lock";
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, "== Step 1"));
  EXPECT_TRUE(home_.run({"flock", "--nonblock", "lock", "true"}).ok());
}

TEST_P(Sandbox, TimeLimitsEndTheRun) {
  const std::string step = "- run: trap '' TERM; " + long_sleep() + "\n";
  write_action(step + "  timeout-minutes: 0.002");
  EXPECT_THAT(try_action(), Ends(failed, "ran past its time limit of 0.12 s"));
  write_action(step + "timeout-minutes: 0.002");
  EXPECT_THAT(try_action(), Ends(failed, "ran past the action's time limit"));
  EXPECT_FALSE(is_sleeping());
}

TEST_P(Sandbox, TheLogStreamsAndStepsDieWithRunner) {
  write_script("setsid " + long_sleep() + " & echo started; wait");
  std::optional<runner::os::Child> child;
  auto tried = command();
  tried.on_output = [&](std::string_view text) {
    if (!text.contains("started\n")) return;
    while (!is_sleeping()) std::this_thread::yield();
    child->signal(SIGKILL);
  };
  EXPECT_EQ(child.emplace(tried).wait().status, 128 + SIGKILL);
  for (int turn = 0; turn < 3000 && is_sleeping(); ++turn) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(is_sleeping());
}

TEST_P(Sandbox, StepsCannotReachTheWorker) {
  if (is_landlock()) GTEST_SKIP() << "there a step can end the worker, which fails its run";
  const auto result = try_script(R"sh(
    test $PPID = 1; kill -STOP 1; kill -KILL 1
    for file in /proc/1/fd/1 /proc/1/mem; do if (: >>$file) 2>/dev/null; then exit 1; fi; done
    ls /proc/self/fd | xargs echo open; exit 5)sh");
  EXPECT_THAT(result, Ends(failed, "exit status 5"));
  EXPECT_THAT(result.output, HasSubstr("open 0 1 2 3\n"));
}

}  // namespace
}  // namespace test

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "runner/error.hpp"
#include "runner/os/posix.hpp"

namespace runner::os {
namespace {

using namespace std::chrono_literals;

Command shell(const std::string& script) {
  return {.arguments = {"sh", "-c", script}};
}

TEST(Process, GivesOutputErrorsAndStatus) {
  auto command = shell("cat; pwd; echo \"$ADDED-${HOME-gone}\" >&2; exit 3");
  command.input = std::string(1'000'000, 'x');
  command.folder = "/usr";
  command.environment = {{"ADDED", "a b"}, {"HOME", std::nullopt}};
  const auto finished = run(command);
  EXPECT_TRUE(finished.output == command.input + "/usr\n");
  EXPECT_EQ(finished.errors, "a b-gone\n");
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(run(shell("kill -TERM $$")).status, 128 + SIGTERM);
}

TEST(Process, SurvivesUnreadInput) {
  EXPECT_TRUE(run({.arguments = {"true"}, .input = std::string(1'000'000, 'x')}).ok());
}

TEST(Process, FailedStartThrowsAndLeavesNoZombie) {
  EXPECT_THROW(run({.arguments = {"no-such-program"}}), Error);
  EXPECT_THROW(run({.arguments = {"/no/such/program"}}), Error);
  EXPECT_THROW(run({.arguments = {"true"}, .folder = "/no/such/folder"}), Error);
  EXPECT_LE(waitpid(-1, nullptr, WNOHANG), 0);
}

TEST(Process, PassesOnlyTheNamedDescriptors) {
  const Descriptor inheritable(open("/dev/null", O_RDONLY));
  const Descriptor named = memory_file("three\n");
  auto command = shell("cat <&3; ls /proc/$$/fd");
  command.descriptors = {named.get()};
  EXPECT_EQ(run(command).output, "three\n0\n1\n2\n3\n");
}

TEST(Process, StartsWithDefaultSignals) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  std::jthread([] {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    EXPECT_EQ(run(shell("kill -PIPE $$")).status, 128 + SIGPIPE);
    EXPECT_EQ(run(shell("kill -TERM $$")).status, 128 + SIGTERM);
  }).join();
  std::signal(SIGPIPE, before);
}

TEST(Process, DoesNotWaitForAGrandchildThatHoldsItsPipes) {
  const auto finished = run(shell("sleep 1000 & echo $!"));
  EXPECT_EQ(kill(std::stoi(finished.output), SIGKILL), 0);
}

TEST(Process, EndsAtItsTimeLimit) {
  const auto finished = run({.arguments = {"sleep", "1000"}, .time_limit = 10ms});
  EXPECT_TRUE(finished.timed_out);
  EXPECT_FALSE(finished.ok());
}

TEST(Process, StreamsAndStops) {
  std::stop_source source;
  auto command = shell("echo started; exec sleep 1000");
  command.stop = source.get_token();
  command.on_output = [&](std::string_view) { source.request_stop(); };
  const auto finished = run(command);
  EXPECT_EQ(finished.status, 128 + SIGTERM);
  EXPECT_FALSE(finished.timed_out);
}

TEST(Process, ChildGoesWithItsOwner) {
  const int id = Child({.arguments = {"sleep", "1000"}}).id();
  EXPECT_NE(kill(id, 0), 0);
}

TEST(Process, RunsFromManyThreads) {
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread = std::jthread([] {
      for (int turn = 0; turn < 25; ++turn) {
        const auto text = std::to_string(gettid() + turn);
        EXPECT_EQ(run({.arguments = {"cat"}, .input = text}).output, text);
      }
    });
  }
}

}  // namespace
}  // namespace runner::os

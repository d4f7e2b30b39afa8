// What is left when runner's own processes get SIGKILL. Every process of a run inherits a lock, so a free lock means
// none.
#include <csignal>
#include <fstream>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "tests/e2e/sandbox_fixture.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

int first_child_of(int process) {
  int child = 0;
  for (const fs::path& thread : runner::os::entries_of(fmt::format("/proc/{}/task", process))) {
    if (std::ifstream(thread / "children") >> child) break;
  }
  return child;
}

void send(int process, int signal) {
  ASSERT_GT(process, 1);
  kill(process, signal);
}

class Kills : public Sandbox {
 protected:
  void expect_no_process_left() const { EXPECT_TRUE(home_.run({"flock", "--wait", "30", "lock", "true"}).ok()); }

  // Puts a script before bubblewrap, which runs `prelude` for a run's sandbox.
  runner::os::Command with_bubblewrap_after(const std::string& prelude) const {
    home_.write("bin/bwrap", fmt::format(R"(#!/bin/sh
case "$*" in *--info-fd*) cd; exec 8>lock; flock 8; mkfifo gate; exec 9<>gate; echo $$ >pid; mv pid started; {};; esac
exec {} "$@"
)",
                                         prelude, runner::os::find_program("bwrap")->string()));
    fs::permissions(home_ / "bin/bwrap", fs::perms(0755));
    write_script("sleep 100");
    auto tried = command();
    tried.environment["PATH"] = (home_ / "bin").string() + ':' + std::getenv("PATH");
    return tried;
  }

  void kill_and_open_gate(runner::os::Child& tried) const {
    tried.signal(SIGKILL);
    tried.wait();
    std::fstream(home_ / "gate", std::ios::in | std::ios::out) << '\n';
  }

  // Calls `strike` with runner's process id once a step has left a process in a session of its own.
  void kill_during_step(const std::function<void(int)>& strike) const {
    home_.write("lock", "");
    write_script(R"(exec 9<"$SSL_CERT_FILE"; flock 9; setsid sh -c 'echo started; exec sleep 100' & wait)");
    auto tried = command();
    tried.environment["SSL_CERT_FILE"] = home_ / "lock";
    std::optional<runner::os::Child> child;
    tried.on_output = [&](std::string_view text) {
      if (text.contains("started\n")) strike(child->id());
    };
    EXPECT_EQ(child.emplace(tried).wait().status, 128 + SIGKILL);
  }
};

INSTANTIATE_TEST_SUITE_P(As, Kills, testing::Values("self", "nobody", "landlock", "landlock_2_nobody"),
                         [](const auto& user) { return user.param; });

TEST_P(Kills, JustBeforeBubblewrapStarts) {
  if (is_landlock()) GTEST_SKIP() << "it has no bubblewrap";
  runner::os::Child tried(with_bubblewrap_after("read line <&9"));
  wait_until([&] { return home_.has("started"); });
  kill_and_open_gate(tried);
  expect_no_process_left();
}

TEST_P(Kills, WhileBubblewrapsChildWaitsForIt) {
  if (is_landlock()) GTEST_SKIP() << "it has no bubblewrap";
  runner::os::Child tried(with_bubblewrap_after(R"(set -- --userns-block-fd 9 "$@")"));
  wait_until([&] { return home_.has("started") && first_child_of(std::stoi(home_.read("started"))) != 0; });
  kill_and_open_gate(tried);
  expect_no_process_left();
}

TEST_P(Kills, WhileTheWorkerCannotAct) {
  kill_during_step([](int tried) {
    send(first_child_of(first_child_of(tried)), SIGSTOP);
    send(tried, SIGKILL);
  });
  expect_no_process_left();
}

TEST_P(Kills, OfRunnerItsSandboxAndTheWorkerAtOnce) {
  kill_during_step([](int tried) {
    const int sandbox = first_child_of(tried), worker = first_child_of(sandbox);
    for (const int signal : {SIGSTOP, SIGKILL}) {
      for (const int process : {tried, sandbox, worker}) send(process, signal);
    }
  });
  expect_no_process_left();
}

}  // namespace
}  // namespace test

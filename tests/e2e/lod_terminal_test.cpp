// `runner lod` on a terminal, and under signals.
#include <csignal>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "tests/support/meshes.hpp"
#include "tests/support/world.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using runner::os::Child;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

  // Or until its end.
  std::string read_until(std::string_view wanted) const {
    std::string text;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; !text.contains(wanted) && (size = read(number_, piece.data(), piece.size())) > 0;) {
      text.append(piece.data(), size);
    }
    return text;
  }

 private:
  int number_;
};

// Work that lasts until it is stopped: a copy of the program, beside a `runner` that never converts its FBX.
class StuckLod : public testing::Test {
 protected:
  StuckLod() {
    desk.write("stuck.fbx", "never read");
    desk.write("bin/runner", "#!/bin/sh\nexec cat >/dev/null\n");
    fs::permissions(desk / "bin/runner", fs::perms::owner_all);
    fs::copy_file(RUNNER_PROGRAM, desk / "bin/copy");
  }

  runner::os::Command command(Words arguments) const {
    runner::os::Command made = desk.command(std::move(arguments));
    made.environment["LD_LIBRARY_PATH"] = fs::path(RUNNER_PROGRAM).parent_path() / "../lib/runner";
    made.environment["TERM"] = "xterm";
    return made;
  }

  Scratch scratch;
  Folder desk{scratch.path(), scratch / "home"};
};

TEST_F(StuckLod, ShowsProgressOnATerminalAndErasesItOnCtrlC) {
  const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_EQ(unlockpt(terminal.number()), 0);
  // The first terminal that a session's leader opens becomes its own.
  auto on_terminal = command({"sh", "-c", "exec env --default-signal bin/copy lod stuck.fbx gone.obj <>\"$0\" >&0 2>&0",
                              ptsname(terminal.number())});
  on_terminal.detached = true;
  Child lod(on_terminal);
  EXPECT_THAT(terminal.read_until("stuck.fbx"), testing::ContainsRegex("[0-9]+ s, [01] of 2 done, reading stuck.fbx"));
  ASSERT_EQ(write(terminal.number(), "\x03", 1), 1);
  EXPECT_EQ(lod.wait().status, 130);
  EXPECT_THAT(terminal.read_until("its end"), testing::ContainsRegex("\r\033\\[K(\\^C)?$"));
}

TEST_F(StuckLod, ShowsNoProgressInALog) {
  auto logged = command({desk / "bin/copy", "lod", "stuck.fbx"});
  logged.time_limit = std::chrono::milliseconds(800);
  const auto finished = runner::os::run(logged);
  EXPECT_EQ(finished.status, 143);
  EXPECT_EQ(finished.output + finished.errors, "");
}

TEST(LodSignal, NeverLeavesHalfAChain) {
  const Scratch scratch;
  const Folder desk{scratch / "desk", scratch / "home"};
  const std::string mesh = obj_text(torus(40));
  constexpr int meshes = 100;
  for (int i = 0; i < meshes; ++i) desk.write(std::to_string(i) + ".obj", mesh);
  const Descriptor new_files(inotify_init1(IN_CLOEXEC));
  ASSERT_GE(inotify_add_watch(new_files.number(), desk.path().c_str(), IN_CREATE), 0);
  Child lod(desk.command({RUNNER_PROGRAM, "lod", "."}));
  new_files.read_until(".tmp");
  lod.signal(SIGTERM);
  EXPECT_EQ(lod.wait().status, 143);

  int chains = 0;
  for (int i = 0; i < meshes; ++i) chains += desk.has(std::to_string(i) + ".lod0.obj") ? 1 : 0;
  EXPECT_GT(chains, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(desk.path()), {}), meshes + 4 * chains);
}

}  // namespace
}  // namespace test

// Each script takes a fixed amount, and then waits to be stopped.
#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

// Holds 40 MB.
const std::string hold = "python3 -S -c 'import time; held = b\"x\" * (40 << 20); time.sleep(60)'";

TEST_P(Sandbox, MemoryAddsUpOverProcesses) {
  write_script("(setsid " + hold + " &); " + hold);
  EXPECT_THAT(try_action({"--max-memory", "64MB"}),
              Ends(failed,
                   "step 1 (Script) went past this machine's limit of 64 MB of memory (use less, or start runner with "
                   "a higher --max-memory)"));
}

TEST_P(Sandbox, ReservedAndSharedMemoryIsNotHeldAgainstAStep) {
  write_script(R"(python3 -S -c '
import mmap, os, time
reserved = mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, 0)
held = b"x" * (30 << 20)
os.fork(); os.fork()
time.sleep(0.3)')");
  EXPECT_THAT(try_action({"--max-memory", "100MB"}), Ends(0, "No file changed"));
}

TEST_P(Sandbox, ProcessesAreLimited) {
  write_script("for i in $(seq 20); do (sleep 60 &); done; sleep 60");
  EXPECT_THAT(try_action({"--max-processes", "10"}), Ends(failed, "limit of 10 processes and threads"));
}

TEST_P(Sandbox, DiskAddsUpOverEveryFolderAndNamelessFiles) {
  write_script(
      std::string("fill() { head -c 1M /dev/urandom; }; sleep 0.02; fill >a; fill >$HOME/b; fill >$TMPDIR/c;") +
      (is_landlock() ? "fill >d" : "fill >/dev/shm/d") + "; exec 3>e; rm e; fill >&3; sleep 60");
  EXPECT_THAT(try_action({"--max-disk", "5MB"}),
              Ends(failed, "step 1 (Script) went past this machine's limit of 5 MB"));
}

TEST_P(Sandbox, OneFileCannotOutrunTheDiskLimit) {
  write_script("head -c 8M /dev/zero >a");
  EXPECT_THAT(try_action({"--max-disk", "2MB"}), Ends(failed, "higher --max-disk"));
}

TEST_P(Sandbox, GivenFilesAreNotHeldAgainstAStep) {
  project_.write("in/large.bin", std::string(std::size_t{3} << 20, 'x'));
  write_script("sleep 0.15; ! touch /dev/file");
  EXPECT_THAT(try_action({"--max-disk", "2MB"}), Ends(0, "No file changed"));
}

}  // namespace
}  // namespace test

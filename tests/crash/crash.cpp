// Preloaded, this counts the moments at which a program and its children start or change a file, and kills the program
// just before the one that CRASH_AT names. With CRASH_CHILDREN, no child gets past that moment either.
// CRASH_TALLY names a file of zeros, whose first four bytes come to hold the count.
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

struct Tally {
  std::atomic<int> moments;
  std::atomic<pid_t> program;
};

Tally* tally = nullptr;
long fatal_moment = 0;
bool takes_children = false;

void pass_a_moment() {
  if (tally == nullptr) return;
  const int moment = ++tally->moments;
  if (const pid_t program = tally->program; moment == fatal_moment && program > 0) kill(program, SIGKILL);
  if (moment >= fatal_moment && takes_children) kill(getpid(), SIGKILL);
}

[[gnu::constructor]] void start() {
  const char* const path = std::getenv("CRASH_TALLY");
  const char* const moment = std::getenv("CRASH_AT");
  // Process ids mean something else in the sandbox, which dies with the program anyway.
  if (path == nullptr || moment == nullptr || std::string_view(program_invocation_short_name) == "bwrap") return;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  void* const shared = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (shared == MAP_FAILED) return;
  tally = static_cast<Tally*>(shared);
  fatal_moment = std::strtol(moment, nullptr, 10);
  takes_children = std::getenv("CRASH_CHILDREN") != nullptr;
  pid_t none = 0;
  tally->program.compare_exchange_strong(none, getpid());
  pass_a_moment();
}

// Its id may go to another process.
[[gnu::destructor]] void end() {
  if (tally != nullptr && tally->program == getpid()) tally->program = -1;
}

int call(long number, auto... arguments) {
  pass_a_moment();
  return static_cast<int>(syscall(number, arguments...));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's names are reserved ones.
extern "C" {

int rename(const char* from, const char* to) noexcept {
  return call(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int link(const char* from, const char* to) noexcept {
  return call(SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlink(const char* path) noexcept {
  return call(SYS_unlinkat, AT_FDCWD, path, 0);
}

int unlinkat(int folder, const char* path, int flags) noexcept {
  return call(SYS_unlinkat, folder, path, flags);
}

ssize_t write(int file, const void* bytes, size_t size) {
  if (struct stat status{}; fstat(file, &status) == 0 && S_ISREG(status.st_mode)) pass_a_moment();
  return syscall(SYS_write, file, bytes, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

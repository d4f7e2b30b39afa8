#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include <seccomp.h>

#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/confine/confine.hpp"

namespace runner::confine {
namespace {

namespace fs = std::filesystem;
using enum AttributeCall::Change;

constexpr auto known_calls = std::to_array<AttributeCall>({
    {SCMP_SYS(chmod), mode, false, true},
    {SCMP_SYS(fchmod), mode, true, false},
    {SCMP_SYS(fchmodat), mode, true, true},
    {SCMP_SYS(chown), owner, false, true},
    {SCMP_SYS(lchown), owner, false, true, {}, false},
    {SCMP_SYS(fchown), owner, true, false},
    {SCMP_SYS(fchownat), owner, true, true, 4},
    {SCMP_SYS(truncate), size, false, true},
    {SCMP_SYS(utime), seconds, false, true},
    {SCMP_SYS(utimes), microseconds, false, true},
    {SCMP_SYS(futimesat), microseconds, true, true},
    {SCMP_SYS(utimensat), nanoseconds, true, true, 3},
});

[[noreturn]] void fail(int error) {
  throw std::system_error(error, std::generic_category());
}

os::Descriptor opened(int descriptor) {
  if (descriptor < 0) fail(errno);
  return os::Descriptor(descriptor);
}

// The thread that waits for our answer.
class Caller {
 public:
  explicit Caller(unsigned thread) : folder_("/proc/" + std::to_string(thread) + "/") {}

  template <typename Value>
  Value value_at(std::uint64_t address) const {
    Value value{};
    if (read(address, &value, sizeof value) != sizeof value) fail(EFAULT);
    return value;
  }

  std::string path_at(std::uint64_t address) const {
    std::array<char, PATH_MAX> bytes{};
    const std::size_t count = read(address, bytes.data(), bytes.size());
    if (strnlen(bytes.data(), count) == count) fail(ENAMETOOLONG);
    const std::string path = bytes.data();
    // The C library names an open file in this way.
    constexpr std::string_view own_process = "/proc/self/";
    return path.starts_with(own_process) ? folder_ + path.substr(own_process.size()) : path;
  }

  os::Descriptor file(int descriptor) const {
    const std::string name = descriptor == AT_FDCWD ? "cwd" : "fd/" + std::to_string(descriptor);
    return opened(open((folder_ + name).c_str(), O_PATH));
  }

 private:
  std::size_t read(std::uint64_t address, void* bytes, std::size_t most) const {
    const auto memory = opened(open((folder_ + "mem").c_str(), O_RDONLY));
    const ssize_t count = pread(memory.get(), bytes, most, static_cast<off_t>(address));
    if (count <= 0) fail(EFAULT);
    return count;
  }

  std::string folder_;
};

os::Descriptor file_of(const AttributeCall& call, const seccomp_data& asked, const Caller& caller) {
  const int descriptor = call.has_descriptor ? static_cast<int>(asked.args[0]) : AT_FDCWD;
  const std::uint64_t address = call.has_path ? asked.args[call.has_descriptor ? 1 : 0] : 0;
  if (address == 0) return descriptor == AT_FDCWD ? os::Descriptor() : caller.file(descriptor);
  const std::uint64_t flags = call.flags ? asked.args[*call.flags] : 0;
  const std::string path = caller.path_at(address);
  if (path.empty() && (flags & AT_EMPTY_PATH) != 0) return caller.file(descriptor);
  const bool follows = call.follows_links && (flags & AT_SYMLINK_NOFOLLOW) == 0;
  const auto folder = caller.file(path.starts_with('/') ? AT_FDCWD : descriptor);
  return opened(openat(folder.get(), path.c_str(), O_PATH | (follows ? 0 : O_NOFOLLOW)));
}

// Landlock lets no file be linked or moved into a writable folder from elsewhere, so its path tells whose it is.
bool is_the_runs_own(const fs::path& path, const Rules& rules) {
  return std::ranges::any_of(rules.writable, [&](const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end() && fs::is_directory(folder);
  });
}

int apply(AttributeCall::Change change, const char* path, std::uint64_t value, const Caller& caller) {
  if (change == mode) return chmod(path, static_cast<mode_t>(value));
  if (change == size) return truncate(path, static_cast<off_t>(value));
  // Git saves no owner, and root's `tar` and `cp -p` fail unless they may set one.
  if (change == owner) return 0;
  if (value == 0) return utime(path, nullptr);
  if (change == microseconds) return utimes(path, caller.value_at<std::array<timeval, 2>>(value).data());
  if (change == nanoseconds) {
    return utimensat(AT_FDCWD, path, caller.value_at<std::array<timespec, 2>>(value).data(), 0);
  }
  const auto times = caller.value_at<utimbuf>(value);
  return utime(path, &times);
}

}  // namespace

std::span<const AttributeCall> attribute_calls() {
  return known_calls;
}

int change_attribute(const AttributeCall& call, const seccomp_notif& asked, const Rules& rules) try {
  const Caller caller(asked.pid);
  const auto file = file_of(call, asked.data, caller);
  if (!file) return EFAULT;
  const std::string handle = "/proc/self/fd/" + std::to_string(file.get());
  if (!is_the_runs_own(fs::read_symlink(handle), rules)) return EPERM;
  const std::uint64_t value = asked.data.args[call.has_descriptor && call.has_path ? 2 : 1];
  return apply(call.change, handle.c_str(), value, caller) == 0 ? 0 : errno;
} catch (const std::system_error& failure) {
  return failure.code().value();
}

}  // namespace runner::confine

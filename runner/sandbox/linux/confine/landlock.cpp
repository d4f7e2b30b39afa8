#include <cstdint>
#include <cstring>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/error.hpp"
#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/confine/confine.hpp"

namespace runner::confine {
namespace {

using Rights = std::uint64_t;

// The kernel's headers may be older than the kernel.
constexpr Rights refer_right = 1 << 13;
constexpr Rights truncate_right = 1 << 14;
constexpr Rights scope_sockets_and_signals = 0b11;
struct Ruleset {
  Rights files = 0;
  Rights ports = 0;
  Rights scopes = 0;
};

constexpr Rights read_rights = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr Rights make_devices = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;
constexpr Rights of_plain_files =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | truncate_right;

void allow(int ruleset, const std::filesystem::path& path, Rights rights) {
  const os::Descriptor file(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || S_ISLNK(status.st_mode)) return;
  const landlock_path_beneath_attr rule{S_ISDIR(status.st_mode) ? rights : rights & of_plain_files, file.get()};
  if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
    os::throw_errno("make a Landlock rule for " + path.string());
  }
}

}  // namespace

int landlock_abi() {
  const long abi = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (abi < 0) throw Error(std::string("the kernel does not offer it: ") + std::strerror(errno));
  // The first version forbids every move of a file to another folder.
  if (abi < 2) throw Error("the kernel has only its first version");
  return static_cast<int>(abi);
}

void apply_landlock(const Rules& rules, int abi) {
  const Ruleset handled{.files = (refer_right - 1) | refer_right | (abi >= 3 ? truncate_right : 0),
                        .scopes = landlock_holds_signals(abi) ? scope_sockets_and_signals : 0};
  const os::Descriptor ruleset(static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) os::throw_errno("make Landlock's rules");
  for (const auto& path : rules.readable) allow(ruleset.get(), path, read_rights);
  for (const auto& path : rules.writable) allow(ruleset.get(), path, handled.files & ~make_devices);
  if (syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0) os::throw_errno("apply Landlock's rules");
}

}  // namespace runner::confine

// Takes a workspace back to the files that it was given, less any that a step has touched.
#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;

os::Descriptor open_folder(const fs::path& path) {
  return os::Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// Empty for what is no folder, or has more attributes than a new one can.
std::string traits_of(const os::Descriptor& folder) {
  struct stat status{};
  std::array<char, 1024> names{};
  const ssize_t size = flistxattr(folder.get(), names.data(), names.size());
  if ((size < 0 && errno != ENOTSUP) || fstat(folder.get(), &status) != 0) return {};
  int flags = 0;
  ioctl(folder.get(), FS_IOC_GETFLAGS, &flags);
  // The file system sets these by itself as a folder grows.
  flags &= ~(FS_INDEX_FL | FS_EXTENT_FL | FS_INLINE_DATA_FL);
  std::string traits = fmt::format("{:o} {} {} {:x}", status.st_mode, status.st_uid, status.st_gid, flags);
  for (std::string_view rest(names.data(), std::max<ssize_t>(size, 0)); !rest.empty();) {
    const std::string name(rest.substr(0, rest.find('\0')));
    std::array<char, 1024> value{};
    const ssize_t length = fgetxattr(folder.get(), name.c_str(), value.data(), value.size());
    if (length < 0) return {};
    traits += fmt::format(" {}={}", name, std::string_view(value.data(), length));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
  return traits;
}

class Scrubber {
 public:
  Scrubber(const fs::path& root, Given& given, const Wanted& wanted) : root_(root), given_(given), wanted_(wanted) {}

  bool scrub() && {
    const bool holds_any = scrub_folder("");
    given_.files = std::move(files_);
    given_.folders = std::move(folders_);
    return holds_any;
  }

 private:
  // False where the folder itself must go.
  bool scrub_folder(const std::string& path) {
    const os::Descriptor folder = open_folder(root_ / path);
    if (given_.folder_traits.empty() || traits_of(folder) != given_.folder_traits) return false;
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(root_ / path))
      names.push_back(entry.path().filename());
    bool holds_any = false;
    for (const std::string& name : names) {
      const std::string inner = path.empty() ? name : fmt::format("{}/{}", path, name);
      if (keep_file(folder, name, inner) || keep_folder(inner)) {
        holds_any = true;
      } else {
        remove(inner);
      }
    }
    futimens(folder.get(), nullptr);
    return holds_any;
  }

  bool keep_folder(const std::string& path) {
    if (!given_.folders.contains(path) || !scrub_folder(path)) return false;
    folders_.insert(path);
    return true;
  }

  bool keep_file(const os::Descriptor& folder, const std::string& name, const std::string& path) {
    const auto given = given_.files.find(path);
    struct stat status{};
    if (given == given_.files.end() || !wanted_(path, given->second) ||
        fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_untouched(given->second.status, status)) {
      return false;
    }
    files_.insert(given_.files.extract(given));
    return true;
  }

  void remove(const std::string& path) const {
    os::remove_tree(root_ / path);
    if (fs::exists(fs::symlink_status(root_ / path))) throw Error("cannot clean the workspace");
  }

  const fs::path& root_;
  Given& given_;
  const Wanted& wanted_;
  std::map<std::string, Given::File> files_;
  std::set<std::string> folders_;
};

}  // namespace

std::string traits_of_folder(const fs::path& folder) {
  return traits_of(open_folder(folder));
}

bool scrub(const fs::path& root, Given& given, const Wanted& wanted) {
  return Scrubber(root, given, wanted).scrub();
}

}  // namespace runner::workspace

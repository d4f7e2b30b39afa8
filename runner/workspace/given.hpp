#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include <sys/stat.h>

#include "runner/workspace/workspace.hpp"

namespace runner::workspace {

// What a workspace held before the steps ran.
struct Given {
  struct File {
    struct stat status;
    std::size_t hash;  // Need not resist forgery: a step could hide only a change of its own.
    std::string version;
  };
  timespec time{};            // Of every file.
  std::string folder_traits;  // Those of a new folder.
  std::map<std::string, File> files;
  std::set<std::string> folders;

  std::uintmax_t bytes_on_disk() const;
};

// No process can set a file's time of change back, and whatever it does to the file moves that on.
inline bool is_untouched(const struct stat& before, const struct stat& now) {
  const auto stamp = [](const struct stat& s) {
    return std::tuple(s.st_ino, s.st_size, s.st_mode, s.st_nlink, s.st_mtim.tv_sec, s.st_ctim.tv_sec,
                      s.st_ctim.tv_nsec);
  };
  return stamp(before) == stamp(now);
}

std::string manifest_of(const Given& given);
// Absent for bytes that are damaged.
std::optional<Given> read_manifest(std::string_view bytes);

// All that a step can set on a folder, but for its times and what it holds.
std::string traits_of_folder(const std::filesystem::path& folder);

// Removes from `root` and from `given` all but the wanted files that are untouched. False if nothing there can be used.
using Wanted = std::function<bool(const std::string& path, const Given::File&)>;
bool scrub(const std::filesystem::path& root, Given& given, const Wanted& wanted);

// No process may be at work in `root`: that is what makes it safe to check a path and then open it.
Survey compare(const std::filesystem::path& root, const Given& given, const actions::Action& action,
               const InProject& in_project);

}  // namespace runner::workspace

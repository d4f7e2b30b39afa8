#include "runner/project/save_checks.hpp"

#include <array>
#include <fstream>

#include <fmt/core.h>

#include "actions/action.hpp"
#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/queries.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t megabyte = std::uintmax_t{1} << 20;
constexpr std::uintmax_t host_limit = 100 * megabyte;  // GitHub's.

// A compiler's object file has a zero byte in its header.
bool is_obj_mesh(const Project& project, const std::string& path) {
  static const actions::GlobList source_meshes(std::vector<std::string>{"**/*.obj", "!**/*.lod[0-9]*.obj"});
  if (!source_meshes.matches(path) || !fs::is_regular_file(project.root() / path)) return false;
  std::ifstream file(project.root() / path, std::ios::binary);
  std::array<char, 256> start{};
  file.read(start.data(), start.size());
  return !std::string_view(start.data(), file.gcount()).contains('\0');
}

// From one walk of the working folder. A folder's path ends in a slash.
struct Unsaved {
  std::vector<std::string> files;  // Plain ones, new or edited.
  std::vector<std::string> repositories;
  std::vector<std::string> ignored;  // Without what an ignored folder holds.
};

Unsaved list_unsaved(const Project& project) {
  Unsaved unsaved;
  // Each entry is two letters of state, a blank and the path.
  for (const std::string& entry : fields_of(project.git(
           {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"}))) {
    std::string path = entry.substr(3);
    if (entry.starts_with("!!")) {
      unsaved.ignored.push_back(std::move(path));
    } else if (path.ends_with('/')) {
      unsaved.repositories.push_back(std::move(path));
    } else if (std::error_code gone; fs::is_regular_file(fs::symlink_status(project.root() / path, gone))) {
      unsaved.files.push_back(std::move(path));
    }
  }
  return unsaved;
}

// check-ignore has no literal pathspecs, but reads no magic after "./".
std::string meshes_and_actions_among(const Project& project, const std::vector<std::string>& ignored) {
  const std::string actions_folder = fmt::format("{}/", actions::actions_folder);
  std::string found;
  const auto consider = [&](const std::string& path) {
    if (actions::is_action_file(path) || is_obj_mesh(project, path)) found += "./" + path + '\0';
  };
  for (const std::string& path : ignored) {
    if (!path.ends_with('/')) {
      consider(path);
    } else if (actions_folder.starts_with(path)) {
      for (const fs::path& file : os::entries_of(project.root() / actions_folder)) {
        consider(actions_folder + file.filename().string());
      }
    }
  }
  return found;
}

// Meshes hidden by a rule meant for a compiler's `*.obj`, and action files hidden by any rule.
std::vector<Error> find_ignored_work(const Project& project, const Unsaved& unsaved) {
  std::vector<Error> findings;
  const std::string suspects = meshes_and_actions_among(project, unsaved.ignored);
  if (suspects.empty()) return findings;

  const auto fields =
      fields_of(project.try_git({"--no-literal-pathspecs", "check-ignore", "-z", "-v", "--stdin"}, suspects).output);
  for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {
    const std::string& rule = fields[at + 2];
    const std::string path = fields[at + 3].substr(2);
    const bool is_action = actions::is_action_file(path);
    // A rule that names the mesh or its folder means it.
    if (!is_action && !rule.starts_with("*.") && !rule.starts_with("**/*.")) continue;
    findings.emplace_back(
        fmt::format("{} would be left out by the ignore rule `{}` ({}, line {})", os::shown(path), rule, fields[at],
                    fields[at + 1]),
        is_action ? "Remove that rule, or narrow it."
                  : "Add the line `!*.obj` at the end of .gitignore. To leave a mesh out, ignore its name or folder.");
  }
  return findings;
}

std::vector<Error> find_inner_repositories(const Unsaved& unsaved) {
  std::vector<Error> findings;
  findings.reserve(unsaved.repositories.size());
  for (const std::string& path : unsaved.repositories) {
    findings.emplace_back(
        fmt::format("{} is a Git repository of its own, so its files would be left out", os::shown(path)),
        "Move the .git folder out of it, or name it in .gitignore.");
  }
  return findings;
}

std::vector<Error> find_files_that_would_miss_lfs(const Project& project, const Unsaved& unsaved) {
  std::vector<Error> findings;
  for (const std::string& path : assigned_to_lfs(project, unsaved.files)) {
    findings.emplace_back(fmt::format("{} belongs in Git LFS, which is not set up here", os::shown(path)),
                          "Install git-lfs, and run `git lfs install`.");
  }
  return findings;
}

std::vector<Error> find_oversized_files(const Project& project, const Unsaved& unsaved, bool has_lfs) {
  std::vector<Error> findings;
  for (const std::string& path : unsaved.files) {
    const std::uintmax_t size = fs::file_size(project.root() / path);
    if (size <= host_limit || (has_lfs && !assigned_to_lfs(project, {path}).empty())) continue;
    findings.emplace_back(
        fmt::format("{} has {} MB, and Git hosts refuse a file over 100 MB", os::shown(path),
                    (size + megabyte - 1) / megabyte),
        "Keep it in Git LFS (`git lfs install`, then `git lfs track`), or name it in .gitignore. If your hub has no "
        "such limit, add --allow-large.");
  }
  return findings;
}

}  // namespace

std::vector<std::vector<Error>> find_harm_in_save(const Project& project, const Config& config, bool allow_large) {
  const Unsaved unsaved = list_unsaved(project);
  const bool has_lfs = has_lfs_filter(config);
  std::vector kinds{find_ignored_work(project, unsaved), find_inner_repositories(unsaved)};
  if (!has_lfs) kinds.push_back(find_files_that_would_miss_lfs(project, unsaved));
  if (!allow_large) kinds.push_back(find_oversized_files(project, unsaved, has_lfs));
  return kinds;
}

}  // namespace runner::project

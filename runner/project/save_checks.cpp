#include "runner/project/save_checks.hpp"

#include <array>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "actions/action.hpp"
#include "runner/os/shown.hpp"
#include "runner/project/history.hpp"
#include "runner/project/lfs_files.hpp"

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

std::vector<std::string> new_files(const Project& project) {
  return fields_of(project.git({"ls-files", "-z", "--others", "--exclude-standard"}));
}

bool goes_to_lfs(const Project& project, const std::string& path) {
  return !assigned_to_lfs(project, {path}).empty() && has_lfs_filter(project);
}

// Those that are plain files.
std::vector<std::string> files_to_save(const Project& project) {
  std::set<std::string> paths;
  for (const auto& listed : {project.git({"ls-files", "-z", "--others", "--modified", "--exclude-standard"}),
                             project.git({"diff", "-z", "--cached", "--name-only"})}) {
    for (std::string& path : fields_of(listed)) {
      if (fs::is_regular_file(fs::symlink_status(project.root() / path))) paths.insert(std::move(path));
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

std::vector<Error> find_ignored_work(const Project& project) {
  std::string suspects;
  for (const auto& path : fields_of(project.git({"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}))) {
    // check-ignore has no literal pathspecs, but reads no magic after "./".
    if (actions::is_action_file(path) || is_obj_mesh(project, path)) suspects += "./" + path + '\0';
  }
  std::vector<Error> findings;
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

std::vector<Error> find_inner_repositories(const Project& project) {
  std::vector<Error> findings;
  for (const std::string& path : new_files(project)) {
    if (!path.ends_with('/')) continue;
    findings.emplace_back(
        fmt::format("{} is a Git repository of its own, so its files would be left out", os::shown(path)),
        "Move the .git folder out of it, or name it in .gitignore.");
  }
  return findings;
}

std::vector<Error> find_files_that_would_miss_lfs(const Project& project) {
  std::vector<Error> findings;
  if (has_lfs_filter(project)) return findings;
  for (const std::string& path : assigned_to_lfs(project, files_to_save(project))) {
    findings.emplace_back(fmt::format("{} belongs in Git LFS, which is not set up here", os::shown(path)),
                          "Install git-lfs, and run `git lfs install`.");
  }
  return findings;
}

std::vector<Error> find_oversized_files(const Project& project) {
  std::vector<Error> findings;
  for (const std::string& path : files_to_save(project)) {
    const std::uintmax_t size = fs::file_size(project.root() / path);
    if (size <= host_limit || goes_to_lfs(project, path)) continue;
    findings.emplace_back(
        fmt::format("{} has {} MB, and Git hosts refuse a file over 100 MB", os::shown(path),
                    (size + megabyte - 1) / megabyte),
        "Keep it in Git LFS (`git lfs install`, then `git lfs track`), or name it in .gitignore. If your hub has no "
        "such limit, add --allow-large.");
  }
  return findings;
}

}  // namespace runner::project

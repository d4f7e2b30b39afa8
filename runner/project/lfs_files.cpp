#include "runner/project/lfs_files.hpp"

#include <algorithm>
#include <iterator>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/lfs_pointer.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"
#include "runner/text.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

bool holds_pointer(const fs::path& root, const ProjectPath& path) {
  const fs::path file = root / path;
  std::error_code absent;
  return fs::file_size(file, absent) <= git::LfsPointer::longest_text && os::is_plain_file(root, path.on_disk()) &&
         git::LfsPointer::begins(os::read_file(file));
}

bool is_refused_as_bare(const Project& project, const fs::path& hub) {
  return project.try_git({"-C", hub, "rev-parse"}).errors.contains("safe.bareRepository");
}

}  // namespace

std::vector<ProjectPath> assigned_to_lfs(const Project& project, const std::vector<ProjectPath>& paths) {
  std::vector<ProjectPath> assigned;
  if (paths.empty()) return assigned;
  const auto fields = fields_of(project.git({"check-attr", "-z", "--stdin", "filter"}, as_fields(paths)));
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    if (fields[at + 2] == "lfs") assigned.emplace_back(fields[at]);
  }
  return assigned;
}

bool has_lfs_filter(const Config& config) {
  return config.get("filter.lfs.clean") || config.get("filter.lfs.process");
}

std::vector<ProjectPath> left_as_pointers(const Project& project, const std::vector<ProjectPath>& paths) {
  std::vector<ProjectPath> pointers;
  std::ranges::copy_if(paths, std::back_inserter(pointers),
                       [&](const auto& path) { return holds_pointer(project.root(), path); });
  return assigned_to_lfs(project, pointers);
}

void fill_mine(const Project& project, const fs::path& root, const Conflict& conflict) {
  if (conflict.mine.empty() || !holds_pointer(root, conflict.mine)) return;
  if (assigned_to_lfs(project, {conflict.path}).empty()) return;
  const fs::path mine = root / conflict.mine;
  const os::Finished smudged = project.try_git({"lfs", "smudge", "--", conflict.path.str()}, os::read_file(mine));
  if (smudged.ok()) os::write_file(mine, smudged.output);
}

void open_hub_to_lfs(const Project& project, const fs::path& hub) {
  if (hub.filename() == ".git" || fs::exists(hub / ".git")) return;
  // Git would refuse the hub to its owner for a `.git` of somebody else's.
  if (!os::is_ours(hub) || !is_refused_as_bare(project, hub)) return;
  try {
    os::write_file(hub / ".git", "gitdir: .\n");
  } catch (const Error&) {
    // A hub that is read-only still serves all that is not in LFS.
    return;
  }
}

std::optional<std::string> upload_lfs_objects(const Project& project, const std::string& remote,
                                              const std::string& ref) {
  std::error_code absent;
  if (fs::is_empty(project.common_git_folder() / "lfs/objects", absent) || absent) return std::nullopt;
  const os::Finished pushed = project.try_git({"lfs", "push", "--", remote, ref});
  if (pushed.ok()) return std::nullopt;
  if (const auto hub = git::git_folder_at(project.hub_url()); hub && is_refused_as_bare(project, *hub)) {
    return "Git's `safe.bareRepository` keeps Git LFS out of the hub, until its owner runs `echo 'gitdir: .' > " +
           shell_word((*hub / ".git").string()) + "`";
  }
  return "its files in Git LFS could not be uploaded: " + git::words_of(pushed);
}

}  // namespace runner::project

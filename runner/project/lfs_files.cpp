#include "runner/project/lfs_files.hpp"

#include <algorithm>
#include <iterator>

#include "runner/git/command.hpp"
#include "runner/git/lfs_pointer.hpp"
#include "runner/os/files.hpp"
#include "runner/project/queries.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

bool holds_pointer(const Project& project, const std::string& path) {
  const fs::path file = project.root() / path;
  std::error_code absent;
  return fs::file_size(file, absent) <= git::LfsPointer::longest_text && os::is_plain_file(project.root(), path) &&
         git::LfsPointer::begins(os::read_file(file));
}

}  // namespace

std::vector<std::string> assigned_to_lfs(const Project& project, const std::vector<std::string>& paths) {
  std::vector<std::string> assigned;
  if (paths.empty()) return assigned;
  std::string input;
  for (const std::string& path : paths) input += path + '\0';
  const auto fields = fields_of(project.git({"check-attr", "-z", "--stdin", "filter"}, std::move(input)));
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    if (fields[at + 2] == "lfs") assigned.push_back(fields[at]);
  }
  return assigned;
}

bool has_lfs_filter(const Config& config) {
  return config.get("filter.lfs.clean") || config.get("filter.lfs.process");
}

std::vector<std::string> left_as_pointers(const Project& project, const std::vector<std::string>& paths) {
  std::vector<std::string> pointers;
  std::ranges::copy_if(paths, std::back_inserter(pointers),
                       [&](const auto& path) { return holds_pointer(project, path); });
  return assigned_to_lfs(project, pointers);
}

void fill_mine(const Project& project, const Conflict& conflict) {
  if (conflict.mine.empty() || !holds_pointer(project, conflict.mine)) return;
  if (assigned_to_lfs(project, {conflict.path}).empty()) return;
  const fs::path mine = project.root() / conflict.mine;
  const os::Finished smudged = project.try_git({"lfs", "smudge", "--", conflict.path}, os::read_file(mine));
  if (smudged.ok()) os::write_file(mine, smudged.output);
}

std::optional<std::string> upload_lfs_objects(const Project& project, const std::string& remote,
                                              const std::string& ref) {
  std::error_code absent;
  if (fs::is_empty(project.common_git_folder() / "lfs/objects", absent) || absent) return std::nullopt;
  const os::Finished pushed = project.try_git({"lfs", "push", "--", remote, ref});
  if (pushed.ok()) return std::nullopt;
  return "its files in Git LFS could not be uploaded: " + git::words_of(pushed);
}

}  // namespace runner::project

#include "runner/project/working_folder.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <sstream>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/project.hpp"

namespace runner::project {
namespace {

bool are_ignored(const Project& project, const std::set<ProjectPath>& paths) {
  // check-ignore has no literal pathspecs, but reads no magic after "./".
  std::string asked;
  for (const ProjectPath& path : paths) asked += "./" + path.str() + '\0';
  const os::Finished found = project.try_git({"--no-literal-pathspecs", "check-ignore", "-z", "--stdin"}, asked);
  return fields_of(found.output).size() == paths.size();
}

std::string rule_for(const ProjectPath& path) {
  std::string rule = "/";
  for (const char letter : path.str()) {
    if (std::string_view("\\*?[ ").contains(letter)) rule += '\\';
    rule += letter == '\n' || letter == '\r' ? '?' : letter;
  }
  return rule;
}

}  // namespace

namespace fs = std::filesystem;

std::vector<ProjectPath> folders_above(const ProjectPath& path) {
  std::vector<ProjectPath> folders;
  for (ProjectPath folder = path.folder(); !folder.empty(); folder = folder.folder())
    folders.insert(folders.begin(), folder);
  return folders;
}

fs::file_type type_in(const Project& project, const ProjectPath& path) {
  std::error_code absent;
  return is_cut_off(project, path) ? fs::file_type::not_found
                                   : fs::symlink_status(project.root() / path, absent).type();
}

bool is_cut_off(const Project& project, const ProjectPath& path) {
  return std::ranges::any_of(folders_above(path), [&](const ProjectPath& folder) {
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(project.root() / folder, absent);
    return fs::exists(status) && !fs::is_directory(status);
  });
}

Index read_index(const SyncLock& lock, bool with_edits, const fs::path& file) {
  std::vector<std::string> arguments{"-c", "core.fsmonitor=", "ls-files", "-z", "-v", "--stage"};
  if (with_edits) arguments.emplace_back("--modified");
  const os::Finished listed =
      file.empty() ? lock.try_git(arguments) : lock.try_git(arguments, {}, {{"GIT_INDEX_FILE", file}});
  if (!listed.ok()) throw Error("cannot read Git's index: " + git::words_of(listed));
  Index index;
  // Each is "TAG MODE ID STAGE\tPATH", and an edited file comes a second time.
  for (const std::string& entry : fields_of(listed.output)) {
    const std::size_t tab = entry.find('\t');
    Indexed& indexed = index[ProjectPath(entry.substr(tab + 1))];
    std::istringstream(entry.substr(2, tab)) >> indexed.version.mode >> indexed.version.id;
    indexed.is_edited |= entry[0] == 'C';
    indexed.is_assumed |= std::islower(entry[0]) != 0;
    indexed.is_skipped |= std::toupper(entry[0]) == 'S';
  }
  return index;
}

bool is_unedited(const Index& index, const ProjectPath& path) {
  const auto found = index.find(path);
  return found != index.end() && !found->second.is_edited && found->second.is_watched();
}

std::set<ProjectPath> list_ignored(const Project& project) {
  std::set<ProjectPath> paths;
  for (const std::string& entry :
       fields_of(project.git({"--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
                              "--ignore-submodules", "--untracked-files=all", "--ignored=matching"}))) {
    if (entry.starts_with("!!")) paths.emplace(entry.substr(3, entry.find_last_not_of('/') - 2));
  }
  return paths;
}

bool ignore(const Project& project, const std::set<ProjectPath>& paths) {
  if (paths.empty()) return true;
  const std::filesystem::path rules = project.common_git_folder() / "info/exclude";
  std::filesystem::create_directory(rules.parent_path());
  std::ofstream file(rules, std::ios::binary | std::ios::app);
  file << "\n# Kept out of saves by `runner sync`.\n";
  for (const ProjectPath& path : paths) file << rule_for(path) << '\n';
  if (!file.flush()) os::throw_errno("write " + rules.string());
  return are_ignored(project, paths);
}

}  // namespace runner::project

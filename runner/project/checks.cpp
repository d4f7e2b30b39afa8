#include "runner/project/checks.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "actions/action.hpp"
#include "runner/os/os.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"
#include "runner/text.hpp"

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
  std::vector<ProjectPath> files;  // Plain ones, new or edited.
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
      unsaved.files.emplace_back(std::move(path));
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
        fmt::format("{} would be left out by the ignore rule `{}` ({}, line {})", shown(path), rule, fields[at],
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
    findings.emplace_back(fmt::format("{} is a Git repository of its own, so its files would be left out", shown(path)),
                          "Move the .git folder out of it, or name it in .gitignore.");
  }
  return findings;
}

std::vector<Error> find_files_that_would_miss_lfs(const Project& project, const Unsaved& unsaved) {
  std::vector<Error> findings;
  for (const ProjectPath& path : assigned_to_lfs(project, unsaved.files)) {
    findings.emplace_back(fmt::format("{} belongs in Git LFS, which is not set up here", shown(path)),
                          "Install git-lfs, and run `git lfs install`.");
  }
  return findings;
}

std::vector<Error> find_oversized_files(const Project& project, const Unsaved& unsaved, bool has_lfs) {
  std::vector<Error> findings;
  for (const ProjectPath& path : unsaved.files) {
    const std::uintmax_t size = fs::file_size(project.root() / path);
    if (size <= host_limit || (has_lfs && !assigned_to_lfs(project, {path}).empty())) continue;
    findings.emplace_back(
        fmt::format("{} has {} MB, and Git hosts refuse a file over 100 MB", shown(path),
                    (size + megabyte - 1) / megabyte),
        "Keep it in Git LFS (`git lfs install`, then `git lfs track`), or name it in .gitignore. If your hub has no "
        "such limit, add --allow-large.");
  }
  return findings;
}

constexpr std::uintmax_t longest_target = 4096;
constexpr int most_entries_searched = 10'000;

struct Link {
  enum class Kind { symbolic, symbolic_as_file, repository };
  Kind kind = Kind::symbolic;
  fs::path target;  // Where the files behind it are on this disk.
};

// Without `core.symlinks`, as on Windows, Git writes a link as a file that holds its target. It also saves whatever
// takes that file's place as a link again.
std::optional<Link> link_as_file(const Project& project, const fs::path& file) {
  const std::string text = fs::file_size(file) <= longest_target ? os::read_file(file) : "";
  const bool is_target = !text.empty() && !text.contains('\n') && !text.contains('\0');
  if (!is_target && project.ask_git({"config", "--type=bool", "core.symlinks"}) != "false") return std::nullopt;
  return Link{Link::Kind::symbolic_as_file, is_target ? file.parent_path() / text : file};
}

// Those that are saved, and those that the next save would take.
std::map<std::string, Link> list_links(const Project& project) {
  std::map<std::string, Link> links;
  // "? PATH" for what is not saved, where a repository's ends in a slash. Else "TAG MODE ID STAGE\tPATH".
  for (const std::string& entry :
       fields_of(project.git({"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"}))) {
    const bool is_new = entry.starts_with('?');
    const std::string mode = is_new ? "" : entry.substr(2, 6);
    std::string path = entry.substr(is_new ? 2 : entry.find('\t') + 1);
    const bool is_repository = mode == "160000" || path.ends_with('/');
    if (path.ends_with('/')) path.pop_back();
    const fs::path file = project.root() / path;
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(file, absent);
    if (fs::is_symlink(status)) {
      links[path] = {Link::Kind::symbolic, file};
    } else if (is_repository && fs::is_directory(status)) {
      links[path] = {Link::Kind::repository, file};
    } else if (mode == "120000" && fs::is_regular_file(status)) {
      if (const auto link = link_as_file(project, file)) links[path] = *link;
    }
  }
  return links;
}

// Also true where the folder is empty, as a submodule is in a new clone, or too large to search.
bool may_hold_match(const actions::GlobList& patterns, const std::string& path, const fs::path& folder) {
  int seen = 0;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure), end;
       entry != end; entry.increment(failure)) {
    const std::string inner = path + '/' + entry->path().lexically_relative(folder).generic_string();
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
      continue;
    }
    if (++seen > most_entries_searched) return true;
    if (std::error_code gone; !entry->is_directory(gone)) {
      if (patterns.matches(inner)) return true;
    } else if (!patterns.may_match_below(inner)) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(gone)) {
      return true;
    }
  }
  return seen == 0;
}

bool reaches(const actions::GlobList& patterns, const std::string& path, const Link& link) {
  std::error_code absent;
  const fs::file_status behind = fs::status(link.target, absent);
  if (fs::is_directory(behind)) return patterns.may_match_below(path) && may_hold_match(patterns, path, link.target);
  const bool may_be_folder = !fs::exists(behind) && !fs::path(path).has_extension();
  return patterns.matches(path) || (may_be_folder && patterns.may_match_below(path));
}

Error finding_for(const std::string& path, const Link& link, const std::string& effect) {
  const std::string forget = fmt::format("`git rm --cached -f -- {}`", shell_word(path));
  const auto finding = [&](std::string_view what, const std::string& cure) {
    return Error(fmt::format("{} is {}. Git saves none of its content, so {}", shown(path), what, effect), cure);
  };
  if (link.kind == Link::Kind::symbolic) {
    return finding("a symbolic link", "Put what it points to in its place, and save.");
  }
  if (link.kind == Link::Kind::symbolic_as_file) {
    return finding("a symbolic link, which Git wrote here as a plain file",
                   fmt::format("Run {}, put what it points to in its place, and save.", forget));
  }
  return finding("a submodule, or a Git repository of its own",
                 fmt::format("To make its files this project's, move its .git out of it, run {} if it was ever saved, "
                             "and save. Or give that repository an action of its own.",
                             forget));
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

std::vector<Error> find_links_in_reach(const Project& project, std::span<const actions::ParsedAction> parsed) {
  std::vector<Error> findings;
  for (const auto& [path, link] : list_links(project)) {
    if (fmt::format("{}/", actions::actions_folder).starts_with(path + '/')) {
      findings.push_back(finding_for(path, link, "no action in it runs"));
      continue;
    }
    std::vector<std::string> files;
    for (const actions::ParsedAction& one : parsed) {
      if (one.action && (reaches(one.action->paths, path, link) || reaches(one.action->read, path, link))) {
        files.push_back(one.file);
      }
    }
    if (files.empty()) continue;
    findings.push_back(
        finding_for(path, link, fmt::format("runs of {} neither start for it nor see it", fmt::join(files, " and "))));
  }
  return findings;
}

}  // namespace runner::project

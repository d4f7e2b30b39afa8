#include "runner/project/project.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"

namespace runner::project {
namespace {

namespace fs = std::filesystem;

std::string without_line_end(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::optional<fs::path> path_within(const fs::path& root, const fs::path& path) {
  fs::path relative = path.lexically_normal().lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative;
}

// The branch that a ref's file links to. A repository in the reftable format has ".invalid" there.
std::optional<std::string> branch_linked_by(const fs::path& file) {
  const std::string prefix = "ref: " + git::branch_ref("");
  const std::string text = os::try_read_file(file).value_or("");
  if (!text.starts_with(prefix) || text[prefix.size()] == '.') return std::nullopt;
  return text.substr(prefix.size(), text.find_first_of("\r\n") - prefix.size());
}

// The Git command that has stopped halfway.
std::optional<std::string> unfinished_command(const Project& project) {
  // These are files under every ref format.
  static constexpr std::array<std::pair<const char*, const char*>, 4> marks{{{"rebase-apply/applying", "am"},
                                                                             {"rebase-apply", "rebase"},
                                                                             {"rebase-merge", "rebase"},
                                                                             {"MERGE_HEAD", "merge"}}};
  const std::filesystem::path git_folder = project.git_folder();
  for (const auto& [mark, command] : marks) {
    if (exists(git_folder / mark)) return command;
  }
  std::istringstream answers(project.git({"cat-file", "--batch-check=found"}, "CHERRY_PICK_HEAD\nREVERT_HEAD\n"));
  for (const char* command : {"cherry-pick", "revert"}) {
    if (std::string answer; std::getline(answers, answer) && answer == "found") return command;
  }
  // Between two of several commits, neither ref exists.
  const auto to_do = os::try_read_file(git_folder / "sequencer/todo");
  if (to_do) return to_do->starts_with("revert") ? "revert" : "cherry-pick";
  return std::nullopt;
}

}  // namespace

Project Project::around(const fs::path& folder) {
  const fs::path start = folder.empty() ? fs::current_path() : folder;
  const std::string cure = fmt::format("Name the project's folder, or make it one with `runner init {}`.",
                                       folder.empty() ? "." : folder.string());
  if (!fs::is_directory(start)) throw Error(fmt::format("there is no folder {}", start.string()), cure);
  const os::Finished found = Project(start).try_git({"rev-parse", "--show-toplevel"});
  if (found.ok()) return Project(without_line_end(found.output));
  if (found.errors.contains("not a git repository")) {
    throw NoProject(fmt::format("{} is not in a project", start.string()), cure);
  }
  throw Error(fmt::format("cannot open the project in {}: {}", start.string(), git::words_of(found)));
}

os::Finished Project::try_git(std::vector<std::string> arguments, std::string input) const {
  os::Command command = git::git_command(std::move(arguments));
  command.folder = root_;
  command.input = std::move(input);
  return os::run(command);
}

std::string Project::git(std::vector<std::string> arguments, std::string input) const {
  os::Finished finished = try_git(std::move(arguments), std::move(input));
  if (!finished.ok()) throw Error(fmt::format("Git failed in {}: {}", root_.string(), git::words_of(finished)));
  return without_line_end(std::move(finished.output));
}

std::optional<std::string> Project::ask_git(std::vector<std::string> arguments) const {
  os::Finished finished = try_git(std::move(arguments));
  if (!finished.ok()) return std::nullopt;
  return without_line_end(std::move(finished.output));
}

fs::path Project::git_folder() const {
  return fs::is_directory(root_ / ".git") ? root_ / ".git" : fs::path(git({"rev-parse", "--absolute-git-dir"}));
}

fs::path Project::common_git_folder() const {
  if (fs::is_directory(root_ / ".git/refs")) return root_ / ".git";
  return git({"rev-parse", "--path-format=absolute", "--git-common-dir"});
}

Config Project::config() const {
  return Config(git({"config", "--null", "--list", "--show-scope"}));
}

std::optional<std::string> Project::branch() const {
  // A machine asks at every look at the hub, so the usual case starts no process.
  auto usual = branch_linked_by(root_ / ".git/HEAD");
  if (usual && !branch_linked_by(root_ / ".git" / git::branch_ref(*usual))) return usual;
  std::string name = git({"branch", "--show-current"});
  if (name.empty()) return std::nullopt;
  return name;
}

std::string Project::remote(const Config& config) const {
  const std::vector<std::string> names = config.remotes();
  if (names.empty()) return "origin";
  if (names.size() == 1) return names[0];
  const auto own = config.get(fmt::format("branch.{}.remote", branch().value_or("")));
  return own && std::ranges::count(names, *own) > 0 ? *own : "origin";
}

std::string Project::hub_url(const Config& config) const {
  const std::vector<std::string> urls = urls_of(config, remote(config), "url");
  if (urls.empty()) {
    throw Error(fmt::format("{} has no hub yet", root_.string()),
                fmt::format("`runner link {}` makes one on this disk; add a URL to use a Git host.", root_.string()));
  }
  std::string url = rewritten(config, urls.front(), "insteadof").value_or(urls.front());
  if (!git::is_local_path(url) || url.starts_with('~')) return url;
  return (root_ / url).lexically_normal();
}

ProjectPath Project::path_of(std::string_view argument) const {
  // Only the folder is resolved: a link in the project is a file of the project, wherever it points.
  const fs::path given = fs::absolute(argument).lexically_normal();
  auto path = path_within(root_, fs::weakly_canonical(given.parent_path()) / given.filename());
  if (!path && !path_within(root_, fs::current_path())) path = path_within(root_, root_ / argument);
  if (!path) throw UsageError(fmt::format("{} is outside the project {}", argument, root_.string()));
  return *path == "." ? ProjectPath() : ProjectPath::of(path->has_filename() ? *path : path->parent_path());
}

std::string settled_branch(const Project& project) {
  if (const auto command = unfinished_command(project)) {
    throw Error(fmt::format("a `git {}` is unfinished in {}", *command, project.root().string()),
                fmt::format("Finish it with `git {0} --continue`, or undo it with `git {0} --abort`.", *command));
  }
  if (const auto unmerged = fields_of(project.git({"ls-files", "-z", "--unmerged"})); !unmerged.empty()) {
    throw Error(fmt::format("{} has a conflict that Git left", unmerged[0].substr(unmerged[0].find('\t') + 1)),
                "Edit the file to what it should be, then `git add` it.");
  }
  if (auto branch = project.branch()) return std::move(*branch);
  throw Error(fmt::format("{} is on no branch (Git's detached HEAD)", project.root().string()),
              "`git switch -` goes back to the branch; `git switch -c NAME` starts a new one here.");
}

std::optional<std::string> commit_of(const Project& project, const std::string& revision) {
  return project.ask_git({"rev-parse", "--quiet", "--verify", revision + "^{commit}"});
}

bool is_ancestor(const Project& project, const std::string& older, const std::string& newer) {
  return older == newer || project.try_git({"merge-base", "--is-ancestor", older, newer}).ok();
}

std::vector<std::string> with_identity(const Project& project, const Config& config,
                                       const std::vector<std::string>& arguments) {
  const std::string login = os::variable("USER").empty() ? "maker" : os::variable("USER");
  std::vector<std::string> all;
  for (const auto& [key, fallback] : {std::pair("user.name", login), std::pair("user.email", login + "@localhost")}) {
    if (config.get(key).value_or("").empty()) all.insert(all.end(), {"-c", key + ("=" + fallback)});
  }
  // Git has other sources too, such as the environment.
  if (all.empty() ||
      (project.ask_git({"var", "GIT_COMMITTER_IDENT"}) && project.ask_git({"var", "GIT_AUTHOR_IDENT"}))) {
    return arguments;
  }
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

std::string attribute_of(const Project& project, const ProjectPath& path, const std::string& attribute) {
  return fields_of(project.git({"check-attr", "-z", attribute, "--", path.str()})).at(2);
}

std::vector<std::string> fields_of(std::string_view output) {
  std::istringstream stream{std::string(output)};
  std::vector<std::string> fields;
  for (std::string field; std::getline(stream, field, '\0');) fields.push_back(field);
  return fields;
}

}  // namespace runner::project

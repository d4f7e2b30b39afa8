#include "runner/project/queries.hpp"

#include <array>
#include <sstream>

#include <fmt/core.h>

#include "runner/os/error.hpp"
#include "runner/os/variable.hpp"

namespace runner::project {

std::string settled_branch(const Project& project) {
  static constexpr std::array<std::pair<const char*, const char*>, 6> operation_marks{
      {{"rebase-apply/applying", "am"},
       {"rebase-apply", "rebase"},
       {"rebase-merge", "rebase"},
       {"MERGE_HEAD", "merge"},
       {"CHERRY_PICK_HEAD", "cherry-pick"},
       {"REVERT_HEAD", "revert"}}};
  const std::filesystem::path git_folder = project.git_folder();
  for (const auto& [mark, operation] : operation_marks) {
    if (!exists(git_folder / mark)) continue;
    throw Error(fmt::format("a `git {}` is unfinished in {}", operation, project.root().string()),
                fmt::format("Finish it with `git {0} --continue`, or undo it with `git {0} --abort`.", operation));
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

std::string attribute_of(const Project& project, const std::string& path, const std::string& attribute) {
  return fields_of(project.git({"check-attr", "-z", attribute, "--", path})).at(2);
}

std::vector<std::string> fields_of(std::string_view output) {
  std::istringstream stream{std::string(output)};
  std::vector<std::string> fields;
  for (std::string field; std::getline(stream, field, '\0');) fields.push_back(field);
  return fields;
}

}  // namespace runner::project

#include <fmt/core.h>

#include "actions/action.hpp"
#include "runner/ci/workflow.hpp"
#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/project/checkout.hpp"
#include "runner/project/project.hpp"
#include "runner/project/tree_merge.hpp"

namespace runner::cli {
namespace {

namespace fs = std::filesystem;
using project::Project;

constexpr const char* attributes_file = ".gitattributes";

os::Finished git_in(const fs::path& folder, std::vector<std::string> arguments) {
  os::Command command = git::git_command(std::move(arguments));
  command.folder = folder;
  return os::run(command);
}

// A repository within another would hide the folder's files from the outer one.
void refuse_part_of_a_repository(const fs::path& folder) {
  const std::string inside = git_in(folder, {"rev-parse", "--is-inside-work-tree"}).output;
  if (inside.empty()) return;
  if (inside != "true\n") {
    throw Error(fmt::format("{} holds Git's own data", folder.string()), "Choose another folder for the project.");
  }
  const Project outer = Project::around(folder);
  if (fs::exists(outer.root() / actions::actions_folder) || !git_in(folder, {"ls-files"}).output.empty()) {
    throw Error(fmt::format("{} is already part of the project {}", folder.string(), outer.root().string()),
                fmt::format("Choose a folder outside it, or use `{}`.", command_line("init", outer.root())));
  }
}

void make_repository(const fs::path& folder) {
  const bool created = fs::create_directories(folder);
  try {
    refuse_part_of_a_repository(folder);
  } catch (const Error&) {
    if (created) fs::remove(folder);
    throw;
  }
  std::vector<std::string> arguments{"init", "--quiet", project::readable_format};
  if (!git_in(folder, {"config", "init.defaultBranch"}).ok()) arguments.emplace_back("--initial-branch=main");
  if (const os::Finished made = git_in(folder, arguments); !made.ok()) {
    throw Error(fmt::format("cannot make {} a project: {}", folder.string(), git::words_of(made)));
  }
}

// With a final line end, unless there are none.
std::string attributes_of(const Project& project) {
  std::string rules = is_on_disk(project, attributes_file) ? os::read_file(project.root() / attributes_file) : "";
  if (!rules.empty() && !rules.ends_with('\n')) rules += '\n';
  return rules;
}

// The rules go last, since a later one wins, such as the `merge=lfs` that `git lfs track` writes.
void mark_levels(const Project& project) {
  const std::string old = attributes_of(project);
  const std::string ours =
      old.contains("\r\n") ? replaced(project::level_attributes, "\n", "\r\n") : std::string(project::level_attributes);
  const std::size_t at = old.find(ours);
  if (at != std::string::npos && !old.substr(at + ours.size()).contains("merge")) return;
  os::write_file(project.root() / attributes_file, replaced(old, ours, "") + ours);
}

void add_roblox_template(const Project& project) {
  const actions::ProjectPath folder(actions::actions_folder);
  const actions::ProjectPath action =
      folder / (is_on_disk(project, folder / "meshes.yaml") ? "meshes.yaml" : "meshes.yml");
  if (is_on_disk(project, action)) {
    fmt::print("Kept your {}.\n", action);
  } else {
    os::write_file(project.root() / action, project::roblox_action);
    fmt::print("Added {}: each mesh in Characters/ gets a LOD chain.\n", action);
  }

  // Saved with the project, so that editors find it in every clone and with no network.
  if (!is_on_disk(project, project::schema_file))
    os::write_file(project.root() / project::schema_file, project::schema_text());

  if (const std::string rules = attributes_of(project); !("\n" + rules).contains("\n*.obj -merge"))
    os::write_file(project.root() / attributes_file, rules + std::string(project::mesh_attributes));

  // Git keeps no empty folder, and other clones need this one too.
  const fs::path meshes = project.root() / "Characters";
  if (!fs::exists(meshes) || (fs::is_directory(meshes) && fs::is_empty(meshes)))
    os::write_file(meshes / ".gitkeep", "");
}

void add_workflow(const Project& project, ci::Workflow workflow) {
  // GitLab reads one file, which may have the project's other jobs.
  const bool needs_include = workflow.path == ".gitlab-ci.yml" && is_on_disk(project, workflow.path) &&
                             !os::read_file(project.root() / workflow.path).contains("RUNNER_SOURCE");
  if (needs_include) workflow.path = ".gitlab/runner.yml";
  if (is_on_disk(project, workflow.path)) return fmt::print("Kept your {}.\n", workflow.path);
  os::write_file(project.root() / workflow.path, workflow.text);
  fmt::print("Added {}: a CI job runs the actions on each push.\n", workflow.path);
  if (needs_include) fmt::print("Add `- local: {}` under `include:` in your .gitlab-ci.yml.\n", workflow.path);
  if (workflow.text.contains(ci::source_placeholder)) {
    fmt::print("Before you push it, replace {} with the repository that holds runner's source.\n",
               ci::source_placeholder);
  }
}

}  // namespace

int init(const InitOptions& options) {
  const fs::path folder = options.in.empty() ? fs::current_path() : options.in;
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw Error(fmt::format("{} is a file", folder.string()), "Name a folder; a new one is made for you.");
  }
  const ci::Workflow workflow =
      options.ci.empty() ? ci::Workflow{} : ci::workflow_for(options.ci, options.source, options.source_ref);
  if (!fs::exists(folder / ".git")) make_repository(folder);
  const Project project = Project::around(folder);
  require_sha1(project, project.config());
  fs::create_directories(project.root() / actions::actions_folder);
  fmt::print("{} is a project.\n", folder.string());
  if (options.template_name.empty()) {
    fmt::print("Its actions go in {}/; `--template roblox` adds one.\n", actions::actions_folder);
  } else {
    add_roblox_template(project);
  }
  mark_levels(project);
  if (options.ci.empty()) {
    fmt::print("Next: `{}`.\n", command_line(project.git({"remote"}).empty() ? "link" : "start", options.in));
  } else {
    add_workflow(project, workflow);
    fmt::print("Next: save the project, and push it to its repository on {}.\n", options.ci);
  }
  return 0;
}

}  // namespace runner::cli

#include "runner/doctor/checks.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/machine/presence.hpp"
#include "runner/os/os.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/text.hpp"

namespace runner::doctor {
namespace {

namespace fs = std::filesystem;
using Verdict = Finding::Verdict;

// The first to read settings from GIT_CONFIG_COUNT.
constexpr std::pair oldest_git{2, 31};

// Runs a script as a step, where real runs have their folders. Throws Error if it fails.
sandbox::Outcome try_step(const std::string& script, bool network) {
  const fs::path folder = os::cache_folder() / "doctor";
  const os::FolderLock lock(folder);
  os::remove_tree(folder / "run");
  const sandbox::Request request{.action = {.name = "doctor",
                                            .network = network,
                                            .timeout = std::chrono::seconds(30),
                                            .steps = {{.name = "trial", .run = script}}},
                                 .workspace = folder / "run/workspace",
                                 .scratch = folder / "run/scratch"};
  fs::create_directories(request.workspace);
  fs::create_directories(request.scratch);
  std::string log;
  sandbox::Outcome outcome = sandbox::run_steps(request, [&](std::string_view text) { log += text; }, {});
  os::remove_tree(folder / "run");
  if (outcome.failure.empty()) return outcome;
  throw Error(fmt::format("a trial step failed: {}\n{}", outcome.failure, log),
              "Mend what the log names. If it is one of runner's own files, install runner again.");
}

// By the attribute files that are saved or about to be.
bool uses_lfs(const project::Project& project) {
  return project
      .ask_git({"--no-literal-pathspecs", "grep", "--quiet", "--untracked", "-E", "^[^#]*filter=lfs", "--",
                ":(glob)**/.gitattributes"})
      .has_value();
}

std::string root_word(const project::Project& project) {
  return shell_word(project.root().string());
}

// A dry run signs in and asks the host for a push, but sends nothing. On a disk it would not notice permissions.
void try_pushing(hub::Hub& hub) {
  if (const auto& folder = hub.settings().folder) {
    for (const char* part : {"objects", "refs"}) {
      if (os::may_write(*folder / part)) continue;
      throw Error(fmt::format("you cannot push, since you may not write to {}", (*folder / part).string()),
                  "Have its owner give your group write access, and set `core.sharedRepository` to `group` there.");
    }
  }
  os::Command command = hub_command(hub.settings(), hub.repository().folder(),
                                    {"push", "--dry-run", "--porcelain", hub::hub_remote, ":refs/runner/doctor"});
  command.time_limit = std::chrono::seconds(30);
  const os::Finished tried = os::run(command);
  if (tried.ok()) return;
  const git::Failure failure = git::failure_of(tried);
  throw Error("you can read it, but not push: " + failure.words,
              failure.cure.empty() ? "Ask its owner for write access, and see that `git push` works." : failure.cure);
}

// With its cure; nothing where this machine has all that the action needs.
std::optional<Error> lack_for(const project::Project& project, const actions::Action& action) {
  std::vector<std::string> lacks, cures;
  if (const auto missing = sandbox::missing_tools(action); !missing.empty()) {
    lacks.push_back(fmt::format("{} needs {}, which is not on the PATH", action.name, fmt::join(missing, " and ")));
    cures.push_back(fmt::format("Install {}, or take it out of `needs.tools`.", fmt::join(missing, " and ")));
  }
  try {
    secrets::for_working_folder(project, action);
  } catch (const Error& lack) {
    lacks.emplace_back(lack.what());
  }
  if (lacks.empty()) return std::nullopt;
  return Error(fmt::format("{}", fmt::join(lacks, "\n")), fmt::format("{}", fmt::join(cures, "\n")));
}

}  // namespace

Finding check_installation() {
  const std::string cure = "Install runner again, whole: bin/runner needs the folder lib/runner beside bin.";
  std::vector<fs::path> programs{os::runner_program()};
  for (const char* name : {"confine", "runner-ui"}) programs.push_back(os::private_folder() / name);
  for (const fs::path& program : programs) {
    if (!os::find_program(program.string())) throw Error(program.string() + " is missing or cannot be run", cure);
    // Asks the dynamic loader to find the libraries and stop, as ldd(1) does.
    const auto loaded = os::run({.arguments = {program}, .environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
    if (const auto at = loaded.output.find(" => not found"); at != std::string::npos) {
      const auto name = loaded.output.rfind('\t', at) + 1;
      throw Error(fmt::format("{} lacks the library {}", program.string(), loaded.output.substr(name, at - name)),
                  "Install the package that holds it, or install runner again.");
    }
  }
  return {.text = os::runner_program().string() + " has all its parts"};
}

Finding check_git() {
  const std::string cure =
      fmt::format("Install Git {}.{} or later: sudo apt install git", oldest_git.first, oldest_git.second);
  if (!os::find_program("git")) throw Error("it is not on the PATH", cure);
  const os::Finished said = os::run(git::git_command({"version"}));
  if (!said.ok()) throw Error(git::words_of(said), "Mend that, until `git version` works.");
  std::pair<int, int> version;
  std::istringstream words(said.output.substr(std::min(said.output.find_first_of("0123456789"), said.output.size())));
  (words >> version.first).ignore() >> version.second;
  if (version < oldest_git) throw Error(first_line(said.output) + " is too old", cure);
  return {.text = first_line(said.output)};
}

Finding check_lfs(const project::Project* project) {
  const bool is_needed = project != nullptr && uses_lfs(*project);
  const os::Finished said = os::run(git::git_command({"lfs", "version"}));
  if (!said.ok() && !is_needed) return {.text = "not installed; only a project that keeps files in it needs it"};
  if (!said.ok()) {
    throw Error("the project keeps files in Git LFS, which is not installed",
                "Run `sudo apt install git-lfs`, then `git lfs install` and `git lfs pull` in the project.");
  }
  if (is_needed && !project::has_lfs_filter(project->config())) {
    throw Error("the project keeps files in Git LFS, which is not set up in this clone",
                "Run `git lfs install`, then `git lfs pull`, in the project.");
  }
  return {.text = said.output.substr(0, said.output.find_first_of(" \n"))};
}

Finding check_sandbox() {
  const std::string kind = sandbox::require_sandbox();
  try_step("echo trial > file && runner lod --help > /dev/null", false);
  return {.text = "a trial step ran under " + kind};
}

// Only sets the network up: no packet leaves.
Finding check_network() {
  const std::optional<Error> lack = try_step("true", true).no_network;
  if (!lack) return {.text = "steps get a network of their own"};
  return {Verdict::warning, lack->what(), lack->cure() + " The built-in step needs no network."};
}

Finding check_clone(const project::Project& project) {
  require_sha1(project, project.config());
  // The setting can also be "always", which is no boolean.
  if (project.ask_git({"config", "--type=bool", "core.logAllRefUpdates"}) == "false") {
    throw Error(
        "core.logAllRefUpdates is false, so Git keeps no record of the saves that this clone makes or pushes, and it "
        "is never their maker: `runs-on: maker` runs wait for ever",
        fmt::format("Run `git -C {} config core.logAllRefUpdates true`. `runner runs add ACTION` takes up the runs "
                    "that already wait.",
                    root_word(project)));
  }
  return {.text = fmt::format("{}, on the branch {}", project.root().string(), project::settled_branch(project))};
}

Finding check_hub(const project::Project& project) {
  machine::Client client(project);
  client.refresh();
  try_pushing(client.hub());
  return {.text = masked(client.hub().settings().url) + " answers, and lets you push"};
}

Finding check_machines(const project::Project& project) {
  machine::Client client(project);
  client.refresh();
  if (client.is_switched_on()) return {.text = "this one is switched on"};
  const auto others = std::ranges::count_if(machine::list_machines(client), &machine::ListedMachine::is_on);
  return {Verdict::warning,
          others == 0 ? "none is switched on, so runs wait"
                      : fmt::format("this one is switched off, so `runs-on: maker` runs wait; {} on elsewhere", others),
          fmt::format("Leave `runner start --in {}` running.", root_word(project))};
}

Finding check_action(const project::Project& project, const actions::ParsedAction& parsed) {
  std::vector<std::string> remarks;
  remarks.reserve(parsed.diagnostics.size());
  for (const actions::Diagnostic& diagnostic : parsed.diagnostics) remarks.push_back(describe(diagnostic));
  const std::string cure = fmt::format("{}", fmt::join(remarks, "\n"));
  if (!parsed.action) return {Verdict::failed, "it has mistakes, and will not run", cure};
  if (const auto lack = lack_for(project, *parsed.action)) {
    if (parsed.action->runs_on == "maker") return {Verdict::failed, lack->what(), lack->cure()};
    return {
        Verdict::warning,
        fmt::format("{}\nIt has `runs-on: {}`, so another machine may take it.", lack->what(), parsed.action->runs_on),
        lack->cure()};
  }
  if (!remarks.empty()) return {Verdict::warning, "it runs, but may not do what you mean", cure};
  return {.text = parsed.action->name + " has all that it needs"};
}

}  // namespace runner::doctor

#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/telling.hpp"
#include "runner/os/error.hpp"
#include "runner/project/history.hpp"

namespace runner::cli {
namespace {

constexpr int kMostRaces = 20;

// Syncs and pushes until no other push gets in between. Returns whether there was anything to send.
bool send(const project::Project& project, project::HubBranch& branch) {
  auto tip = branch.fetch();
  for (int race = 0; race < kMostRaces; ++race) {
    if (const auto arrival = tip ? branch.take(*tip) : std::nullopt) print_arrival(*arrival);
    if (commit_of(project, "HEAD") == tip) return false;
    const auto refusal = branch.push(tip);
    if (!refusal) return true;
    auto newer = branch.fetch();
    if (newer == tip) {
      throw Error(fmt::format("the push was refused: {}", *refusal),
                  "Your saves are safe here. Push again once that is put right.");
    }
    tip = std::move(newer);
  }
  throw Error("other pushes kept reaching the hub first", "Your saves are safe here. Push again in a moment.");
}

}  // namespace

int push(const ProjectOptions& options) {
  const auto project = project::Project::around(options.in);
  project::HubBranch branch(project);
  const std::string save = fmt::format("`{} -m \"what changed\"`", command_line("save", options.in));
  if (!commit_of(project, "HEAD")) throw Error("nothing is saved yet", fmt::format("Save first: {}.", save));
  if (send(project, branch)) {
    fmt::print("Pushed {}. `{}` shows the runs; `{}` brings back what they make.\n", branch.name(),
               command_line("runs", options.in), command_line("sync", options.in));
  } else {
    fmt::print("The hub already has all your saves.\n");
  }
  if (!project.git({"status", "--porcelain", "--untracked-files=normal"}).empty()) {
    fmt::print("Your unsaved changes stayed here. {} saves them.\n", save);
  }
  return 0;
}

}  // namespace runner::cli

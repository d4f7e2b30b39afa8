// Whose scripts a machine may run. docs/security.md has the rule, and the format of its owner's approvals.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/project/project.hpp"

// The versions of the scripts that a machine's owner has approved. docs/security.md has the format.

namespace runner::trust {

// Everything in one commit's `.interlinked/actions/`.
struct Scripts {
  Scripts(const git::Repository& repository, const git::Id& commit);

  // Absent for a path that it lacks.
  git::Entry at(const std::string& path) const;

  std::map<std::string, git::Entry> files;  // By path from the project's root.
  std::string version;                      // A hash of their paths, modes and contents.
  bool is_ambiguous = false;                // A path occurs twice, which only a forged tree can bring about.
};

// The id of that folder: a quick test for a difference, but no proof of sameness.
git::Id folder_at(const git::Repository& repository, const git::Id& commit);
// Whether the folder differs from that of every parent.
bool changes_scripts(const git::Repository& repository, const git::Id& save);
// Whether the scripts of `commit` are still those that it last shared with the default branch.
bool is_merely_behind(const git::Repository& repository, const git::Id& commit, const git::Id& default_tip);

struct Approval {
  std::string version;  // It holds on any branch. The rest says where it was seen.
  std::string branch;
  git::Id commit;
};

// Changes whenever an approval does.
std::filesystem::path approvals_folder();

// Oldest first. A damaged file approves nothing. Throws Error for one that cannot be read, or is of a newer format.
std::vector<Approval> load_approvals(const std::string& machine_id);
// Stores what `edit` leaves, unless it throws.
void edit_approvals(const std::string& machine_id, const std::function<void(std::vector<Approval>&)>& edit);

// Whether a machine may run the scripts of `commit`: the default branch has the same ones, its clone saved them, or its
// owner approved them. The ledger has no say, since anyone who can push can write it.
// Throws Error where the approvals cannot be read.
bool is_trusted(const git::Id& commit, const git::Repository& hub, const git::Tips& tips,
                const project::Project& project, const std::string& machine_id);

// For standard output: each changed file's diff, and then a list of them all, which no long diff can push out of sight.
// Nothing in it can steer a terminal, or hide or reorder text.
std::string review_of(const git::Repository& repository, const Scripts& before, const Scripts& after);

// As inert: a line for each of the newest saves behind `tip`, but not behind `base`, that changed the scripts.
std::string saves_between(const git::Repository& repository, const git::Id& base, const git::Id& tip);

}  // namespace runner::trust

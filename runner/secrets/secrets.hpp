// The secrets that a machine's owner has granted, and which of them a run gets. docs/security.md has the format.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "actions/action.hpp"
#include "runner/project/project.hpp"

// The secrets that a machine's owner has granted, stored for each clone. docs/security.md has the format.

namespace runner::secrets {

struct Grant {
  std::string name;
  std::string action_file;
  std::vector<std::string> branches;  // Patterns; none stands for the default branch.
  std::string value;

  // A clone has one grant for each.
  auto key() const { return std::tie(name, action_file); }
  // Throws std::invalid_argument for a malformed pattern.
  bool covers(std::string_view branch, std::string_view default_branch) const;
};

// Changes whenever a grant does.
std::filesystem::path grants_folder();

std::vector<Grant> load_grants(const project::Project& project);
// Stores what `edit` leaves, unless it throws.
void edit_grants(const project::Project& project, const std::function<void(std::vector<Grant>&)>& edit);

// What a machine has of the secrets that one action names.
struct Supply {
  actions::Variables values;           // With the logins in proxy settings, which are only there to be masked.
  std::optional<std::string> missing;  // "the secret KEY, which ...", with the cure.
};

// As the clone's grants are at this moment.
Supply from_grants(const project::Project& project, const actions::Action& action, std::string_view branch,
                   std::string_view default_branch);

// The grants for the branch that the clone is on, without asking the hub. Throws Error when one is missing.
actions::Variables for_working_folder(const project::Project& project, const actions::Action& action);

// For a CI job, whose host decides which branches get which variables.
Supply from_environment(const actions::Action& action);

}  // namespace runner::secrets

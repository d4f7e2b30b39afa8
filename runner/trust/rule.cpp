#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "actions/action.hpp"
#include "runner/git/actions.hpp"
#include "runner/git/lfs_pointer.hpp"
#include "runner/trust/own_saves.hpp"
#include "runner/trust/trust.hpp"

namespace runner::trust {
namespace {

constexpr std::size_t version_digits = 32;

// A merge, a rebase or an edit of one file must not vouch for what somebody else did to another.
bool holds_nothing_foreign(const Scripts& scripts, const Scripts& at_fork, const std::vector<Scripts>& trusted,
                           OwnSaves& own) {
  const auto is_accounted_for = [&](const std::string& path) {
    const git::Entry entry = scripts.at(path);
    const auto has_it = [&](const Scripts& other) { return other.at(path) == entry; };
    return has_it(at_fork) || std::ranges::any_of(trusted, has_it) || own.wrote(path, entry);
  };
  // The files at the fork show what was deleted since.
  return std::ranges::all_of(scripts.files | std::views::keys, is_accounted_for) &&
         std::ranges::all_of(at_fork.files | std::views::keys, is_accounted_for);
}

}  // namespace

// The folder's own id would not do: a forged tree can name the folder twice, and a workspace is filled from both.
Scripts::Scripts(const git::Repository& repository, const git::Id& commit) {
  std::string listing;
  for (const auto& [path, none, entry] : repository.changes({}, commit, git::leads_to_actions)) {
    if (!path.is_within(actions::actions_folder)) continue;
    if (!files.emplace(path, entry).second) is_ambiguous = true;
    listing += fmt::format("{:o} {} {}{}", static_cast<unsigned>(entry.mode), entry.id, path, '\0');
  }
  version = git::sha256_of(listing).substr(0, version_digits);
}

git::Entry Scripts::at(const std::string& path) const {
  const auto file = files.find(path);
  return file == files.end() ? git::Entry() : file->second;
}

git::Id folder_at(const git::Repository& repository, const git::Id& commit) {
  return repository.entry(commit, std::string(actions::actions_folder)).id;
}

bool changes_scripts(const git::Repository& repository, const git::Id& save) {
  const git::Id folder = folder_at(repository, save);
  return std::ranges::none_of(repository.facts(save).parents,
                              [&](const git::Id& parent) { return folder_at(repository, parent) == folder; });
}

bool is_merely_behind(const git::Repository& repository, const git::Id& commit, const git::Id& default_tip) {
  const git::Id fork = repository.merge_base(default_tip, commit);
  return !fork.empty() && Scripts(repository, fork).version == Scripts(repository, commit).version;
}

bool is_trusted(const git::Id& commit, const git::Repository& hub, const git::Tips& tips,
                const project::Project& project, const std::string& machine_id) {
  const git::Id default_tip = tips.of(tips.default_branch);
  if (commit == default_tip) return true;
  const Scripts scripts(hub, commit);
  if (scripts.is_ambiguous) return false;
  std::vector<Scripts> trusted{{hub, default_tip}};
  if (scripts.version == trusted[0].version) return true;
  const std::vector<Approval> approvals = load_approvals(machine_id);
  if (std::ranges::count(approvals, scripts.version, &Approval::version) > 0) return true;
  for (const Approval& approval : approvals) {
    if (hub.has_commit(approval.commit)) trusted.emplace_back(hub, approval.commit);
  }

  OwnSaves own(project);
  const git::Id folder = folder_at(hub, commit);
  return std::ranges::any_of(own.made(), [&](const git::Id& save) {
    return hub.has_commit(save) && folder_at(hub, save) == folder && changes_scripts(hub, save) &&
           Scripts(hub, save).version == scripts.version &&
           holds_nothing_foreign(scripts, {hub, hub.merge_base(default_tip, save)}, trusted, own);
  });
}

}  // namespace runner::trust

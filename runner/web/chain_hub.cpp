#include "runner/web/chain_hub.hpp"

#include <fmt/core.h>

#include "lodchain/level_files.hpp"
#include "runner/web/chain_catalogue.hpp"

namespace runner::web {

std::vector<git::Change> HubPeek::unsynced_changes() {
  const auto branch = project_.branch();
  if (!branch) return {};
  if (site_ && site_->hub().settings().url != project_.hub_url()) site_.reset();
  git::Hub& hub = (site_ ? *site_ : site_.emplace(project_)).hub();
  const git::Repository& mirror = hub.repository();
  if (hub.settings().folder) hub.refresh();
  const git::Id tip = hub.settings().folder ? hub.tips().of(*branch) : mirror.ref(git::branch_ref(*branch));
  const std::string tracking = fmt::format("refs/remotes/{}/{}", hub.settings().remote, *branch);
  const git::Id shared = project_.ask_git({"merge-base", "HEAD", tracking}).value_or("");
  if (tip.empty() || (!shared.empty() && !mirror.is_behind(shared, tip))) return {};
  return mirror.changes(shared, tip, [](std::string_view) { return true; });
}

HubNews HubPeek::news() {
  const std::scoped_lock lock(mutex_);
  HubNews news;
  try {
    for (const git::Change& change : unsynced_changes()) {
      if (lodchain::is_level(change.path)) {
        news.chains.insert(std::filesystem::path(change.path).replace_extension().replace_extension());
      } else if (change.after.is_file() && is_listed_mesh(change.path)) {
        news.meshes.insert(change.path);
      }
    }
  } catch (const Error&) {
    site_.reset();
  }
  return news;
}

}  // namespace runner::web

#include "runner/web/catalogue.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "lodchain/level_files.hpp"
#include "lodchain/ownership.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/project/action_files.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/text.hpp"

namespace runner::web {

std::vector<git::Change> HubChanges::unsynced_changes() {
  const auto branch = project_.branch();
  if (!branch) return {};
  if (client_ && client_->hub().settings().url != project_.hub_url()) client_.reset();
  hub::Hub& hub = (client_ ? *client_ : client_.emplace(project_)).hub();
  const git::Repository& mirror = hub.repository();
  if (hub.settings().folder) hub.refresh();
  const git::Id tip = hub.settings().folder ? hub.tips().of(*branch) : mirror.ref(git::branch_ref(*branch));
  const std::string tracking = fmt::format("refs/remotes/{}/{}", hub.settings().remote, *branch);
  const git::Id shared = project_.ask_git({"merge-base", "HEAD", tracking}).value_or("");
  if (tip.empty() || (!shared.empty() && !mirror.is_behind(shared, tip))) return {};
  return mirror.changes(shared, tip, [](std::string_view) { return true; });
}

HubNews HubChanges::news() {
  const std::scoped_lock lock(mutex_);
  HubNews news;
  try {
    for (const git::Change& change : unsynced_changes()) {
      if (lodchain::is_level(change.path.on_disk())) {
        news.chains.insert(*lodchain::chain_of(change.path.on_disk()));
      } else if (change.after.is_file() && is_listed_mesh(change.path.str())) {
        news.meshes.insert(change.path.str());
      }
    }
  } catch (const Error&) {
    client_.reset();
  }
  return news;
}

Catalogue::Catalogue(const project::Project& project) : root_(project.root()) {
  add_recipes(project);
  std::string stamps = actions_revision_;
  std::istringstream paths(project.git({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}));
  for (std::string path; std::getline(paths, path, '\0');) {
    stamps += path + stamp_of(root_ / path);
    if (is_listed_mesh(path) && os::is_plain_file(root_, path)) meshes_.emplace(digest_of(path), path);
  }
  revision_ = digest_of(stamps);
}

void Catalogue::add_recipes(const project::Project& project) {
  const std::string branch = project.branch().value_or("");
  actions_revision_ = branch;
  for (const actions::ParsedAction& parsed : project::load_actions(project)) {
    actions_revision_ += parsed.file + stamp_of(root_ / actions::actions_folder / parsed.file);
    if (!parsed.action) broken_actions_.push_back(parsed.file);
    if (!parsed.action || !parsed.action->runs_on_branch(branch)) continue;
    if (const auto steps = parsed.action->built_in_steps(); !steps.empty()) {
      recipes_.push_back({parsed.action, steps::lod_chain::settings_for(steps.front()->with)});
    }
  }
  recipes_.push_back({std::nullopt, [](const auto&) -> const lodchain::Settings& {
                        static const lodchain::Settings defaults;
                        return defaults;
                      }});
}

const std::string& Catalogue::path_of(const std::string& id) const {
  const auto found = meshes_.find(id);
  if (found == meshes_.end() || !os::is_plain_file(root_, found->second)) {
    throw Error("the project has no such mesh", "Choose one from the list.");
  }
  return found->second;
}

const Recipe& Catalogue::recipe_for(const std::string& path) const {
  return *std::ranges::find_if(recipes_, [&](const Recipe& one) { return !one.action || one.action->watches(path); });
}

bool is_listed_mesh(const std::string& path) {
  return lodchain::is_source(path) && !path.starts_with('.') && !path.contains("/.");
}

std::string stamp_of(const std::filesystem::path& file) {
  return os::status_of(file).stamp + ';';
}

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", stable_hash(text));
}

}  // namespace runner::web

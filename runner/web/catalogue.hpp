// The meshes of the working folder, and what the hub has for them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "actions/action.hpp"
#include "lodchain/batch.hpp"
#include "runner/machine/client.hpp"
#include "runner/project/project.hpp"

namespace runner::web {

// What `runner sync` would bring.
struct HubNews {
  std::set<std::string> meshes;  // Their paths.
  std::set<std::string> chains;  // The paths of meshes with new levels, without their extensions.
};

// Asks no network: HubState keeps the mirror of a distant hub fresh. Safe to share between threads.
class HubChanges {
 public:
  explicit HubChanges(const project::Project& project) : project_(project) {}

  // None without a hub; the Flow tab tells what is wrong with one.
  HubNews news();

 private:
  std::vector<git::Change> unsynced_changes();

  const project::Project& project_;
  std::mutex mutex_;
  std::optional<machine::Client> client_;
};

// Where a mesh's settings come from.
struct Recipe {
  std::optional<actions::Action> action;  // Absent for the defaults.
  lodchain::SettingsFor settings_for;     // By the path from the project's root.
};

// The meshes of the working folder at one moment, and the actions that cut them. Opens no mesh.
class Catalogue {
 public:
  explicit Catalogue(const project::Project& project);

  // Paths from the root, by id. A request names a mesh by its id alone, so it cannot name any other file.
  const std::map<std::string, std::string>& meshes() const { return meshes_; }
  // Throws Error unless that is a mesh, and no link leads to it now.
  const std::string& path_of(const std::string& id) const;
  const Recipe& recipe_for(const std::string& path) const;
  const std::vector<std::string>& broken_actions() const { return broken_actions_; }

  // These change with any file of the project, and with any action.
  const std::string& revision() const { return revision_; }
  const std::string& actions_revision() const { return actions_revision_; }

 private:
  void add_recipes(const project::Project& project);

  std::filesystem::path root_;
  std::map<std::string, std::string> meshes_;
  std::vector<Recipe> recipes_;  // The defaults come last.
  std::vector<std::string> broken_actions_;
  std::string revision_, actions_revision_;
};

// Whether `runner lod` would take it from a folder: it is a source, and not hidden.
bool is_listed_mesh(const std::string& path);

// Text that changes when the file does.
std::string stamp_of(const std::filesystem::path& file);
std::string digest_of(std::string_view text);

}  // namespace runner::web

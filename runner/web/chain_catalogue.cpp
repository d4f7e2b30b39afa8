#include "runner/web/chain_catalogue.hpp"

#include <sstream>

#include <fmt/core.h>
#include <sys/stat.h>

#include "lodchain/level_files.hpp"
#include "runner/cli/lod/options.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/hash.hpp"
#include "runner/project/action_files.hpp"

namespace runner::web {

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
    if (const actions::Step* step = parsed.action->first_built_in_step()) {
      recipes_.push_back({parsed.action, cli::parse_lod_options(step->with)->settings_for});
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
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return "absent;";
  return fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", os::stable_hash(text));
}

}  // namespace runner::web

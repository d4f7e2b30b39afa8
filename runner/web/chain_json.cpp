#include "runner/web/chain_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "lodchain/show/turntable.hpp"

namespace runner::web {
namespace {

using lodchain::Study;
using nlohmann::json;

constexpr std::array standing_names{"unsaved", "current", "outdated", "persons", "unreadable"};

json describe(const Study& study, const lodchain::StudiedLevel& level) {
  const lodchain::Camera worst = lodchain::worst_camera(level.scores);
  const bool is_posed = worst.pose != lodchain::no_index;
  return {
      {"number", level.number},
      {"standing", standing_names.at(static_cast<size_t>(level.standing))},
      {"file", level.file.filename()},
      {"error", level.error},
      {"triangles", level.triangles},
      {"looks", level.scores.looks},
      {"surface", level.scores.surface},
      {"worst", {{"yaw", worst.yaw}, {"pitch", worst.pitch}}},
      {"pose", is_posed ? json{{"number", worst.pose}, {"name", study.model().poses[worst.pose].name}} : json()},
  };
}

json describe(const Study& study, const lodchain::StudiedChain& chain) {
  json levels = json::array();
  for (const lodchain::StudiedLevel& level : chain.levels) levels.push_back(describe(study, level));
  const bool has_size = chain.readiness.studs != lodchain::Vec3d{};
  return {
      {"levels", std::move(levels)},
      {"looks", chain.settings.looks},
      {"surface", chain.settings.surface},
      {"cap", chain.settings.cap},
      {"capPerPart", chain.settings.cap_per_object || chain.settings.preset == lodchain::Preset::body},
      {"outdated", chain.is_outdated},
      {"sourceFits", chain.source_fits},
      {"lod0Fits", chain.lod0_fits},
      {"size", has_size ? lodchain::studs_text(chain.readiness.studs) : ""},
      {"warnings", chain.readiness.warnings},
      {"repairs", chain.repairs},
  };
}

json describe(const Recipe& recipe) {
  return recipe.action ? json{{"name", recipe.action->name}, {"file", recipe.action->file}} : json();
}

}  // namespace

Reply listing_reply(const Catalogue& catalogue, const HubNews& news) {
  json meshes = json::array();
  for (const auto& [id, path] : catalogue.meshes()) {
    const bool has_news =
        news.meshes.contains(path) || news.chains.contains(std::filesystem::path(path).replace_extension());
    meshes.push_back({{"id", id}, {"path", path}, {"hub", has_news ? "newer" : ""}});
  }
  for (const std::string& path : news.meshes) {
    const std::string id = digest_of(path);
    if (!catalogue.meshes().contains(id)) meshes.push_back({{"id", id}, {"path", path}, {"hub", "only"}});
  }
  return json_reply({{"meshes", std::move(meshes)},
                     {"revision", catalogue.revision()},
                     {"brokenActions", catalogue.broken_actions()}});
}

Reply mesh_reply(const Study& study, const Recipe& recipe, const std::string& stamp) {
  return json_reply({{"stamp", stamp},
                     {"action", describe(recipe)},
                     {"error", ""},
                     {"triangles", lodchain::drawn_triangles(study.model(), study.model().shape)},
                     {"notes", study.notes()},
                     {"chain", describe(study, study.chain())}});
}

Reply broken_mesh_reply(const lodchain::MeshError& error, const Recipe& recipe, const std::string& stamp) {
  const std::string line = error.line() == 0 ? "" : fmt::format("line {}: ", error.line());
  return json_reply({{"stamp", stamp},
                     {"action", describe(recipe)},
                     {"error", line + error.what()},
                     {"triangles", 0},
                     {"notes", json::array()},
                     {"chain", nullptr}});
}

Reply chain_reply(const Study& study, const lodchain::StudiedChain& chain) {
  return json_reply(describe(study, chain));
}

}  // namespace runner::web

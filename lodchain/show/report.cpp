#include "lodchain/show/report.hpp"

#include <ranges>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "lodchain/formats/marks.hpp"
#include "lodchain/show/distance.hpp"
#include "lodchain/show/staging.hpp"

namespace lodchain {

namespace {

using Json = nlohmann::ordered_json;

// To four significant digits.
Json rounded(double value) {
  return Json::parse(fmt::format("{:.4g}", value));
}

std::string text_of(const Json& report) {
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool is_uncut(const Shape& level, const Shape& source) {
  return std::ranges::equal(
      level, source, [](const Mesh& a, const Mesh& b) { return a.positions == b.positions && a.indices == b.indices; });
}

double distance_to(const Level& level, const Surface& source, const Stage& stage) {
  if (level.remade) {
    const Palette blank(level.remade->parts.size());
    return distance_between(source, Surface(scene_of_remade(*level.remade, blank, no_index, stage)));
  }
  return is_uncut(level.shape, stage.model.shape) ? 0 : distance_between(source, Surface(Scene(stage, level.shape)));
}

}  // namespace

std::string report_json(const Model& model, std::span<const Level> chain, std::string_view source_file,
                        std::span<const std::string> files, const std::set<size_t>& unwritten) {
  const Palette blank(model.parts.size());
  const Stage stage{model, blank, pose_of(model, no_index, !chain.empty() && chain[0].remade)};
  const Surface source(Scene(stage, model.shape));
  Json levels = Json::array();
  double greatest = 0;
  for (size_t i = 0; i < chain.size(); ++i) {
    if (unwritten.contains(i)) continue;
    const Level& level = chain[i];
    const double radii = distance_to(level, source, stage);
    greatest = std::max(greatest, radii);  // A level must not take over before the one that it replaces has.
    constexpr double least_radii = 1e-5;   // Under this is rounding.
    levels.push_back({
        {"file", files[i]},
        {"triangles", level.triangles},
        {"looks", rounded(level.scores.looks)},
        {"surface", rounded(level.scores.surface)},
        {"error", rounded(radii * stage.frame.radius)},
        {"relative_error", rounded(radii / 2)},
        {"screen_size", i == 0 ? Json() : rounded(2 / std::max(greatest, least_radii))},
    });
  }
  const Json report{
      {"file", source_file},
      {"triangles", drawn_triangles(model, model.shape)},
      {"diameter", rounded(2 * stage.frame.radius)},
      {"studs_per_unit", 1.0},  // The schema requires it.
      {"levels", levels},
  };
  std::string text = fmt::format("{}{}\",{}", report_mark, blank_checksum, text_of(report).substr(1));
  seal(text);
  return text;
}

bool is_unmarked_report(std::string text) {
  std::erase(text, '\r');
  const auto has_keys = [](const Json& object, std::initializer_list<std::string_view> keys) {
    return object.is_object() && std::ranges::equal(object.get_ref<const Json::object_t&>() | std::views::keys, keys);
  };
  const auto is_level = [&](const Json& level) {
    return has_keys(level, {"file", "triangles", "looks", "surface", "error", "relative_error", "screen_size"});
  };
  constexpr int deepest = 3;
  const Json report = Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= deepest; }, false);
  return has_keys(report, {"file", "triangles", "diameter", "studs_per_unit", "levels"}) &&
         std::all_of(report["levels"].begin(), report["levels"].end(), is_level) && text_of(report) == text;
}

}  // namespace lodchain

// Decides which objects are closed, and when.
#include <fmt/ranges.h>

#include "lodchain/repair/steps.hpp"
#include "lodchain/roblox_limits.hpp"
#include "lodchain/solid/closing.hpp"
#include "lodchain/solid/watertight.hpp"

namespace lodchain {

namespace {

// An avatar item must be watertight, and any other mesh only needs some thickness.
bool needs_closing(const Model& model, std::span<const uint32_t> parts, const Settings& settings) {
  if (is_avatar_item(settings.preset)) {
    if (!check_closure(model.shape, parts).is_sound()) return true;
  } else if (settings.lock_borders) {
    return false;
  }
  Box box;
  for (const Transform& place : model.instances_of(parts[0])) {
    for (const uint32_t part : parts) {
      for (const Vec3 position : model.shape[part].positions) box.add(place(position));
    }
    if (!is_flat(box)) return false;
  }
  return box.extent() > 0;
}

// Exact for a closed surface, and near enough for one with a few holes.
bool has_negative_volume(const Shape& shape, std::span<const uint32_t> parts) {
  const Vec3d apex = shape[parts[0]].positions[0].as<double>();
  double volume = 0;
  for (const uint32_t part : parts) {
    const Mesh& mesh = shape[part];
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const auto corner = [&](size_t k) { return mesh.positions[mesh.indices[i + k]].as<double>() - apex; };
      volume += dot(corner(0), cross(corner(1), corner(2)));
    }
  }
  return volume < 0;
}

Closing operator+(const Closing& a, const Closing& b) {
  return {a.holes + b.holes,   a.sheets + b.sheets, a.flipped + b.flipped,
          a.parted + b.parted, a.tidied + b.tidied, a.outlines + b.outlines};
}

void conclude(Draft& draft, const Closing& all) {
  if (all == Closing{}) return;
  std::vector<std::string> deeds;
  if (all.holes > 0) deeds.push_back("filled " + count_of(all.holes, "hole"));
  if (all.sheets > 0) deeds.push_back(fmt::format("gave {} some thickness", count_of(all.sheets, "sheet")));
  if (all.flipped > 0) deeds.push_back(fmt::format("turned {} outwards", count_of(all.flipped, "face")));
  if (all.parted > 0) deeds.push_back(fmt::format("parted {} with more than two faces", count_of(all.parted, "edge")));
  if (all.outlines > 0)
    deeds.push_back(fmt::format("dropped {} that faced inwards", count_of(all.outlines, "outline")));
  if (all.tidied > 0) deeds.emplace_back("tidied points and faces that were doubled or had no area");
  drop_empty(draft.edit());
  draft.say(fmt::format("closed its surface: {}", fmt::join(deeds, ", ")));
}

}  // namespace

void turn_outwards(Draft& draft) {
  Closing all;
  for (const std::vector<uint32_t>& parts : drawn_objects(draft.model())) {
    if (!has_negative_volume(draft.model().shape, parts)) continue;
    Shape closed(draft.model().shape.size());
    for (const uint32_t part : parts) closed[part] = draft.model().shape[part];
    const size_t triangles = count_triangles(closed);
    const Closing closing = close_surface(closed, parts).value_or(Closing{});
    if (2 * closing.flipped <= triangles) continue;
    for (const uint32_t part : parts) draft.edit().shape[part] = std::move(closed[part]);
    all = all + closing;
  }
  conclude(draft, all);
}

bool close_objects(Draft& draft) {
  Closing all;
  bool is_done = true;
  for (const std::vector<uint32_t>& parts : drawn_objects(draft.model())) {
    if (!needs_closing(draft.model(), parts, draft.settings())) continue;
    const std::optional<Closing> closing = close_surface(draft.edit().shape, parts);
    is_done &= closing.has_value();
    all = all + closing.value_or(Closing{});
  }
  conclude(draft, all);
  return is_done;
}

// A cut can turn a small shell inside out, or flatten it. A mend that takes more triangles would break the cap.
void close_again(Model& level) {
  for (const std::vector<uint32_t>& parts : drawn_objects(level)) {
    if (check_closure(level.shape, parts).is_sound()) continue;
    Shape mended = level.shape;
    if (close_surface(mended, parts) && count_triangles(mended) <= count_triangles(level.shape)) {
      level.shape = std::move(mended);
    }
  }
}

}  // namespace lodchain

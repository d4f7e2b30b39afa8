// Decides which objects are closed, and when.
#include <fmt/ranges.h>

#include "lodchain/repair/repair.hpp"
#include "lodchain/repair/steps.hpp"
#include "lodchain/roblox_limits.hpp"
#include "lodchain/solid/closing.hpp"
#include "lodchain/solid/watertight.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

// An avatar item must be watertight, and any other mesh only needs some thickness.
bool needs_closing(const Model& model, std::span<const uint32_t> parts, const Settings& settings) {
  if (is_avatar_item(settings.preset)) {
    if (!check_closure(model.shape, parts).is_sound()) return true;
  } else if (settings.lock_borders) {
    return false;
  }
  return is_flat(model, model.shape, parts);
}

double area_of(const Model& model, std::span<const uint32_t> parts) {
  double area = 0;
  for (const uint32_t part : parts) {
    const Mesh& mesh = model.shape[part];
    const auto corner = [&](size_t i) { return model.instances_of(part)[0](mesh.positions[mesh.indices[i]]); };
    for (size_t i = 0; i < mesh.indices.size(); i += 3)
      area += length(area_vector(corner(i), corner(i + 1), corner(i + 2))) / 2;
  }
  return area;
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
  // With a back of its own, a sheet of glass would be drawn twice.
  for (Material& material : draft.edit().materials) {
    if (all.sheets == 0 || !is_avatar_item(draft.settings().preset)) break;
    if (material.double_sided && material.alpha == Material::Alpha::blended) material.origin = no_index;
    if (material.origin == no_index) material.double_sided = false;
  }
  draft.say(fmt::format("closed its surface: {}", fmt::join(deeds, ", ")));
}

}  // namespace

void close_objects(Draft& draft) {
  Closing all;
  for (const std::vector<uint32_t>& parts : drawn_objects(draft.model())) {
    if (!needs_closing(draft.model(), parts, draft.settings())) continue;
    all = all + close_surface(draft.edit().shape, parts).value_or(Closing{});
  }
  conclude(draft, all);
}

bool is_watertight(const Model& model, const Shape& level) {
  return std::ranges::all_of(drawn_objects(model),
                             [&](const auto& parts) { return check_closure(level, parts).is_sound(); });
}

bool close_objects(const Model& model, Shape& level) {
  bool is_closed = true;
  for (std::vector<uint32_t>& parts : drawn_objects(model)) {
    std::erase_if(parts, [&](uint32_t part) { return level[part].indices.empty(); });
    if (!parts.empty()) is_closed &= close_surface(level, parts).has_value();
  }
  return is_closed;
}

// Every flat object was given some thickness, so one that is flat now is what the cut has left of a solid.
void drop_flat_scraps(Model& level, Repairs& repairs) {
  constexpr double unseen_share = 1e-4;
  const std::vector<std::vector<uint32_t>> objects = drawn_objects(level);
  double whole = 0;
  for (const std::vector<uint32_t>& parts : objects) whole += area_of(level, parts);
  std::vector<std::string> names;
  for (const std::vector<uint32_t>& parts : objects) {
    const Object& object = level.objects[level.parts[parts[0]].object];
    const double area = area_of(level, parts) * static_cast<double>(object.instances.size());
    if (level.parts[parts[0]].is_kept || area >= unseen_share * whole || !is_flat(level, level.shape, parts)) continue;
    if (check_closure(level.shape, parts).is_sound()) continue;
    names.push_back(quoted_name(object.name, "an object"));
    for (const uint32_t part : parts) level.shape[part] = {};
  }
  if (!names.empty()) repairs.push_back("left out what the cut had reduced to a flat scrap: " + some_of(names));
}

// A cut can turn a small shell inside out, or flatten it. A mend that takes more triangles would break the cap.
void close_again(Model& level) {
  Shape mended = level.shape;
  if (close_objects(level, mended) && count_triangles(mended) <= count_triangles(level.shape)) {
    level.shape = std::move(mended);
  }
}

}  // namespace lodchain

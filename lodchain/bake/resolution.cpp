#include "lodchain/bake/resolution.hpp"

#include <bit>

#include "lodchain/cut/join.hpp"
#include "lodchain/roblox_limits.hpp"

namespace lodchain {

namespace {

constexpr size_t usual_side = 1024, largest_read = 8192;

size_t longest_image(const Model& model) {
  size_t longest = 0;
  for (const Material& material : model.materials) {
    for_each_texture(material, [&](const Texture& texture) {
      const auto [width, height] = image_size(model.images[texture.image].bytes).value_or(ImageSize{});
      longest = std::max({longest, width, height});
    });
  }
  return longest;
}

bool is_tiled_often(const Model& model) {
  constexpr float tiles = 4;
  for (size_t part = 0; part < model.parts.size(); ++part) {
    const uint32_t material = model.parts[part].material;
    if (material == no_index || model.materials[material].texture.image == no_index) continue;
    Box box;
    for (const auto [u, v] : model.shape[part].uvs) box.add(model.materials[material].texture.uv_map({u, v, 0}));
    if (box.extent() > tiles) return true;
  }
  return false;
}

}  // namespace

size_t baked_side(const Model& source, const Settings& settings) {
  if (settings.texture != 0) return largest_map(settings);
  // With few triangles the outline is what shows, and more pixels would add only weight.
  const size_t all = drawn_triangles(source, source.shape);
  const size_t triangles = settings.cap_per_object ? all : std::min(all, settings.cap);
  const bool shows_maps = triangles >= 10'000 || (triangles == all && !is_avatar_item(settings.preset));
  const bool needs_more =
      triangles > 40'000 || (shows_maps && (longest_image(source) > usual_side || is_tiled_often(source)));
  return needs_more ? 2 * usual_side : usual_side;
}

size_t side_to_read(const Model& source, size_t side) {
  const size_t longest = longest_image(source);
  if (longest <= usual_side) return usual_side;
  constexpr double covered = 0.55;  // Of an atlas.
  double whole = 0, sparsest = 0;   // Area, and area for each unit of an image's.
  for (uint32_t part = 0; part < source.shape.size(); ++part) {
    const Mesh& mesh = source.shape[part];
    const uint32_t material = source.parts[part].material;
    const Transform place = place_of(source, part);
    const Transform map = material == no_index ? Transform{} : source.materials[material].texture.uv_map;
    double area = 0, image_area = 0;
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const auto at = [&](size_t k) { return place(mesh.positions[mesh.indices[i + k]]); };
      const auto uv = [&](size_t k) {
        return map({mesh.uvs[mesh.indices[i + k]][0], mesh.uvs[mesh.indices[i + k]][1], 0});
      };
      area += length(area_vector(at(0), at(1), at(2))) / 2;
      if (!mesh.uvs.empty()) image_area += std::abs(area_vector(uv(0), uv(1), uv(2)).z) / 2;
    }
    whole += area;
    if (material != no_index && image_area > 0) sparsest = std::max(sparsest, area / image_area);
  }
  const double needed = whole > 0 ? static_cast<double>(side) * std::sqrt(covered * sparsest / whole) : 0;
  return std::clamp(std::bit_ceil(static_cast<size_t>(std::min<double>(needed, std::min(longest, largest_read)))),
                    usual_side, largest_read);
}

}  // namespace lodchain

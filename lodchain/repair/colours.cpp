// Rids an avatar item of the vertex colours and the materials that add nothing to it.
#include <map>

#include <fmt/core.h>

#include "lodchain/repair/steps.hpp"

namespace lodchain {

namespace {

constexpr Vec4 white{1, 1, 1, 1};

bool is_all(std::span<const Vec4> colours, const Vec4& wanted) {
  constexpr float unseen = 0.002F;
  return std::ranges::all_of(colours, [&](const Vec4& colour) {
    return std::ranges::equal(colour, wanted, [](float a, float b) { return std::abs(a - b) <= unseen; });
  });
}

// All that decides how a material looks in Roblox.
std::vector<double> look_of(const Material& material, std::span<const uint32_t> first_equal_images) {
  const Lighting& light = material.lighting;
  std::vector<double> look(material.colour.begin(), material.colour.end());
  const auto add = [&](auto... values) { (look.push_back(static_cast<double>(values)), ...); };
  add(material.alpha, material.alpha_cutoff, light.roughness, light.metalness, light.normal_scale, light.transmission,
      light.is_unlit, light.emission.x, light.emission.y, light.emission.z, light.may_be_heights, light.is_glossiness,
      light.roughness_map.channel.value_or(no_index), light.metalness_map.channel.value_or(no_index));
  for_each_texture(material, [&](const Texture& texture) {
    const auto& [x, y, z, offset] = texture.uv_map;
    const auto slot = reinterpret_cast<const char*>(&texture) - reinterpret_cast<const char*>(&material);
    add(slot, first_equal_images[texture.image], texture.wrap_u, texture.wrap_v, x.x, x.y, y.x, y.y, offset.x,
        offset.y);
  });
  return look;
}

std::vector<uint32_t> first_equal_images(const Model& model) {
  std::map<std::string_view, uint32_t> known;
  std::vector<uint32_t> firsts;
  for (const Image& image : model.images) {
    const uint32_t own = firsts.size();
    firsts.push_back(image.bytes.empty() ? own : known.try_emplace(image.bytes, own).first->second);
  }
  return firsts;
}

}  // namespace

bool drop_vertex_colours(Draft& draft, Remaking remaking) {
  std::map<std::pair<uint32_t, Vec4>, uint32_t> tinted;
  bool has_dropped = false, is_clean = true;
  for (size_t part = 0; part < draft.model().shape.size(); ++part) {
    const std::vector<Vec4>& colours = draft.model().shape[part].colours;
    if (colours.empty() || draft.model().is_helper(part)) continue;
    const Vec4 tint = colours[0];
    const bool is_white = is_all(colours, white);
    if (!is_white && (remaking < Remaking::colour_maps || !is_all(colours, tint))) {
      is_clean = false;
      continue;
    }
    Model& model = draft.edit();
    model.shape[part].colours.clear();
    has_dropped = true;
    if (is_white) continue;
    const auto [entry, is_new] = tinted.try_emplace({model.parts[part].material, tint}, model.materials.size());
    if (is_new) {
      Material& material = model.materials.emplace_back(material_of(model, model.parts[part]));
      material.origin = no_index;
      std::ranges::transform(material.colour, tint, material.colour.begin(), std::multiplies{});
    }
    model.parts[part].material = entry->second;
  }
  if (has_dropped) {
    draft.say(tinted.empty() ? "removed vertex colours that were all white"
                             : "moved plain vertex colours into materials");
  }
  return is_clean;
}

void merge_equal_materials(Draft& draft) {
  bool has_merged = false;
  for (const std::vector<uint32_t>& parts : drawn_objects(draft.model())) {
    if (count_materials(draft.model(), parts) < 2) continue;
    const std::vector<uint32_t> images = first_equal_images(draft.model());
    std::map<std::vector<double>, uint32_t> by_look;
    for (const uint32_t index : parts) {
      const Part part = draft.model().parts[index];
      const uint32_t first =
          by_look.try_emplace(look_of(material_of(draft.model(), part), images), part.material).first->second;
      if (first == part.material) continue;
      draft.edit().parts[index].material = first;
      has_merged = true;
    }
  }
  if (has_merged) draft.say("merged materials that look the same");
}

}  // namespace lodchain

#include "lodchain/fbx_to_glb/materials.hpp"

#include <numbers>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/extras.hpp"
#include "lodchain/fbx_to_glb/placement.hpp"
#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/formats/gltf/materials.hpp"

namespace lodchain::fbx_to_glb {

namespace {

float fraction(double number) {
  return number > 0 ? std::min(number, 1.0) : 0;
}

Json fractions(Vec3d colour) {
  return {fraction(colour.x), fraction(colour.y), fraction(colour.z)};
}

void add_glow(Glb& glb, Json& described, Vec3d glow) {
  const double peak = std::max({glow.x, glow.y, glow.z});
  if (!std::isfinite(peak) || peak <= 0) return;
  described["emissiveFactor"] = fractions(glow * (1 / std::max(peak, 1.0)));
  if (peak > 1) glb.extend(described, "KHR_materials_emissive_strength", {{"emissiveStrength", peak}});
}

// As KHR_texture_transform has it. Null if it changes nothing.
Json uv_transform_of(const Document& document, const Object& texture) {
  using std::numbers::pi;
  const Record &old_scale = texture["ModelUVScaling"], &old_shift = texture["ModelUVTranslation"];
  Vec3d scale = texture.vector(
      "Scaling", old_scale.values.empty() ? Vec3d{1, 1, 1} : Vec3d{old_scale.number(0), old_scale.number(1), 1});
  // Blender writes the inverses of its mapping's scale and angle, and the angle in radians.
  if (document.is_from_blender()) scale = {1 / scale.x, 1 / scale.y, 1};
  double angle = texture.vector("Rotation").z * (document.is_from_blender() ? -1 : pi / 180);
  const auto turned = [&](Vec3d v) {
    return Vec3d{v.x * std::cos(angle) - v.y * std::sin(angle), v.x * std::sin(angle) + v.y * std::cos(angle), 0};
  };
  // Where it puts the image's top left corner, which is glTF's origin.
  const Vec3d scale_pivot = texture.vector("TextureScalingPivot"), pivot = texture.vector("TextureRotationPivot");
  Vec3d corner = turned(product(Vec3d{0, 1, 0} - scale_pivot, scale) + scale_pivot - pivot) + pivot +
                 texture.vector("Translation", {old_shift.number(0), old_shift.number(1), 0});
  if (texture.number("UVSwap", 0) != 0) {
    std::swap(corner.x, corner.y);
    scale.y = -scale.y;
    angle = pi / 2 - angle;
  }
  const bool is_idle = scale.x == 1 && scale.y == 1 && angle == 0 && corner.x == 0 && corner.y == 1;
  if (is_idle || !std::isfinite(corner.x + corner.y)) return {};
  Json transform = {{"scale", {scale.x, scale.y}}, {"offset", {corner.x, 1 - corner.y}}};
  if (angle != 0) transform["rotation"] = angle;
  return transform;
}

}  // namespace

size_t Materials::of(const Object& material, const UvSets& uv_sets) {
  const auto [known, is_new] = by_source_.try_emplace({&material, uv_sets});
  if (is_new) known->second = index_in("materials", describe(material, uv_sets));
  return known->second;
}

size_t Materials::index_in(const char* list, Json item) {
  const auto [same, is_first] = by_content_.try_emplace({list, std::move(item)});
  if (is_first) same->second = glb_.add(list, same->first.second);
  return same->second;
}

Json Materials::use_of(size_t image, const Object& texture, const UvSets& uv_sets) {
  Json sampled = {{"source", image}}, sampler;
  if (texture.number("WrapModeU", 0) != 0) sampler["wrapS"] = gltf::clamp_code;
  if (texture.number("WrapModeV", 0) != 0) sampler["wrapT"] = gltf::clamp_code;
  if (!sampler.is_null()) sampled["sampler"] = index_in("samplers", std::move(sampler));
  Json use = {{"index", index_in("textures", std::move(sampled))}};
  const size_t set = std::ranges::find(uv_sets, texture.text("UVSet")) - uv_sets.begin();
  if (set > 0 && set < uv_sets.size()) use["texCoord"] = set;
  Json transform = uv_transform_of(document_, texture);
  if (!transform.is_null()) glb_.extend(use, "KHR_texture_transform", std::move(transform));
  return use;
}

Json Materials::describe(const Object& material, const UvSets& uv_sets) {
  const Shading shading = shading_of(document_, material);
  Json described;
  described["name"] = material.name;
  Json& surface = described["pbrMetallicRoughness"];
  surface["baseColorFactor"] = fractions(shading.colour);
  surface["baseColorFactor"].push_back(fraction(shading.opacity));
  surface["roughnessFactor"] = fraction(shading.roughness);
  surface["metallicFactor"] = fraction(shading.metalness);
  if (fraction(shading.opacity) < 1) described["alphaMode"] = "BLEND";
  if (shading.transmission > 0) {
    glb_.extend(described, "KHR_materials_transmission", {{"transmissionFactor", fraction(shading.transmission)}});
  }
  if (!uv_sets.empty()) add_maps(described, shading, uv_sets);
  add_glow(glb_, described, described.contains("emissiveTexture") ? shading.glow_tint : shading.glow);
  for (const auto& [map, input] : shading.other_maps) {
    glb_.note(fmt::format("the levels lack the map {} ({}), for which GLB has no place", file_of(*map),
                          input.substr(input.rfind('|') + 1)));
  }
  add_extras(described, document_, material);
  return described;
}

// In FBX a map takes a value's place; in glTF the two multiply.
void Materials::add_maps(Json& described, const Shading& shading, const UvSets& uv_sets) {
  const auto put = [&](Json& owner, const char* key, std::optional<size_t> index, const Object* texture) {
    if (index) owner[key] = use_of(*index, *texture, uv_sets);
    return index.has_value();
  };
  const auto decodable = [&](const Object* map) { return map && textures_.can_decode(*map) ? map : nullptr; };
  Json& surface = described["pbrMetallicRoughness"];
  const Object *colour = shading.colour_map, *mask = shading.opacity_map;
  if (put(surface, "baseColorTexture", textures_.colours(colour, mask), colour ? colour : mask)) {
    Json& factor = surface["baseColorFactor"];
    if (colour) factor = {1.0, 1.0, 1.0, factor[3]};
    if (mask) factor[3] = 1.0;
    if (mask) described["alphaMode"] = "BLEND";
  }
  put(described, "emissiveTexture", textures_.colours(shading.glow_map), shading.glow_map);
  put(described, "normalTexture", textures_.colours(shading.normal_map), shading.normal_map);
  if (shading.bump_map) put(described, "normalTexture", textures_.bumps(*shading.bump_map), shading.bump_map);
  if (described.contains("normalTexture") && shading.bump_strength != 1 && std::isfinite(shading.bump_strength)) {
    described["normalTexture"]["scale"] = shading.bump_strength;
  }
  put(described, "occlusionTexture", textures_.colours(shading.occlusion_map), shading.occlusion_map);
  const Object *rough = decodable(shading.roughness_map), *metal = decodable(shading.metalness_map);
  put(surface, "metallicRoughnessTexture", textures_.roughness_metalness(rough, shading.map_is_glossiness, metal),
      rough ? rough : metal);
  if (rough) surface["roughnessFactor"] = 1.0;
  if (metal) surface["metallicFactor"] = 1.0;
}

}  // namespace lodchain::fbx_to_glb

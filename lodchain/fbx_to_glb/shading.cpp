#include "lodchain/fbx_to_glb/shading.hpp"

#include <set>

#include "lodchain/fbx_to_glb/textures.hpp"
#include "lodchain/text.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// No two shaders share a name, so each list has every shader's, and the first that a material has counts.
using Names = std::initializer_list<std::string_view>;

// The textures that name files, of one that may be made of layers or, like 3ds Max's Normal Bump, wrap another.
void add_files(const Object& texture, std::string_view input, std::set<const Object*>& seen,
               std::vector<Connection>& maps, int depth = 0) {
  if ((!texture.is("Texture") && !texture.is("LayeredTexture")) || depth > 8 || !seen.insert(&texture).second) return;
  if (!file_of(texture).empty()) return maps.push_back({&texture, input});
  for (const Connection& inner : texture.sources) add_files(*inner.object, input, seen, maps, depth + 1);
}

bool is_in_use(const Object& material, std::string_view input) {
  constexpr std::string_view stingray = "Maya|TEX_";
  if (!input.starts_with(stingray)) return material.number(std::string(input) + "_on", 1) != 0;
  // Stingray's other textures are the viewport's lighting.
  return input.ends_with("_map") && material.number("Maya|use_" + std::string(input.substr(stingray.size())), 1) != 0;
}

class Inputs {
 public:
  explicit Inputs(const Object& material) : material_(material) {
    for (const auto& [texture, input] : material.sources) {
      std::set<const Object*> seen;
      if (is_in_use(material, input)) add_files(*texture, input, seen, maps_);
    }
  }

  // Empty if it has none of them.
  std::string_view first_of(Names names) const {
    const auto* found = std::ranges::find_if(names, [&](auto name) { return material_.property(name) != nullptr; });
    return found == names.end() ? std::string_view() : *found;
  }
  double number(Names names, double fallback) const { return material_.number(first_of(names), fallback); }

  const Object* peek(std::string_view name) const {
    const auto found = std::ranges::find(maps_, name, &Connection::property);
    return found == maps_.end() ? nullptr : found->object;
  }

  const Object* take(Names names) {
    for (const std::string_view name : names) {
      const Object* map = peek(name);
      if (!map) continue;
      taken_.insert(file_of(*map));
      return map;
    }
    return nullptr;
  }

  std::vector<Connection> maps_not_taken() const {
    std::vector<Connection> maps = maps_;
    std::erase_if(maps, [&](const Connection& map) { return taken_.contains(file_of(*map.object)); });
    return maps;
  }

 private:
  const Object& material_;
  std::vector<Connection> maps_;
  std::set<std::string_view> taken_;
};

void read_glow(Shading& shading, const Object& material, Inputs& inputs, bool is_blenders) {
  const std::string_view own = inputs.first_of({"Maya|emissive", "Maya|emissionColor", "3dsMax|Parameters|emit_color",
                                                "3dsMax|main|emit_color", "3dsMax|main|emissionColor"});
  constexpr double white_nits = 1000;
  const Vec3d colour = material.vector(own.empty() ? "EmissiveColor" : own), white{1, 1, 1};
  const double strength =
      own.empty() ? material.number("EmissiveFactor", 1)
                  : inputs.number({"Maya|emissive_intensity", "Maya|emission", "3dsMax|Parameters|emission"},
                                  material.number("Maya|emissionLuminance", white_nits) / white_nits);
  shading.glow = colour * strength;
  shading.glow_tint = white * strength;
  shading.glow_map =
      inputs.take({"EmissiveColor", "Maya|TEX_emissive_map", "Maya|emissionColor", "3dsMax|Parameters|emit_color_map",
                   "3dsMax|main|emit_color_map", "3dsMax|main|emissionMap"});
  for (const char* input : {"EmissiveFactor", "Maya|emission", "3dsMax|Parameters|emission_map"}) {
    if (!inputs.peek(input)) continue;
    // A map of the strength leaves the colour, which some exporters do not set.
    shading.glow_tint = shading.glow_map || (colour == Vec3d{} && !is_blenders) ? white : colour;
    if (!shading.glow_map) shading.glow_map = inputs.take({input});
    break;
  }
  if (shading.glow_tint == Vec3d{}) shading.glow_map = nullptr;
}

void read_opacity(Shading& shading, const Object& material, const Inputs& inputs) {
  const auto mean = [](Vec3d colour) { return (colour.x + colour.y + colour.z) / 3; };
  shading.transmission = inputs.number({"Maya|transmission", "Maya|transmissionWeight",
                                        "3dsMax|Parameters|transparency", "3dsMax|Parameters|transmission_weight"},
                                       0);
  const std::string_view own = inputs.first_of({"Maya|opacity", "Maya|geometryOpacity"});
  const double clear = mean(material.vector("TransparentColor")) * material.number("TransparencyFactor", 1);
  double classic = material.number("Opacity", own.empty() ? 1 - clear : 1);
  // Clear glass is still seen, by its reflections.
  if (shading.transmission > 0 && classic <= 0) classic = 1;
  shading.opacity = std::min(classic, mean(material.vector(own, Vec3d{1, 1, 1} * material.number(own, 1))));
}

// Since 2.80, Blender keeps its roughness map under the shininess and metalness under the reflection factor. Elsewhere
// the first is glossiness, and the second is often 1 on dull materials.
bool is_principled(const Document& document) {
  return document.is_from_blender() && !document.creator().contains("IO) - 2.7");
}

// Artists and converters who know Blender's way follow it in other programs too.
bool is_named(const Object* map, std::string_view word) {
  const std::string file = lower_case(map ? file_of(*map) : "");
  return file.find(word, file.find_last_of("/\\") + 1) != std::string::npos;
}

void read_roughness(Shading& shading, const Object& material, Inputs& inputs, bool is_blenders) {
  const std::string_view stated =
      inputs.first_of({"Maya|roughness", "Maya|specularRoughness", "3dsMax|Parameters|roughness",
                       "3dsMax|Parameters|specular_roughness", "3dsMax|main|roughness", "3dsMax|main|glossiness"});
  const bool is_inverted = material.number("3dsMax|Parameters|roughness_inv", 0) != 0 ||
                           material.number("3dsMax|main|useGlossiness", stated.ends_with("glossiness") ? 1 : 0) == 1;
  const double value = material.number(stated, 0);
  const double shininess = std::max(0.0, material.number("ShininessExponent", 20));
  shading.roughness = stated.empty() ? 1 - std::sqrt(shininess) / 10 : is_inverted ? 1 - value : value;
  shading.roughness_map =
      inputs.take({"Maya|TEX_roughness_map", "Maya|specularRoughness", "3dsMax|Parameters|roughness_map",
                   "3dsMax|Parameters|specular_roughness_map", "3dsMax|main|roughness_map", "3dsMax|main|roughnessMap",
                   "3dsMax|main|glossiness_map"});
  shading.map_is_glossiness = is_inverted;
  if (shading.roughness_map) return;
  shading.roughness_map = inputs.take({"ShininessExponent", "Shininess"});
  shading.map_is_glossiness = !is_blenders && !is_named(shading.roughness_map, "rough");
}

void read_metalness(Shading& shading, const Object& material, Inputs& inputs, bool is_blenders) {
  shading.metalness =
      inputs.number({"Maya|metallic", "Maya|metalness", "Maya|baseMetalness", "3dsMax|Parameters|metalness",
                     "3dsMax|Parameters|base_metalness", "3dsMax|main|metalness"},
                    is_blenders ? material.number("ReflectionFactor", 0) : 0);
  shading.metalness_map =
      inputs.take({"Maya|TEX_metallic_map", "Maya|metalness", "Maya|baseMetalness", "3dsMax|Parameters|metalness_map",
                   "3dsMax|Parameters|base_metalness_map", "3dsMax|main|metalness_map", "3dsMax|main|metalnessMap"});
  for (const char* input : {"ReflectionFactor", "ReflectionColor"}) {
    if (shading.metalness_map || !(is_blenders || is_named(inputs.peek(input), "metal"))) continue;
    shading.metalness_map = inputs.take({input});
  }
}

}  // namespace

Shading shading_of(const Document& document, const Object& material) {
  Inputs inputs(material);
  Shading shading{};
  // Not darkened by DiffuseFactor, which is 0.8 by default in several exporters. Blender leaves it out too.
  shading.colour = material.vector(inputs.first_of({"Maya|base_color", "Maya|baseColor", "3dsMax|Parameters|base_color",
                                                    "3dsMax|main|basecolor", "3dsMax|main|baseColor", "DiffuseColor"}),
                                   {0.8, 0.8, 0.8});
  read_glow(shading, material, inputs, is_principled(document));
  read_opacity(shading, material, inputs);
  shading.colour_map =
      inputs.take({"DiffuseColor", "Maya|DiffuseTexture", "Maya|TEX_color_map", "Maya|baseColor",
                   "3dsMax|Parameters|base_color_map", "3dsMax|main|base_color_map", "3dsMax|main|baseColorMap"});
  shading.opacity_map =
      inputs.take({"TransparentColor", "TransparencyFactor", "Maya|opacity", "Maya|geometryOpacity",
                   "3dsMax|Parameters|cutout_map", "3dsMax|main|opacity_map", "3dsMax|main|AlphaMap"});
  if (material.number("Maya|use_opacity_map", 0) != 0) shading.opacity_map = shading.colour_map;
  shading.occlusion_map = inputs.take({"Maya|TEX_ao_map", "3dsMax|main|ao_map", "3dsMax|main|ambientOcclusionMap"});
  shading.normal_map = inputs.take(
      {"NormalMap", "Maya|NormalTexture", "Maya|TEX_normal_map", "3dsMax|main|norm_map", "3dsMax|main|normalMap"});
  if (!shading.normal_map) shading.bump_map = inputs.take({"Maya|normalCamera", "3dsMax|Parameters|bump_map", "Bump"});
  shading.bump_strength =
      inputs.number({"3dsMax|Parameters|bump_map_amt", "3dsMax|main|bump_map_amt", "BumpFactor"}, 1);
  read_roughness(shading, material, inputs, is_principled(document));
  read_metalness(shading, material, inputs, is_principled(document));
  shading.other_maps = inputs.maps_not_taken();
  return shading;
}

}  // namespace lodchain::fbx_to_glb

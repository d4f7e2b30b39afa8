// The part of MaterialWriter that keeps a source's own materials, with all of their extensions.
#include "lodchain/formats/gltf/material_writer.hpp"
#include "lodchain/formats/gltf/materials.hpp"
#include "lodchain/formats/gltf/references.hpp"

namespace lodchain::gltf {

namespace {

constexpr const char* transform_extension = "KHR_texture_transform";

// Calls `keeps` with each member such as `normalTexture`, at any depth, and erases those that it refuses.
void filter_maps(Json& owner, const std::function<bool(std::string_view key, Json& use)>& keeps) {
  if (!owner.is_object()) return;
  for (auto item = owner.begin(); item != owner.end();) {
    const bool is_map = item.key().ends_with("Texture") && item->contains("index");
    if (!is_map && item.key() != "extras") filter_maps(*item, keeps);
    item = is_map && !keeps(item.key(), *item) ? owner.erase(item) : std::next(item);
  }
}

// Null for a map that a Material does not hold.
const Texture* held_map(const Material& material, std::string_view key, bool is_glossy) {
  const Lighting& lighting = material.lighting;
  if (key == (is_glossy ? "diffuseTexture" : "baseColorTexture")) return &material.texture;
  if (key == "metallicRoughnessTexture" && !is_glossy) return &lighting.roughness_map.texture;
  return key == "normalTexture"      ? &lighting.normal_map
         : key == "emissiveTexture"  ? &lighting.emission_map
         : key == "occlusionTexture" ? &lighting.occlusion_map
                                     : nullptr;
}

// From the new UVs to the old, as the first map tells.
Transform uv_shift(const Material& before, const Material& after) {
  const bool has_colours = before.texture.image != no_index;
  const Transform& old = (has_colours ? before.texture : before.lighting.normal_map).uv_map;
  const Transform& now = (has_colours ? after.texture : after.lighting.normal_map).uv_map;
  return old == now || !std::isnormal(old.determinant()) ? Transform{} : old.inverse() * now;
}

// Without its map, it would glow all over.
void drop_unmapped_emission(const Json& original, Json& described) {
  if (original.contains("emissiveTexture") && !described.contains("emissiveTexture")) described.erase("emissiveFactor");
}

}  // namespace

size_t MaterialWriter::add_bare(const Json& reference) {
  const Json& original = original_.document->item("materials", reference);
  Json described = original;
  filter_maps(described, [](std::string_view, Json&) { return false; });
  drop_unmapped_emission(original, described);
  return add_once("materials", std::move(described));
}

Json MaterialWriter::copy_of(const Material& material, bool has_uvs) {
  const Document& source = *original_.document;
  const Material& before = original_.model->materials[material.origin];
  const Json& original = list(source.json, "materials")[material.origin];
  const bool is_glossy = !extension(original, glossy_extension).is_null();
  Json described = original;
  filter_maps(described, [&](std::string_view key, Json& use) {
    if (!has_uvs || uv_set_of(use) != main_uv_set(original)) return false;
    const Texture old = read_texture(source, use);
    Texture texture = old;
    if (const Texture* held = held_map(material, key, is_glossy)) {
      texture = *held;
    } else if (old.image != no_index) {
      const auto image = std::ranges::find(model_.images, old.image, &Image::origin);
      texture.image = image == model_.images.end() ? no_index : image - model_.images.begin();
      texture.uv_map = old.uv_map * uv_shift(before, material);
    }
    const std::optional<size_t> image = plain_image(texture.image);
    if (!image) return false;
    const Json& sampler = member(source.item("textures", use["index"]), "sampler");
    use["index"] = add_texture(texture, *image, sampler.is_null() ? Json::object() : source.item("samplers", sampler));
    use.erase("texCoord");
    if (Json* transform = find_extension(use, transform_extension)) transform->erase("texCoord");
    if (texture.uv_map != old.uv_map) {
      drop_extension(use, transform_extension);
      add_uv_map(texture.uv_map, use);
    }
    return true;
  });
  drop_unmapped_emission(original, described);
  if (material.name != before.name) described["name"] = material.name;
  if (material.double_sided != before.double_sided) described["doubleSided"] = material.double_sided;
  if (material.colour != before.colour) {
    (is_glossy ? described["extensions"][glossy_extension]["diffuseFactor"]
               : described["pbrMetallicRoughness"]["baseColorFactor"]) = colour_factor(material.colour);
  }
  return described;
}

}  // namespace lodchain::gltf

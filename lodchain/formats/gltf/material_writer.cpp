#include "lodchain/formats/gltf/material_writer.hpp"

#include <fmt/core.h>

#include "lodchain/formats/gltf/materials.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/pack.hpp"

namespace lodchain::gltf {

namespace {

using Content = MapUse::Content;

enum Purpose : size_t { as_stored, with_opacity, as_normals, as_roughness_and_metalness };

size_t wrap_code(Texture::Wrap wrap) {
  return wrap == Texture::Wrap::clamp ? clamp_code : wrap == Texture::Wrap::mirror ? mirror_code : repeat_code;
}

}  // namespace

size_t MaterialWriter::add(uint32_t index, bool has_uvs) {
  const auto [known, is_new] = materials_.try_emplace({index, has_uvs});
  if (!is_new) return known->second;
  const Material& material = model_.materials[index];
  const bool is_copy =
      original_.document != nullptr && material.origin != no_index &&
      (material.texture.image == no_index || original_.model->materials[material.origin].texture.image != no_index);
  Json described = is_copy ? copy_of(material, has_uvs) : describe(material, has_uvs);
  // A material without maps serves meshes with and without UVs.
  const auto twin = materials_.find({index, !has_uvs});
  if (twin != materials_.end() && document_["materials"][twin->second] == described) {
    return known->second = twin->second;
  }
  return known->second = append(document_, "materials", std::move(described));
}

Json MaterialWriter::colour_factor(Vec4 colour) {
  for (float& value : colour) value = std::clamp(value, 0.0F, 1.0F);
  return colour;
}

Json MaterialWriter::describe(const Material& material, bool has_uvs) {
  const Lighting& lighting = material.lighting;
  Json described = named(material.name);
  Json& surface = described["pbrMetallicRoughness"] = {{"metallicFactor", lighting.metalness}};
  if (lighting.roughness != 1) surface["roughnessFactor"] = lighting.roughness;
  surface["baseColorFactor"] = colour_factor(material.colour);
  if (material.alpha == Material::Alpha::blended) described["alphaMode"] = "BLEND";
  if (material.alpha == Material::Alpha::cut_out) {
    described.update({{"alphaMode", "MASK"}, {"alphaCutoff", material.alpha_cutoff}});
  }
  if (material.double_sided) described["doubleSided"] = true;
  if (has_uvs) add_maps(material, described);
  if (has_uvs || lighting.emission_map.image == no_index) add_emission(lighting.emission, described);
  if (lighting.is_unlit) add_extension(described, "KHR_materials_unlit");
  if (lighting.transmission > 0 && !lighting.is_unlit) {
    add_extension(described, "KHR_materials_transmission")["transmissionFactor"] = lighting.transmission;
  }
  return described;
}

void MaterialWriter::add_maps(const Material& material, Json& described) {
  const auto use = [&](Json& owner, const char* key, const Texture& texture, std::optional<size_t> image) {
    if (image) owner[key] = texture_use(texture, *image);
  };
  const uint32_t colours = material.texture.image, mask = material.mask.image;
  const auto masked = [&] { return embeddable(source_image(colours), &source_image(mask)); };
  std::optional<size_t> base =
      mask == no_index ? std::nullopt : image_for({with_opacity, colours, mask}, {Content::colours, true}, masked);
  if (!base) base = plain_image(colours);
  Json& surface = described["pbrMetallicRoughness"];
  use(surface, "baseColorTexture", colours == no_index ? material.mask : material.texture, base);
  add_roughness_and_metalness(material, surface);

  const Lighting& lighting = material.lighting;
  use(described, "emissiveTexture", lighting.emission_map, plain_image(lighting.emission_map.image));
  use(described, "occlusionTexture", lighting.occlusion_map, plain_image(lighting.occlusion_map.image));
  if (described.contains("occlusionTexture") && lighting.occlusion_strength != 1) {
    described["occlusionTexture"]["strength"] = lighting.occlusion_strength;
  }
  const uint32_t bumps = lighting.normal_map.image;
  const auto from_heights = [&]() -> std::optional<Image> {
    std::optional<std::string> png = normals_from_heights(source_image(bumps).bytes);
    return png ? std::optional(Image{source_image(bumps).name, std::move(*png)}) : std::nullopt;
  };
  const auto normals =
      lighting.may_be_heights ? image_for({as_normals, bumps}, {Content::normals}, from_heights) : std::nullopt;
  use(described, "normalTexture", lighting.normal_map, normals ? normals : plain_image(bumps));
  if (described.contains("normalTexture") && lighting.normal_scale != 1) {
    described["normalTexture"]["scale"] = lighting.normal_scale;
  }
}

void MaterialWriter::add_roughness_and_metalness(const Material& material, Json& surface) {
  const Lighting& lighting = material.lighting;
  const auto readable = [&](ScalarTexture map) {
    const Image& image = source_image(map.texture.image);
    if (decodable_size(image.bytes)) return map;
    note_lack(image);
    return ScalarTexture{};
  };
  const ScalarTexture rough = readable(lighting.roughness_map), metal = readable(lighting.metalness_map);
  const bool has_rough = rough.texture.image != no_index, has_metal = metal.texture.image != no_index;
  const Texture& first = has_rough ? rough.texture : metal.texture;
  const auto pack = [&]() -> std::optional<Image> {
    auto png =
        pack_roughness_metalness({source_image(rough.texture.image).bytes, rough.channel, lighting.is_glossiness},
                                 {source_image(metal.texture.image).bytes, metal.channel});
    if (png) return Image{source_image(first.image).name, std::move(*png)};
    note_lack(source_image(first.image));
    return std::nullopt;
  };
  // The channel of a missing metalness map counts for nothing where its number is 0.
  const bool is_packed = has_rough && rough.channel.value_or(1) == 1 && !lighting.is_glossiness &&
                         (has_metal ? metal.texture.image == rough.texture.image && metal.channel.value_or(2) == 2
                                    : lighting.metalness == 0);
  const ImageKey key{
      as_roughness_and_metalness,       rough.texture.image,   metal.texture.image, rough.channel.value_or(no_index),
      metal.channel.value_or(no_index), lighting.is_glossiness};
  const auto image = is_packed ? plain_image(first.image) : image_for(key, {Content::numbers}, pack);
  if (!image) return;
  surface["metallicRoughnessTexture"] = texture_use(first, *image);
  if (has_rough && has_metal && rough.texture.uv_map != metal.texture.uv_map) {
    reading_.notes.push_back(
        fmt::format("GLB levels tile the metalness map of `{}` as its roughness map", material.name));
  }
}

void MaterialWriter::add_emission(Vec3 emission, Json& described) {
  if (emission == Vec3{}) return;
  const float strength = std::max({emission.x, emission.y, emission.z, 1.0F});
  described["emissiveFactor"] = {emission.x / strength, emission.y / strength, emission.z / strength};
  if (strength != 1) add_extension(described, "KHR_materials_emissive_strength")["emissiveStrength"] = strength;
}

Json& MaterialWriter::add_extension(Json& owner, const char* name) {
  declare(document_, "extensionsUsed", name);
  return owner["extensions"][name] = Json::object();
}

size_t MaterialWriter::add_once(const char* list_name, Json item) {
  const auto [known, is_new] = added_.try_emplace(list_name + text_of(item));
  if (is_new) known->second = append(document_, list_name, std::move(item));
  return known->second;
}

size_t MaterialWriter::add_texture(const Texture& texture, size_t image, Json sampler) {
  if (texture.is_pixelated) sampler["magFilter"] = nearest_code;
  sampler.update({{"wrapS", wrap_code(texture.wrap_u)}, {"wrapT", wrap_code(texture.wrap_v)}});
  return add_once("textures", {{"source", image}, {"sampler", add_once("samplers", std::move(sampler))}});
}

Json MaterialWriter::texture_use(const Texture& texture, size_t image) {
  Json use{{"index", add_texture(texture, image, Json::object())}};
  add_uv_map(texture.uv_map, use);
  return use;
}

void MaterialWriter::add_uv_map(const Transform& uv_map, Json& use) {
  if (uv_map == Transform{}) return;
  const Transform flip = model_.v_runs_down ? Transform{} : Transform{.y = {0, -1, 0}, .offset = {0, 1, 0}};
  const Transform map = flip * uv_map * flip;
  const double angle = std::atan2(-map.x.y, map.x.x);
  add_extension(use, "KHR_texture_transform") = {
      {"offset", {map.offset.x, map.offset.y}},
      {"rotation", angle},
      {"scale", {length(map.x), map.y.x * std::sin(angle) + map.y.y * std::cos(angle)}}};
}

std::optional<size_t> MaterialWriter::image_for(const ImageKey& key, MapUse use,
                                                const std::function<std::optional<Image>()>& make) {
  const auto [known, is_new] = image_numbers_.try_emplace(key);
  if (!is_new) return known->second;
  if (std::optional<Image> image = make()) {
    Json described = named(std::filesystem::path(image->name).stem());
    described["mimeType"] = image_kind(image->bytes).media_type;
    known->second = append(document_, "images", std::move(described));
    uses_.push_back(use);
    images_.push_back(std::move(*image));
  }
  return known->second;
}

std::optional<size_t> MaterialWriter::plain_image(uint32_t index) {
  if (index == no_index) return std::nullopt;
  return image_for({as_stored, index}, model_uses_[index], [&] {
    std::optional<Image> image = embeddable(source_image(index));
    if (!image) note_lack(source_image(index));
    return image;
  });
}

const Image& MaterialWriter::source_image(uint32_t index) const {
  static const Image none;
  return index == no_index ? none : model_.images[index];
}

// The reader has named a missing one.
void MaterialWriter::note_lack(const Image& image) {
  if (image.bytes.empty()) return;
  reading_.lost_files.emplace(image.name, Loss::unknown_format);
}

}  // namespace lodchain::gltf

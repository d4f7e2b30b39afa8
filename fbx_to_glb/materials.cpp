#include "fbx_to_glb/materials.hpp"

#include <assimp/commonMetaData.h>
#include <fmt/core.h>

#include "fbx_to_glb/caller.hpp"
#include "lodchain/formats/gltf/images.hpp"
#include "lodchain/image/decode.hpp"

namespace fbx_to_glb {

namespace {

template <typename T>
T property(const aiMaterial& material, const char* key, unsigned type, unsigned index, T value) {
  material.Get(key, type, index, value);
  return value;
}

float fraction(float number) {
  return number > 0 ? std::min(number, 1.0F) : 0;
}

std::string file_of(const aiMaterial& material, aiTextureType type) {
  return property(material, AI_MATKEY_TEXTURE(type, 0), aiString()).C_Str();
}

bool has_colour_map(const aiMaterial& material) {
  return material.GetTextureCount(aiTextureType_DIFFUSE) + material.GetTextureCount(aiTextureType_BASE_COLOR) > 0;
}

// Since 2.80, Blender keeps metalness in the reflection factor, which elsewhere is often 1 on dull materials.
bool reflection_is_metalness(const aiScene& scene) {
  aiString text;
  scene.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, text);
  const std::string_view generator = text.C_Str();
  return generator.starts_with("Blender") && !generator.contains("IO) - 2.7");
}

void note_maps_left_out(const aiMaterial& material) {
  for (const aiTextureType type : {aiTextureType_SPECULAR, aiTextureType_SHININESS, aiTextureType_METALNESS,
                                   aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_REFLECTION}) {
    const std::string file = file_of(material, type);
    if (file.empty() || file == file_of(material, aiTextureType_DIFFUSE)) continue;
    tell(Kind::note, fmt::format("the levels lack the {} map {}, which GLB cannot hold as an image of its own",
                                 aiTextureTypeToString(type), file));
  }
}

// The caller has already named a missing one.
void note_unreadable(const lodchain::Image& image) {
  if (image.bytes.empty()) return;
  tell(Kind::note, "the texture " + image.name + " cannot be read, so the levels lack it; save it as PNG or JPEG");
}

}  // namespace

std::optional<size_t> Materials::of(const aiMesh& mesh) {
  const aiMaterial& material = *scene_.mMaterials[mesh.mMaterialIndex];
  if (material.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME)) return {};
  const auto [known, is_new] = by_source_.try_emplace({mesh.mMaterialIndex, mesh.GetNumUVChannels()});
  if (is_new) {
    const auto [same, is_first] = by_content_.try_emplace(describe(material, mesh.GetNumUVChannels()));
    if (is_first) same->second = glb_.add("materials", same->first);
    known->second = same->second;
  }
  return known->second;
}

Json Materials::describe(const aiMaterial& material, unsigned uv_sets) {
  Json result;
  result["name"] = material.GetName().C_Str();
  Json& surface = result["pbrMetallicRoughness"];
  aiColor3D colour = property(material, AI_MATKEY_COLOR_DIFFUSE, aiColor3D(0.8F));
  aiColor3D glow = property(material, AI_MATKEY_COLOR_EMISSIVE, aiColor3D(0));
  // In FBX a texture takes the colour's place; in glTF the two multiply.
  const std::string mask = file_of(material, aiTextureType_OPACITY);
  const Json colour_map =
      texture(material, {aiTextureType_DIFFUSE, aiTextureType_BASE_COLOR, aiTextureType_OPACITY}, uv_sets, mask);
  if (!colour_map.is_null()) {
    surface["baseColorTexture"] = colour_map;
    if (has_colour_map(material)) colour = aiColor3D(1);
    if (!mask.empty()) result["alphaMode"] = "BLEND";
  }
  const Json glow_map = texture(material, {aiTextureType_EMISSIVE, aiTextureType_EMISSION_COLOR}, uv_sets);
  if (!glow_map.is_null()) {
    result["emissiveTexture"] = glow_map;
    glow = aiColor3D(1);
  }
  const Json normal_map =
      texture(material, {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT}, uv_sets);
  if (!normal_map.is_null()) result["normalTexture"] = normal_map;
  note_maps_left_out(material);
  const float opacity = result.contains("alphaMode") ? 1 : fraction(property(material, AI_MATKEY_OPACITY, 1.0F));
  if (opacity < 1) result["alphaMode"] = "BLEND";
  if (!glow.IsBlack()) result["emissiveFactor"] = {fraction(glow.r), fraction(glow.g), fraction(glow.b)};
  surface["baseColorFactor"] = {fraction(colour.r), fraction(colour.g), fraction(colour.b), opacity};
  surface["roughnessFactor"] = fraction(1 - std::sqrt(property(material, AI_MATKEY_SHININESS, 20.0F)) / 10);
  surface["metallicFactor"] =
      reflection_is_metalness(scene_) ? fraction(property(material, AI_MATKEY_REFLECTIVITY, 0.0F)) : 0;
  return result;
}

Json Materials::texture(const aiMaterial& material, std::initializer_list<aiTextureType> types, unsigned uv_sets,
                        const std::string& mask) {
  const auto* type = std::ranges::find_if(types, [&](aiTextureType one) { return !file_of(material, one).empty(); });
  if (type == types.end() || uv_sets == 0) return {};
  const std::optional<size_t> source = image(*type == aiTextureType_OPACITY ? "" : file_of(material, *type), mask);
  if (!source) return {};
  const auto [entry, is_new] = textures_.try_emplace(*source);
  if (is_new) entry->second = glb_.add("textures", {{"source", *source}});
  Json use = {{"index", entry->second}};
  const unsigned set = property(material, AI_MATKEY_UVWSRC(*type, 0), 0);
  if (set > 0 && set < uv_sets) use["texCoord"] = set;
  const auto map = property(material, AI_MATKEY_UVTRANSFORM(*type, 0), aiUVTransform());
  if (map.mScaling != aiVector2D(1, 1) || map.mTranslation != aiVector2D(0, 0)) {
    glb_.document["extensionsUsed"] = {"KHR_texture_transform"};
    Json& transform = use["extensions"]["KHR_texture_transform"];
    transform["scale"] = {map.mScaling.x, map.mScaling.y};
    transform["offset"] = {map.mTranslation.x, 1 - map.mScaling.y - map.mTranslation.y};
  }
  return use;
}

lodchain::Image Materials::read(const std::string& name) const {
  if (name.empty()) return {};
  if (const aiTexture* embedded = scene_.GetEmbeddedTexture(name.c_str())) {
    return {name, {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth}};
  }
  tell(Kind::side_file_wanted, name);
  return {name, receive_file()};
}

std::optional<size_t> Materials::image(const std::string& name, const std::string& mask_name) {
  const auto [entry, is_new] = images_.try_emplace({name, mask_name});
  if (!is_new) return entry->second;
  const lodchain::Image colours = read(name), mask = read(mask_name == name ? "" : mask_name);
  const bool has_mask = lodchain::decodable_size(mask.bytes).has_value();
  if (!has_mask) note_unreadable(mask);
  const auto joined = lodchain::gltf::embeddable(colours, has_mask ? &mask : nullptr);
  if (!joined) {
    note_unreadable(colours);
    return {};
  }
  const std::string& shown = colours.bytes.empty() ? mask_name : name;
  // The glTF reader tells an image's type from its bytes.
  Json image;
  image["name"] = shown.substr(shown.find_last_of("/\\") + 1);
  image["bufferView"] = glb_.add_view(joined->bytes);
  return entry->second = glb_.add("images", std::move(image));
}

}  // namespace fbx_to_glb

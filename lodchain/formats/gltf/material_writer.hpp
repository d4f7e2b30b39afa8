#pragma once

#include <map>

#include "lodchain/formats/gltf/images.hpp"

namespace lodchain::gltf {

// The glTF file that a model was remade from, if any.
struct Original {
  const Document* document = nullptr;
  const Model* model = nullptr;
};

// Adds the materials of a model to a document that has none, as its meshes come to need them.
class MaterialWriter {
 public:
  MaterialWriter(const Model& model, Reading& reading, Json& document, Original original = {})
      : model_(model), reading_(reading), document_(document), original_(original), model_uses_(map_uses(model)) {}

  // Its index in the document. glTF allows no texture on triangles without UVs.
  size_t add(uint32_t index, bool has_uvs);
  // The same for one of the original's, without its maps.
  size_t add_bare(const Json& reference);
  // After the last material. Without `embeds`, images that have files are named.
  Embedded place_images(bool embeds) { return gltf::place_images(document_, images_, uses_, embeds); }

 private:
  using ImageKey = std::array<size_t, 6>;  // Its purpose, and all that it is made of.

  static Json colour_factor(Vec4 colour);
  Json copy_of(const Material& material, bool has_uvs);
  Json describe(const Material& material, bool has_uvs);
  void add_maps(const Material& material, Json& described);
  void add_roughness_and_metalness(const Material& material, Json& surface);
  void add_emission(Vec3 emission, Json& described);
  Json& add_extension(Json& owner, const char* name);
  size_t add_once(const char* list_name, Json item);
  size_t add_texture(const Texture& texture, size_t image, Json sampler);
  void add_uv_map(const Transform& uv_map, Json& use);
  Json texture_use(const Texture& texture, size_t image);
  // Nothing where `make` gives nothing. It is called once for each key.
  std::optional<size_t> image_for(const ImageKey& key, MapUse use, const std::function<std::optional<Image>()>& make);
  std::optional<size_t> plain_image(uint32_t index);
  const Image& source_image(uint32_t index) const;
  void note_lack(const Image& image);

  const Model& model_;
  Reading& reading_;
  Json& document_;
  Original original_;
  std::vector<MapUse> model_uses_;
  std::vector<Image> images_;  // These two are in the order of the document's.
  std::vector<MapUse> uses_;
  std::map<std::pair<uint32_t, bool>, size_t> materials_;
  std::map<ImageKey, std::optional<size_t>> image_numbers_;
  std::map<std::string, size_t> added_;  // By list and text.
};

}  // namespace lodchain::gltf

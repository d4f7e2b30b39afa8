// The images that materials name, as glTF's images.
#pragma once

#include <map>
#include <optional>

#include "lodchain/fbx_to_glb/document.hpp"
#include "lodchain/fbx_to_glb/glb.hpp"
#include "lodchain/model.hpp"

namespace lodchain::fbx_to_glb {

// As the file spells it. Empty for a texture that is made of others, or is procedural.
std::string_view file_of(const Object& texture);

// Writes each image once. Each function returns the index of a glTF image, or nothing if none can be read.
class Textures {
 public:
  Textures(Glb& glb, const Document& document, const OpenTexture& open_texture);

  // Whether its pixels can be had. The log names an image that is missing or damaged.
  bool can_decode(const Object& texture);

  // glTF has no opacity map, so `mask` becomes the image's alpha. Either may be null.
  std::optional<size_t> colours(const Object* texture, const Object* mask = nullptr);
  // Either may be null.
  std::optional<size_t> roughness_metalness(const Object* roughness, bool is_glossiness, const Object* metalness);
  // From a normal map or a height map.
  std::optional<size_t> bumps(const Object& texture);

 private:
  enum class Recipe { colours, roughness_metalness, glossiness_metalness, bumps };

  const Image& read(const Object* texture);
  // `make` gives the bytes of an image that glTF can hold, or nothing.
  template <typename Make>
  std::optional<size_t> once(Recipe recipe, const Image& first, const Image& second, Make make);

  Glb& glb_;
  const Document& document_;
  const OpenTexture& open_texture_;
  std::map<std::string_view, const Record*> embedded_;  // By file name.
  std::map<std::pair<std::string_view, const Record*>, Image> images_;
  std::map<const Image*, bool> decodable_;
  std::map<std::tuple<Recipe, const Image*, const Image*>, std::optional<size_t>> written_;
};

}  // namespace lodchain::fbx_to_glb

#include "lodchain/fbx_to_glb/textures.hpp"

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/formats/gltf/images.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/pack.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// Null if it embeds no file.
const Record* content_of(const Object& video) {
  const Record& content = video["Content"];
  return content.text().empty() ? nullptr : &content;
}

// The caller has already named a missing one.
void note_unreadable(Glb& glb, const Image& image) {
  if (!image.bytes.empty()) glb.conversion.unreadable_textures.push_back(image.name);
}

std::optional<std::string> embeddable_bytes(Glb& glb, const Image& image, const Image* mask = nullptr) {
  std::optional<Image> result = gltf::embeddable(image, mask);
  if (result) return std::move(result->bytes);
  note_unreadable(glb, image);
  return {};
}

}  // namespace

std::string_view file_of(const Object& texture) {
  for (const char* key : {"RelativeFilename", "FileName", "Filename"}) {
    if (const std::string_view file = texture[key].text(); !file.empty()) return file;
  }
  return {};
}

// Of several videos that show one file, only one holds its bytes.
Textures::Textures(Glb& glb, const Document& document, const OpenTexture& open_texture)
    : glb_(glb), document_(document), open_texture_(open_texture) {
  for (const Object* video : document.all("Video")) {
    if (const Record* content = content_of(*video)) embedded_.emplace(file_of(*video), content);
  }
}

const Image& Textures::read(const Object* texture) {
  static const Image absent;
  if (!texture) return absent;
  const std::string_view file = file_of(*texture);
  const Record* content = embedded_.contains(file) ? embedded_[file] : nullptr;
  for (const Object* video : texture->children("Video")) {
    if (content_of(*video)) content = content_of(*video);
    if (!content && embedded_.contains(file_of(*video))) content = embedded_[file_of(*video)];
  }
  const auto [entry, is_new] = images_.try_emplace({file, content}, document_.unescaped(file));
  Image& image = entry->second;
  if (!is_new) return image;

  image.bytes = content ? document_.content(*content) : open_texture_(image.name);
  return image;
}

bool Textures::can_decode(const Object& texture) {
  const Image& image = read(&texture);
  const auto [entry, is_new] = decodable_.try_emplace(&image);
  if (is_new) entry->second = decode_image(image.bytes, {64}).has_value();
  if (!entry->second) note_unreadable(glb_, image);
  return entry->second;
}

template <typename Make>
std::optional<size_t> Textures::once(Recipe recipe, const Image& first, const Image& second, Make make) {
  const auto [entry, is_new] = written_.try_emplace({recipe, &first, &second});
  const std::optional<std::string> bytes = is_new ? make() : std::nullopt;
  if (!bytes) return entry->second;
  const std::string& file = (first.bytes.empty() ? second : first).name;
  // The glTF reader tells an image's type from its bytes.
  Json image;
  image["name"] = file.substr(file.find_last_of("/\\") + 1);
  image["bufferView"] = glb_.add_view(*bytes);
  return entry->second = glb_.add("images", std::move(image));
}

std::optional<size_t> Textures::colours(const Object* texture, const Object* mask) {
  const Image& image = read(texture);
  // An image that is its own mask has its alpha already.
  const bool has_mask = mask && &read(mask) != &image && can_decode(*mask);
  const Image& cover = read(has_mask ? mask : nullptr);
  return once(Recipe::colours, image, cover,
              [&] { return embeddable_bytes(glb_, image, has_mask ? &cover : nullptr); });
}

std::optional<size_t> Textures::roughness_metalness(const Object* roughness, bool is_glossiness,
                                                    const Object* metalness) {
  const Image &rough = read(roughness), &metal = read(metalness);
  // One image for both is packed already.
  if (&rough == &metal && !is_glossiness) return colours(roughness);
  return once(is_glossiness ? Recipe::glossiness_metalness : Recipe::roughness_metalness, rough, metal, [&] {
    return pack_roughness_metalness({.bytes = rough.bytes, .is_inverted = is_glossiness}, {metal.bytes});
  });
}

std::optional<size_t> Textures::bumps(const Object& texture) {
  const Image& image = read(&texture);
  const auto made = once(Recipe::bumps, image, image, [&] { return normals_from_heights(image.bytes); });
  return made ? made : colours(&texture);
}

}  // namespace lodchain::fbx_to_glb

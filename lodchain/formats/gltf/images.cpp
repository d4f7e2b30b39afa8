#include "lodchain/formats/gltf/images.hpp"

#include <fmt/core.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/image/pack.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/text.hpp"

namespace lodchain::gltf {

namespace {

// Kinds of image that a texture may only name through an extension.
constexpr std::array<std::pair<std::string_view, const char*>, 2> image_extensions{
    {{"image/webp", "EXT_texture_webp"}, {"image/ktx2", "KHR_texture_basisu"}}};

Image read_image(Document& document, const Json& described, size_t index, Reading& reading) {
  Image image{text_at(described, "name")};
  if (image.name.empty()) image.name = fmt::format("image {}", index);
  const std::string uri = text_at(described, "uri");
  if (described.contains("bufferView")) {
    const std::string_view bytes = document.view(described["bufferView"]);
    document.claim(bytes.size());
    image.bytes = bytes;
  } else if (std::optional<std::string> data = data_of(uri)) {
    image.bytes = std::move(*data);
  } else if (std::optional<SideFile> file = uri.empty() ? std::nullopt : reading.open(percent_decoded(uri))) {
    image = {file->file, std::move(file->bytes), file->file};
  } else {
    if (!uri.empty()) image.name = image.file = percent_decoded(uri);
    reading.lost_files.emplace(image.name, Loss::missing);
  }
  return image;
}

void name_images_by_extension(Json& document) {
  if (list(document, "textures").empty()) return;
  const Json& images = list(document, "images");
  for (Json& texture : document["textures"]) {
    const size_t source = whole_at(texture, "source", images.size());
    for (const auto& [type, name] : image_extensions) {
      if (source >= images.size() || text_at(images[source], "mimeType") != type) continue;
      texture.erase("source");
      if (extension(texture, name).is_null()) texture["extensions"][name]["source"] = source;
      declare(document, "extensionsUsed", name);
      declare(document, "extensionsRequired", name);
    }
  }
}

}  // namespace

std::vector<Image> read_images(Document& document, Reading& reading) {
  std::vector<Image> images;
  for (const Json& image : list(document.json, "images")) {
    images.push_back(read_image(document, image, images.size(), reading));
  }
  return images;
}

std::optional<Image> embeddable(const Image& colours, const Image* mask) {
  if (auto packed = mask ? pack_opacity(colours.bytes, mask->bytes) : std::nullopt) {
    return Image{colours.name, std::move(*packed), colours.file};
  }
  if (!image_kind(colours.bytes).media_type.empty()) return colours;
  const auto bitmap = decode_image(colours.bytes, full_size);
  if (!bitmap) return std::nullopt;
  return Image{colours.name, encode_map(*bitmap), colours.file};
}

Embedded place_images(Json& document, const std::vector<Image>& images, std::span<const MapUse> uses, bool embeds) {
  Embedded embedded;
  for (size_t i = 0; i < images.size(); ++i) {
    Json& described = document["images"][i];
    const bool is_foreign = embeds && image_kind(images[i].bytes).media_type.empty();
    const std::optional<Image> converted = is_foreign ? embeddable(images[i]) : std::nullopt;
    const Image& image = converted ? *converted : images[i];
    const std::string_view type = image_kind(image.bytes).media_type;
    if (!type.empty() && (embeds || image.file.empty())) {
      described.erase("uri");
      embedded.try_emplace(i, image.bytes, uses[i]);
      if (!described.contains("name") && !image.file.empty()) {
        described["name"] = std::filesystem::path(image.file).stem();
      }
    } else if (!image.file.empty() && !image.file.contains("://")) {
      std::string path = image.file;
      std::ranges::replace(path, '\\', '/');
      described["uri"] = percent_encoded(path);
    }
    if (!type.empty() && (embedded.contains(i) || described.contains("mimeType"))) described["mimeType"] = type;
  }
  name_images_by_extension(document);
  return embedded;
}

}  // namespace lodchain::gltf

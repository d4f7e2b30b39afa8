#include "lodchain/formats/gltf/materials.hpp"

#include <fmt/core.h>

namespace lodchain::gltf {

namespace {

// Kinds of image that a texture may only name through an extension.
constexpr std::array<std::pair<std::string_view, const char*>, 2> image_extensions{
    {{"image/webp", "EXT_texture_webp"}, {"image/ktx2", "KHR_texture_basisu"}}};

struct BaseColour {
  const Json& owner;
  const char *factor, *texture;
};

BaseColour base_colour_of(const Json& material) {
  const Json& glossy = extension(material, "KHR_materials_pbrSpecularGlossiness");
  if (!glossy.is_null()) return {glossy, "diffuseFactor", "diffuseTexture"};
  return {member(material, "pbrMetallicRoughness"), "baseColorFactor", "baseColorTexture"};
}

Texture::Wrap wrap_of(const Json& sampler, std::string_view key) {
  const size_t code = whole_at(sampler, key, repeat_code);
  return code == clamp_code    ? Texture::Wrap::clamp
         : code == mirror_code ? Texture::Wrap::mirror
                               : Texture::Wrap::repeat;
}

Transform uv_map_of(const Json& transform) {
  const std::vector<double> offset = numbers_at(transform, "offset", {0, 0}),
                            scale = numbers_at(transform, "scale", {1, 1});
  const double angle = number_at(transform, "rotation", 0), cosine = std::cos(angle), sine = std::sin(angle);
  return {Vec3d{cosine, -sine, 0} * scale[0], Vec3d{sine, cosine, 0} * scale[1], {0, 0, 1}, {offset[0], offset[1], 0}};
}

Texture read_texture(const Document& document, const Json& use) {
  if (use.is_null()) return {};
  const Json& described = document.item("textures", member(use, "index"));
  Texture texture{.uv_map = uv_map_of(extension(use, "KHR_texture_transform"))};
  const Json* source = &member(described, "source");
  for (const Json& other : member(described, "extensions")) {
    if (source->is_null()) source = &member(other, "source");
  }
  if (!source->is_null()) texture.image = document.index("images", *source);
  if (described.contains("sampler")) {
    const Json& sampler = document.item("samplers", described["sampler"]);
    texture.wrap_u = wrap_of(sampler, "wrapS");
    texture.wrap_v = wrap_of(sampler, "wrapT");
  }
  return texture;
}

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
    reading.notes.push_back(fmt::format("cannot find the texture {}", image.name));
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
  for (const Json& image : list(document.json, "images"))
    images.push_back(read_image(document, image, images.size(), reading));
  return images;
}

std::vector<Material> read_materials(const Document& document) {
  std::vector<Material> materials;
  for (const Json& described : list(document.json, "materials")) {
    Material& material = materials.emplace_back(text_at(described, "name"));
    const BaseColour base = base_colour_of(described);
    std::ranges::copy(numbers_at(base.owner, base.factor, {1, 1, 1, 1}), material.colour.begin());
    material.texture = read_texture(document, member(base.owner, base.texture));
    const std::string mode = text_at(described, "alphaMode");
    if (mode == "MASK") material.alpha = Material::Alpha::cut_out;
    if (mode == "BLEND") material.alpha = Material::Alpha::blended;
    material.alpha_cutoff = static_cast<float>(std::clamp(number_at(described, "alphaCutoff", 0.5), 0.0, 2.0));
    material.double_sided = member(described, "doubleSided") == true;
  }
  return materials;
}

std::string uv_name_of(const Json& material) {
  const BaseColour base = base_colour_of(material);
  const Json& use = member(base.owner, base.texture);
  return fmt::format("TEXCOORD_{}",
                     whole_at(extension(use, "KHR_texture_transform"), "texCoord", whole_at(use, "texCoord", 0)));
}

std::string_view media_type_of(std::string_view image) {
  if (image.starts_with("\x89PNG")) return "image/png";
  if (image.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (image.starts_with("\xABKTX 20")) return "image/ktx2";
  return image.size() > 12 && image.starts_with("RIFF") && image.substr(8, 4) == "WEBP" ? "image/webp" : "";
}

void place_images(Json& document, const std::vector<Image>& images, bool embeds, Packer& packer) {
  for (size_t i = 0; i < images.size(); ++i) {
    Json& described = document["images"][i];
    const Image& image = images[i];
    const std::string_view type = media_type_of(image.bytes);
    if (embeds && !type.empty() && !described.contains("bufferView")) {
      described.erase("uri");
      described["bufferView"] = packer.add_view(image.bytes);
      if (!described.contains("name") && !image.file.empty())
        described["name"] = std::filesystem::path(image.file).stem();
    } else if (!image.file.empty() && !image.file.contains("://")) {
      std::string path = image.file;
      std::ranges::replace(path, '\\', '/');
      described["uri"] = percent_encoded(path);
    }
    if (!type.empty() && (described.contains("bufferView") || described.contains("mimeType")))
      described["mimeType"] = type;
  }
  name_images_by_extension(document);
}

}  // namespace lodchain::gltf

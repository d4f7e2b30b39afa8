#include "lodchain/image/fit.hpp"

#include "lodchain/image/decode.hpp"
#include "lodchain/image/lossy.hpp"
#include "lodchain/image/png.hpp"

namespace lodchain {

namespace {

using Content = MapUse::Content;

constexpr size_t least_side = 256, least_bytes = 32 << 10;

size_t longest(ImageSize size) {
  return std::max(size.width, size.height);
}

bool is_opaque(const Bitmap& image) {
  return std::ranges::all_of(image.pixels, [](Rgba pixel) { return pixel[3] == 255; });
}

}  // namespace

std::vector<MapUse> map_uses(const Model& model) {
  std::vector<MapUse> uses(model.images.size(), {Content::numbers});
  const auto mark = [&](const Texture& texture, Content content) {
    if (texture.image != no_index) uses[texture.image].content = content;
  };
  for (const Material& material : model.materials) {
    mark(material.lighting.normal_map, material.lighting.may_be_heights ? Content::numbers : Content::normals);
    mark(material.lighting.emission_map, Content::colours);
    mark(material.texture, Content::colours);
    if (material.texture.image == no_index || material.alpha == Material::Alpha::opaque) continue;
    MapUse& use = uses[material.texture.image];
    use.is_clear = true;
    if (material.alpha == Material::Alpha::cut_out && material.colour[3] > 0) {
      use.alpha_cutoff = std::min(material.alpha_cutoff / material.colour[3], 1.0F);
    }
  }
  return uses;
}

std::optional<Image> fitted(const Image& image, size_t side, MapUse use, bool prefers_jpeg) {
  const std::string_view kind = image_kind(image.bytes).extension;
  const std::optional<ImageSize> stored = image_size(image.bytes);
  const bool is_fit = stored && longest(*stored) <= side && (kind == "png" || kind == "jpg");
  if (is_fit && (kind == "jpg" || !prefers_jpeg)) return image;

  std::shared_ptr<const Bitmap> pixels = image.pixels;
  if (!pixels) {
    auto decoded = decode_image(image.bytes, full_size);
    if (!decoded) return std::nullopt;
    pixels = std::make_shared<Bitmap>(std::move(*decoded));
  }
  if (const ImageSize size{pixels->width, pixels->height}; longest(size) > side) {
    pixels = std::make_shared<Bitmap>(resized(*pixels, size_within(size, side), use));
  }
  const bool is_jpeg = kind == "jpg" || (prefers_jpeg && is_opaque(*pixels));
  if (is_fit && !is_jpeg) return image;
  std::string bytes = is_jpeg ? encode_jpeg(*pixels, use.content) : encode_map(*pixels);
  return Image{.name = image.name,
               .bytes = std::move(bytes),
               .pixels = image.pixels ? std::move(pixels) : nullptr,
               .origin = image.origin};
}

Halvings::Halvings(std::string bytes, MapUse use) : bytes_(std::move(bytes)), use_(use) {
  const std::string_view kind = image_kind(bytes_).extension;
  const bool can_write = kind == "png" || kind == "jpg" || kind == "webp";
  if (can_write && bytes_.size() >= least_bytes) size_ = decodable_size(bytes_).value_or(ImageSize{});
}

void Halvings::halve() {
  const std::string_view kind = image_kind(bytes_).extension;
  const size_t side = std::max((longest(size_) + 1) / 2, least_side);
  size_ = size_within(size_, side);
  if (files_.empty()) {
    // JPEG's decoder halves for less than it costs not to.
    const bool is_halved_by_codec = kind == "jpg" && side > least_side;
    pixels_ = decode_image(bytes_, is_halved_by_codec ? Reduction{side} : full_size).value_or(Bitmap{});
  }
  if (pixels_.pixels.empty()) {
    size_ = {};
    return;
  }
  size_ = {std::min(size_.width, pixels_.width), std::min(size_.height, pixels_.height)};
  pixels_ = resized(pixels_, size_, use_);
  files_.push_back(kind == "jpg"   ? encode_jpeg(pixels_, use_.content)
                   : kind == "png" ? encode_map(pixels_)
                                   : encode_webp(pixels_));
}

std::string_view Halvings::for_level(size_t number) {
  if (number == 0) return bytes_;
  const std::scoped_lock lock(mutex_);
  while (files_.size() < number && longest(size_) > least_side) halve();
  std::string_view smallest = bytes_;
  for (size_t i = 0; i < std::min(number, files_.size()); ++i) {
    if (!files_[i].empty() && files_[i].size() < smallest.size()) smallest = files_[i];
  }
  return smallest;
}

}  // namespace lodchain

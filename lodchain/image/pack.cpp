#include "lodchain/image/pack.hpp"

#include <utility>

#include "lodchain/geometry.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"

namespace lodchain {

namespace {

constexpr size_t green = 1, blue = 2, alpha = 3;

// Empty if it is unreadable.
Bitmap pixels_of(std::string_view bytes) {
  return decode_image(bytes, full_size).value_or(Bitmap{});
}

Bitmap white(size_t width, size_t height) {
  return {width, height, std::vector(width * height, Rgba{255, 255, 255, 255})};
}

uint8_t brightness(Rgba pixel) {
  return (pixel[0] + pixel[1] + pixel[2]) / 3;
}

// Stretches `source` over `target`.
template <typename ValueOf>
void fill_channel(Bitmap& target, size_t channel, const Bitmap& source, ValueOf value_of) {
  if (source.pixels.empty()) return;
  for (size_t y = 0; y < target.height; ++y) {
    const Rgba* row = &source.pixels[y * source.height / target.height * source.width];
    for (size_t x = 0; x < target.width; ++x) {
      target.pixels[y * target.width + x][channel] = value_of(row[x * source.width / target.width]);
    }
  }
}

// In a normal map nearly every pixel is a unit vector that points out of the surface. Black and white fill the gaps
// between its UV islands.
bool holds_normals(const Bitmap& image) {
  size_t coloured = 0, normals = 0;
  for (const auto [r, g, b, a] : image.pixels) {
    constexpr int noise = 12;
    if (std::max({r, g, b}) - std::min({r, g, b}) <= noise) continue;
    ++coloured;
    const Vec3 normal = Vector3<int>{r, g, b}.as<float>() * (2.F / 255) - Vec3{1, 1, 1};
    normals += normal.z > 0 && length(normal) > 0.7F ? 1 : 0;
  }
  return 2 * normals > coloured && 50 * normals > image.pixels.size();
}

}  // namespace

std::optional<std::string> pack_opacity(std::string_view colours, std::string_view mask) {
  const Bitmap cover = pixels_of(mask);
  if (cover.pixels.empty()) return std::nullopt;
  Bitmap packed = pixels_of(colours);
  if (packed.pixels.empty()) packed = white(cover.width, cover.height);
  const bool has_alpha = std::ranges::any_of(cover.pixels, [](Rgba pixel) { return pixel[alpha] < 255; });
  fill_channel(packed, alpha, cover, [&](Rgba pixel) { return has_alpha ? pixel[alpha] : brightness(pixel); });
  return encode_map(packed);
}

std::optional<std::string> pack_roughness_metalness(const ScalarMap& roughness, const ScalarMap& metalness) {
  const Bitmap rough = pixels_of(roughness.bytes), metal = pixels_of(metalness.bytes);
  Bitmap packed = white(std::max(rough.width, metal.width), std::max(rough.height, metal.height));
  if (packed.pixels.empty()) return std::nullopt;
  const auto fill = [&](size_t channel, const ScalarMap& map, const Bitmap& image) {
    const size_t from = map.channel.value_or(channel);
    fill_channel(packed, channel, image, [&](Rgba pixel) { return map.is_inverted ? 255 - pixel[from] : pixel[from]; });
  };
  fill(green, roughness, rough);
  fill(blue, metalness, metal);
  return encode_map(packed);
}

std::optional<Bitmap> normals_from_heights(const Bitmap& heights) {
  if (heights.pixels.empty() || holds_normals(heights)) return std::nullopt;
  const size_t width = heights.width, height = heights.height;
  const auto at = [&](size_t x, size_t y) { return brightness(heights.pixels[y % height * width + x % width]); };
  const auto byte = [](float part) { return static_cast<uint8_t>(std::lround(127.5F + 127.5F * part)); };
  const float slope_per_step = static_cast<float>(width) / 100 / 255 / 2;
  Bitmap normals = white(width, height);
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      // Green points up the image, and rows run down it.
      const Vector3<int> fall{at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + height - 1), 0};
      const Vec3 normal = unit_or(fall.as<float>() * slope_per_step + Vec3{0, 0, 1}, {0, 0, 1});
      normals.pixels[y * width + x] = {byte(normal.x), byte(normal.y), byte(normal.z), 255};
    }
  }
  return normals;
}

std::optional<std::string> grey_map(const ScalarMap& map, float factor) {
  Bitmap image = pixels_of(map.bytes);
  if (image.pixels.empty()) return std::nullopt;
  bool is_same = true;
  for (Rgba& pixel : image.pixels) {
    const uint8_t stored = pixel[map.channel.value_or(green)];
    const auto value =
        static_cast<uint8_t>(std::lrint(static_cast<float>(map.is_inverted ? 255 - stored : stored) * factor));
    const Rgba grey{value, value, value, 255};
    is_same &= std::exchange(pixel, grey) == grey;
  }
  return is_same ? std::string(map.bytes) : encode_map(image);
}

std::optional<std::string> white_with_alpha(std::string_view colours) {
  Bitmap image = pixels_of(colours);
  if (std::ranges::all_of(image.pixels, [](Rgba pixel) { return pixel[alpha] == 255; })) return std::nullopt;
  for (Rgba& pixel : image.pixels) pixel = {255, 255, 255, pixel[alpha]};
  return encode_map(image);
}

std::optional<std::string> normals_from_heights(std::string_view bump_map) {
  const std::optional<Bitmap> normals = normals_from_heights(pixels_of(bump_map));
  return normals ? std::optional(encode_map(*normals)) : std::nullopt;
}

}  // namespace lodchain

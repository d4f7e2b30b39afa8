// Our PNG decoder, against stb_image.
#include <memory>

#include <libdeflate.h>
#include <stb/stb_image.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"
#include "tests/fuzz/targets.hpp"

namespace fuzz {
namespace {

using namespace lodchain;

constexpr size_t most_pixels = 1 << 16;

// Random changes seldom leave a zlib stream sound, so a file is also built around the input: a byte for the width and
// for alpha, then filtered rows. Neither decoder reads a chunk's CRC.
std::string png_around(std::string_view input) {
  const size_t width = 1 + static_cast<uint8_t>(input[0]) / 2, has_alpha = input[0] & 1;
  const size_t row = 1 + width * (3 + has_alpha), height = (input.size() - 1) / row;
  if (height == 0) return {};
  std::string file = encode_png({width, height, std::vector(width * height, Rgba{0, 0, 0, 255})});
  constexpr size_t colour_type = 25, data_size = 33, data_start = 41;
  file[colour_type] = has_alpha != 0 ? 6 : 2;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(0), libdeflate_free_compressor);
  std::string stream(libdeflate_zlib_compress_bound(deflater.get(), row * height), '\0');
  stream.resize(libdeflate_zlib_compress(deflater.get(), &input[1], row * height, stream.data(), stream.size()));
  for (size_t i = 0; i < 4; ++i) file[data_size + i] = static_cast<char>(stream.size() >> (24 - 8 * i));
  return file.replace(data_start, file.size() - data_start - 16, stream);
}

void compare_with_stb(const std::string& file, const Bitmap& ours) {
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> theirs(
      stbi_load_from_memory(reinterpret_cast<const uint8_t*>(file.data()), static_cast<int>(file.size()), &width,
                            &height, &channels, 4),
      stbi_image_free);
  require(theirs && ours.pixels.size() == static_cast<size_t>(width) * height &&
              std::equal(ours.pixels.begin(), ours.pixels.end(), reinterpret_cast<const Rgba*>(theirs.get())),
          "the pixels are those that stb_image gives");
}

bool png(std::string_view input) {
  if (input.empty()) return false;
  const bool is_file = input.starts_with("\x89PNG");
  const std::string file = is_file ? std::string(input) : png_around(input);
  const auto size = decodable_size(file);
  if (!size || size->width * size->height > most_pixels) return false;
  const auto small = decode_common_png(file, {64, static_cast<uint8_t>(input.size() % 2 * 128)});
  if (!small) return false;
  require(small->width <= 64 && small->height <= 64 && small->pixels.size() == small->width * small->height,
          "a reduced image fits");
  if (!is_file) compare_with_stb(file, decode_common_png(file, {most_pixels}).value());
  return true;
}

Inputs png_seeds() {
  using namespace std::string_literals;
  return {encode_png({130, 3, std::vector(390, Rgba{1, 2, 3, 4})}), "\2\0abcdef\1ghijkl\2mnopqr\3stuvwx\4yzabcd"s,
          "\xff" + std::string(2 * 513, '\4')};
}

}  // namespace

Target png_target() {
  return {"png", png, png_seeds};
}

}  // namespace fuzz

#include "lodchain/image/header.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include <stb/stb_image.h>

namespace lodchain {

ImageHeader read_image_header(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> signatures{{{"\x89PNG", "png"},
                                                                                     {"\xFF\xD8", "jpg"},
                                                                                     {"BM", "bmp"},
                                                                                     {"RIFF", "webp"},
                                                                                     {"\xABKTX 20", "ktx2"},
                                                                                     {"DDS ", "dds"},
                                                                                     {"GIF8", "gif"}}};
  ImageHeader header;
  const int size = static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX));
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), size, &header.width, &header.height,
                            nullptr) != 0) {
    header.extension = "tga";  // The one format without a signature.
  }
  header.height = std::max(header.height, -std::max(header.height, -INT_MAX));  // Negative in a top-down BMP.
  for (const auto& [signature, extension] : signatures) {
    if (bytes.starts_with(signature)) header.extension = extension;
  }
  return header;
}

}  // namespace lodchain

#include "lodchain/image/header.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

#include <stb/stb_image.h>
#include <webp/decode.h>

#include "lodchain/image/ktx.hpp"

namespace lodchain {

std::optional<ImageSize> image_size(std::string_view bytes) {
  if (const auto ktx = plain_ktx(bytes)) return ktx->size;
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const int size = static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX));
  int width = 0, height = 0;
  const bool is_known = bytes.starts_with("RIFF") ? WebPGetInfo(data, size, &width, &height) != 0
                                                  : stbi_info_from_memory(data, size, &width, &height, nullptr) != 0;
  if (!is_known || width <= 0 || height == 0) return std::nullopt;
  // A BMP that runs from the top has a negative height.
  return ImageSize{static_cast<size_t>(width), static_cast<size_t>(std::abs(int64_t{height}))};
}

bool is_cut_off(std::string_view bytes) {
  const std::string_view extension = image_kind(bytes).extension;
  if (extension == "png") return bytes.rfind("IEND") == std::string_view::npos;
  if (extension != "jpg") return false;
  // A thumbnail has an end mark too, but the picture's own size is given after that.
  const size_t end = bytes.rfind("\xFF\xD9");
  return end == std::string_view::npos || !image_size(bytes.substr(0, end));
}

ImageKind image_kind(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return {"png", "image/png"};
  if (bytes.starts_with("\xFF\xD8\xFF")) return {"jpg", "image/jpeg"};
  if (bytes.starts_with(ktx_signature)) return {"ktx2", "image/ktx2"};
  if (bytes.size() > 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return {"webp", "image/webp"};
  if (bytes.starts_with("BM")) return {"bmp"};
  if (bytes.starts_with("DDS ")) return {"dds"};
  if (bytes.starts_with("GIF8")) return {"gif"};
  return {image_size(bytes) ? "tga" : ""};  // It has no signature.
}

}  // namespace lodchain

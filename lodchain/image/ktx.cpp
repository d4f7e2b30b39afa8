// Khronos, "KTX File Format Specification", version 2.0, section 3.
#include "lodchain/image/ktx.hpp"

#include <array>
#include <cstdint>
#include <cstring>

#include <zstd.h>

namespace lodchain {

namespace {

struct Header {
  std::array<char, 12> identifier;
  uint32_t format, type_size, width, height, depth, layers, faces, levels, scheme;
  uint32_t descriptor_offset, descriptor_size, keys_offset, keys_size;
  uint64_t global_offset, global_size;
  uint64_t level_offset, level_size;
};
static_assert(sizeof(Header) == 96);

// Vulkan's numbers.
constexpr uint32_t rgb = 23, srgb = 29, rgba = 37, srgba = 43;
constexpr uint32_t no_scheme = 0, zstandard = 2;

}  // namespace

std::optional<KtxLevel> plain_ktx(std::string_view bytes) {
  Header header{};
  if (bytes.size() < sizeof header || !bytes.starts_with(ktx_signature)) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  const bool has_alpha = header.format == rgba || header.format == srgba;
  if (!has_alpha && header.format != rgb && header.format != srgb) return std::nullopt;
  if (header.scheme != no_scheme && header.scheme != zstandard) return std::nullopt;
  if (header.width == 0 || header.height == 0 || header.level_offset > bytes.size()) return std::nullopt;
  return KtxLevel{{header.width, header.height},
                  has_alpha ? 4U : 3U,
                  header.scheme == zstandard,
                  bytes.substr(header.level_offset, header.level_size)};
}

std::string KtxLevel::rows() const {
  const size_t total = size.width * size.height * channels;
  if (!is_compressed) return std::string(stored.size() == total ? stored : "");
  std::string plain(total, '\0');
  if (ZSTD_decompress(plain.data(), total, stored.data(), stored.size()) != total) return {};
  return plain;
}

}  // namespace lodchain

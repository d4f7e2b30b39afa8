#include "lodchain/formats/checksum.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lodchain {

std::string checksum(std::string_view bytes) {
  std::string unix_text;
  if (bytes.contains('\r')) {
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (!bytes.substr(i).starts_with("\r\n")) unix_text += bytes[i] == '\r' ? '\n' : bytes[i];
    }
    bytes = unix_text;
  }
  return binary_checksum(bytes);
}

std::string binary_checksum(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace lodchain

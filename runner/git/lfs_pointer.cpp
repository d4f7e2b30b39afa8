#include "runner/git/lfs_pointer.hpp"

#include <array>
#include <regex>

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

namespace runner::git {

std::string sha256_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

bool LfsPointer::begins(std::string_view blob) {
  // The second is from before git-lfs had its name.
  return blob.size() <= longest_text && (blob.starts_with("version https://git-lfs.github.com/spec/v1") ||
                                         blob.starts_with("version https://hawser.github.com/spec/v1"));
}

LfsPointer LfsPointer::to(std::string_view bytes) {
  return {sha256_of(bytes), bytes.size()};
}

std::optional<LfsPointer> LfsPointer::parse(std::string_view blob) {
  if (!begins(blob)) return std::nullopt;
  // Like git-lfs, this takes CRLF.
  static const std::regex pointer_syntax(R"(version \S+\s+oid sha256:([0-9a-f]{64})\s+size (\d{1,18})\s*)");
  std::match_results<std::string_view::const_iterator> match;
  if (!std::regex_match(blob.begin(), blob.end(), match, pointer_syntax)) return std::nullopt;
  return LfsPointer{match[1], std::stoull(match[2])};
}

std::string LfsPointer::text() const {
  return fmt::format("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n", oid, size);
}

}  // namespace runner::git

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace runner::git {

// In hexadecimal.
std::string sha256_of(std::string_view bytes);

// What Git holds in place of a file that is kept in Git LFS.
struct LfsPointer {
  std::string oid;  // The file's SHA-256, in hexadecimal.
  std::uintmax_t size = 0;

  static constexpr std::size_t longest_text = 1023;

  // Whether a file starts as a pointer does.
  static bool begins(std::string_view blob);
  static LfsPointer to(std::string_view bytes);
  // Absent for anything that is not a pointer.
  static std::optional<LfsPointer> parse(std::string_view blob);
  std::string text() const;
  bool operator==(const LfsPointer&) const = default;
};

}  // namespace runner::git

#include "runner/ledger/layout.hpp"

#include <charconv>
#include <cstdint>

#include <fmt/core.h>

#include "runner/os/hash.hpp"

namespace runner::ledger {

std::string run_file(int number, std::string_view ending) {
  return fmt::format("runs/{}/{}{}", number / 100, number, ending);
}

int run_of_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  int number = 0;
  std::from_chars(name.begin(), name.end(), number);
  return number;
}

std::string branch_file(std::string_view branch) {
  std::string file = "branches/";
  for (const unsigned char byte : branch) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) != 0 || byte == '-' || byte == '_');
    file += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return file += json_ending;
}

std::string branch_of_file(std::string_view name) {
  std::string branch;
  for (name.remove_suffix(json_ending.size()); !name.empty();) {
    unsigned char byte = name[0];
    const bool escaped = byte == '%' && name.size() >= 3;
    if (escaped) std::from_chars(name.data() + 1, name.data() + 3, byte, 16);
    branch += static_cast<char>(byte);
    name.remove_prefix(escaped ? 3 : 1);
  }
  return branch;
}

// Goes by the path up to its name's first dot, so that a mesh and its levels share a file.
std::string history_file(std::string_view path) {
  const std::uint64_t hash = os::stable_hash(path.substr(0, path.find('.', path.rfind('/') + 1)));
  return fmt::format("files/{}/{}.json", hash % 32, hash / 32 % 32);
}

}  // namespace runner::ledger

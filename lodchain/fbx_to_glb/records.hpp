// FBX's syntax: a tree of named records, each with a list of values. The binary and the ASCII form hold the same tree.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lodchain/error.hpp"

namespace lodchain::fbx_to_glb {

inline MeshError corrupt(const std::string& cause) {
  return MeshError("the FBX file is cut off or corrupt (" + cause + "); export it again");
}

// Decoded only when it is asked for: many, such as tangents and edges, never are.
struct Array {
  static constexpr char in_text = 't';
  char type = in_text;  // Or a binary file's letter for the type of its numbers.
  uint32_t count = 0;
  bool is_deflated = false;
  std::string_view bytes;
};

// Its texts and arrays point into the file.
struct Record {
  using Value = std::variant<int64_t, double, std::string_view, Array>;

  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;

  // The first child of that name, or else an empty record.
  const Record& operator[](std::string_view child) const;

  // These give 0 or nothing for a value that is absent or of another type.
  std::string_view text(size_t index = 0) const;
  double number(size_t index = 0) const;
  int64_t integer(size_t index = 0) const;

  // Of its array. For float, double, int32_t and int64_t. Throws MeshError.
  template <typename T>
  std::vector<T> numbers() const;
};

// Lets no file overflow the stack. Exporters nest their records about five deep.
constexpr int deepest_record = 64;

// Each returns a record that holds the file's top ones. Throws MeshError.
Record parse_binary(std::string_view file);
Record parse_text(std::string_view file);

// Throws MeshError for one whose objects are laid out in an older way.
void check_version(uint32_t version);
// What ASCII files put between words.
inline bool is_gap(unsigned char letter) {
  return letter <= ' ' || letter == ',';
}
// A number as ASCII files write it. Any other word comes back as it is.
Record::Value value_of_word(std::string_view word);

}  // namespace lodchain::fbx_to_glb

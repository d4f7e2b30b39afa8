#pragma once

#include <expected>
#include <string>
#include <vector>

namespace actions::yaml {

struct Position {
  int line = 1;
  int column = 1;
};

struct Node {
  enum class Type { empty, text, list, map };
  Type type = Type::empty;
  Position at;  // Of a map's entry: where its value starts, or its key if it has none.
  std::string text;
  bool quoted = false;
  std::vector<Node> children;  // In written order; a map keeps its duplicate keys.
  std::string key;             // Set in a map's entries.
  Position key_at;
};

struct Mistake {
  Position at;
  std::string message;
  std::string cure;
};

// The file's one document, with aliases expanded, within limits on nesting and expanded size.
std::expected<Node, Mistake> load(std::string text);

}  // namespace actions::yaml

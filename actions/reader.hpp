#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actions/parse.hpp"
#include "actions/text.hpp"
#include "actions/yaml.hpp"

namespace actions {

// A key that a block may hold, and what reads its value.
struct Field {
  std::string_view key;
  std::function<void(const yaml::Node&)> read;
};

// Reads typed values from YAML nodes. A mistake is noted and reading goes on, so that a file's are all found at once.
class Reader {
 public:
  explicit Reader(std::string file) : file_(std::move(file)) {}

  void error(yaml::Position at, std::string_view message, std::string cure);
  void warn(yaml::Position at, std::string_view message, std::string cure);
  void wrong_value(const yaml::Node& node, std::string_view wanted, std::string cure);
  bool failed() const { return failed_; }
  // In the file's order.
  std::vector<Diagnostic> diagnostics() const;

  // The entries of a block, without repeated keys. An empty value is an empty block.
  std::vector<const yaml::Node*> entries(const yaml::Node& node);
  void block(const yaml::Node& node, const std::vector<Field>& fields);
  // The items of a list that are text; one text stands for a list of it.
  std::vector<yaml::Node> texts(const yaml::Node& node);
  // Empty after a mistake; a blank text is one.
  std::string text(const yaml::Node& node);
  std::string choice(const yaml::Node& node, std::span<const std::string_view> choices);
  std::optional<double> number(const yaml::Node& node, const NumberRule& rule);
  std::optional<bool> boolean(const yaml::Node& node);
  GlobList globs(const yaml::Node& node);
  // Of all the lists read so far.
  GlobList::Expansion patterns() const { return patterns_; }

 private:
  // False if none of them is malformed.
  bool blame_patterns(std::span<const yaml::Node> items);
  void unusable_globs(yaml::Position at, std::string_view subject, std::string_view cause);
  void unknown_key(const yaml::Node& entry, const std::vector<Field>& fields);

  std::string file_;
  std::vector<Diagnostic> diagnostics_;
  bool failed_ = false;
  GlobList::Expansion patterns_;
};

// The entry of a block with this key, if any.
const yaml::Node* find_entry(const yaml::Node& block, std::string_view key);

}  // namespace actions

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// A record is `Name: value, value { children }`, and an array is `Name: *3 { a: 1,2,3 }`.
class TextParser {
 public:
  explicit TextParser(std::string_view file) : file_(file) {}

  void read_children(Record& parent, int depth) {
    if (depth > deepest_record) throw failure("its blocks are nested too deeply");
    for (Record* last = nullptr; skip_gaps();) {
      const std::string_view token = read_token();
      if (token == "}" && depth > 0) return;
      if (token.ends_with(':')) {
        last = &parent.children.emplace_back(token.substr(0, token.size() - 1));
      } else if (!last || token == "}") {
        throw failure(fmt::format("{:.20} belongs to no record", token));
      } else if (token == "{") {
        read_children(*last, depth + 1);
        last = nullptr;
      } else if (token.starts_with('"')) {
        last->values.emplace_back(token.substr(1, token.size() - 2));
      } else if (token.starts_with('*')) {
        last->values.emplace_back(read_array());
      } else {
        last->values.push_back(value_of_word(token));
      }
    }
    if (depth > 0) throw corrupt("it ends inside a block");
  }

 private:
  MeshError failure(std::string_view cause) const {
    return corrupt(fmt::format("line {}: {}", std::ranges::count(file_.substr(0, at_), '\n') + 1, cause));
  }

  // False at the end of the file.
  bool skip_gaps() {
    while (at_ < file_.size() && (is_gap(file_[at_]) || file_[at_] == ';')) {
      at_ = file_[at_] == ';' ? file_.find('\n', at_) : at_ + 1;
    }
    return at_ < file_.size();
  }

  void skip_past(char letter) {
    at_ = file_.find(letter, at_) + 1;
    if (at_ == 0) throw corrupt("it ends inside a block");
  }

  std::string_view read_token() {
    const size_t start = at_++;
    const auto ends_word = [](char letter) { return is_gap(letter) || std::string_view("{}\";").contains(letter); };
    if (file_[start] == '"') {
      skip_past('"');
    } else if (!ends_word(file_[start])) {
      while (at_ < file_.size() && file_[at_ - 1] != ':' && !ends_word(file_[at_])) ++at_;
    }
    return file_.substr(start, at_ - start);
  }

  Array read_array() {
    skip_past('{');
    const size_t start = at_;
    skip_past('}');
    const std::string_view inside = file_.substr(start, at_ - 1 - start);
    return {.bytes = inside.substr(inside.find(':') + 1)};
  }

  std::string_view file_;
  size_t at_ = 0;
};

}  // namespace

Record parse_text(std::string_view file) {
  const size_t digits = file.find_first_of("0123456789", file.find("FBXVersion:"));
  if (digits == std::string_view::npos) throw corrupt("it has no FBX header");
  uint32_t version = 0;
  std::from_chars(&file[digits], file.data() + file.size(), version);
  check_version(version);
  Record top;
  TextParser(file).read_children(top, 0);
  return top;
}

}  // namespace lodchain::fbx_to_glb

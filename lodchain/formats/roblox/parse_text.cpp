#include "lodchain/formats/roblox/parse_text.hpp"

#include <charconv>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "lodchain/error.hpp"

namespace lodchain::roblox {

namespace {

class TextParser {
 public:
  explicit TextParser(std::string_view text) : start_(text.data()), at_(start_), end_(start_ + text.size()) {}

  File parse(float stored_scale) {
    File file{Encoding::text};
    skip_blanks();
    const auto [next, error] = std::from_chars(at_, end_, faces_);
    if (error != std::errc{}) fail("the number of faces");
    at_ = next;
    constexpr size_t shortest_face = 9 * std::string_view("[0,0,0]").size();
    if (faces_ > (end_ - at_) / shortest_face) cut_off();
    file.vertices.resize(size_t{3} * faces_);
    for (Vertex& vertex : file.vertices) {
      vertex.position = group() * (1 / stored_scale);
      vertex.normal = group();
      const Vec3 uv = group();
      vertex.uv = {uv.x, uv.y};
    }
    skip_blanks();
    if (at_ != end_ && *at_ == '[') corrupt(fmt::format("it has more than the {} faces it announces", faces_), line());
    for (uint32_t face = 0; face < faces_; ++face) file.faces.push_back({3 * face, 3 * face + 1, 3 * face + 2});
    return file;
  }

 private:
  size_t line() const { return 1 + std::count(start_, at_, '\n'); }

  [[noreturn]] void cut_off() const {
    throw MeshError("the file is cut off before its last face; download or export it again", line());
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (std::find(at_, end_, ']') == end_) cut_off();
    corrupt(fmt::format("expected {}", expected), line());
  }

  void skip_blanks() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t' || *at_ == '\r' || *at_ == '\n')) ++at_;
  }

  void expect(char sign) {
    skip_blanks();
    if (at_ == end_ || *at_ != sign) fail(fmt::format("`{}`", sign));
    ++at_;
  }

  float number_before(char sign) {
    skip_blanks();
    float number = 0;
    const auto [next, error] = fast_float::from_chars(at_, end_, number);
    if (error == std::errc::invalid_argument) fail("a number");
    at_ = next;
    // Microsoft's C library printed NaN as -1.#IND or 1.#QNAN.
    if (at_ != end_ && *at_ == '#') {
      number = std::numeric_limits<float>::quiet_NaN();
      at_ = std::find(at_, end_, sign);
    }
    expect(sign);
    return number;
  }

  Vec3 group() {
    expect('[');
    return {number_before(','), number_before(','), number_before(']')};
  }

  const char *start_, *at_, *end_;
  uint32_t faces_ = 0;
};

}  // namespace

File parse_text(std::string_view text, float stored_scale) {
  return TextParser(text).parse(stored_scale);
}

}  // namespace lodchain::roblox

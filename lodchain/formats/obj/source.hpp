#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

// The statements in force for a part's faces, beside its material.
struct Labels {
  uint32_t object_number = 0;  // Two objects may share a name. 0 before the first `o`.
  std::string object;
  std::string group;
  bool smooth = false;  // Where groups meet, the reader has made normals.
};

// How a file writes its vertices.
struct Style {
  int decimals = 0;  // Enough for positions with `model.origin` added again.
  bool has_alpha = false, has_byte_colours = false;
};

class ObjSource : public Source {
 public:
  std::string encode(const Shape& level) const override;
  Remaking remaking() const override;
  RemadeFiles encode_remade(std::span<const Model> levels) const override;
  void scale(double factor) override;

  std::vector<std::string> libraries;
  std::vector<Labels> labels;  // One for each part.
  Style style;
  Reading reading;  // As it was after loading, for the names of companions.
};

}  // namespace lodchain::obj

// Wavefront OBJ. obj_parse.cpp turns text into statements, obj_read.cpp those into a model, obj_write.cpp a level
// into text.
#pragma once

#include "lodchain/formats/format.hpp"

namespace lodchain::obj {

// The statements in force for a part's faces, beside its material.
struct Labels {
  uint32_t object_number = 0;  // Two objects may share a name. 0 before the first `o`.
  std::string object;
  std::string group;
  bool smooth = false;
};

class ObjSource : public Source {
 public:
  std::string encode(const Shape& level) const override;

  std::vector<std::string> libraries;
  std::vector<Labels> labels;  // One for each part.
  // Taken off every position of a mesh so far out that floats would lose its detail.
  Vec3d origin{};
  int decimals = 0;  // Enough for positions with the origin added again.
  bool has_alpha = false;
};

std::unique_ptr<Source> load(std::string bytes, Reading& reading);
bool is_generated(std::string_view bytes);

}  // namespace lodchain::obj

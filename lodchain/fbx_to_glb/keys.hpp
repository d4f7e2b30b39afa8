// An animation curve's keys, and how it gets from each to the next.
#pragma once

#include "lodchain/fbx_to_glb/document.hpp"

namespace lodchain::fbx_to_glb {

// Keys this many seconds apart or closer are taken for frames: nobody sees what lies between them.
constexpr double longest_frame = 1.0 / 20;

// Linear between its points, and level beyond them.
struct Curve {
  std::vector<double> times, values;  // Times are in seconds, and never fall.

  double at(double time) const;
};

// Has a point for each key, and more for steps and bends. `tick` is the file's unit of time. Throws MeshError.
Curve read_curve(const Document& document, const Object& source, double tick);

}  // namespace lodchain::fbx_to_glb

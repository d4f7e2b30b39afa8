// A mesh's blend shapes, which become its morph targets. Each has a channel, whose percentage applies it. A channel
// with in-between shapes passes through each of them on the way to its last.
#pragma once

#include "lodchain/fbx_to_glb/curves.hpp"
#include "lodchain/fbx_to_glb/geometry.hpp"

namespace lodchain::fbx_to_glb {

struct BlendShape {
  const Object* geometry;
  const Object* sole_channel;  // Null if its channel has other shapes too.
};

// How far a shape moves each point of its mesh, and its normals.
struct Offsets {
  std::vector<Vec3> points, normals;  // No normals if the file has none.

  // Throws MeshError.
  Offsets(const BlendShape& shape, size_t count);
};

class BlendShapes {
 public:
  std::vector<BlendShape> shapes;
  std::vector<std::string> names;

  explicit BlendShapes(const Object& mesh);

  // For each shape; 1 applies it in full.
  std::vector<float> weights_at(const Take& take, double time) const;
  // In no order.
  std::vector<double> key_times(const Take& take) const;

 private:
  struct Channel {
    const Object* object;
    double at_rest;
    std::vector<double> stops;  // 0, and then for each shape the percentage at which it is full. Rising.
  };

  std::vector<Channel> channels_;
};

}  // namespace lodchain::fbx_to_glb

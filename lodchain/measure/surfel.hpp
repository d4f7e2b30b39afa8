// What a surface is like at one point, with every map. The close-up lights it, and a bake stores it.
#pragma once

#include "lodchain/measure/scene.hpp"

namespace lodchain {

// Colours are linear.
struct Surfel {
  Quad colour;  // With the share that it covers: 1 if opaque, and 0 or 1 in a cut-out. Glass that transmits has less.
  Quad emission;
  Vec3 normal;  // Of the front, in the scene's space, with its map. Of length 1.
  float roughness, metalness, occlusion;
};

// One triangle of a scene, set up for many look-ups.
class SurfelSampler {
 public:
  SurfelSampler(const Scene& scene, size_t triangle);

  // `u` and `v` are the weights of the second and third of `Piece::vertices`. Maps are filtered over `width`, a length
  // in the scene's space.
  Surfel at(float u, float v, float width) const;
};

}  // namespace lodchain

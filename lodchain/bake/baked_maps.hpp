#pragma once

#include "lodchain/bake/texels.hpp"
#include "lodchain/measure/surfel.hpp"

namespace lodchain {

// The images that a bake fills, and the material that shows them.
class BakedMaps {
 public:
  // `paints` are those of the source's parts that are baked.
  BakedMaps(size_t side, std::span<const Paint* const> paints, bool may_have_normals);

  bool has_normals() const { return !normals_.pixels.empty(); }
  // The surfel's normal is in tangent space. Threads may store different texels at once.
  void store(size_t texel, Surfel surfel);
  // Adds the images to `model`, but for those that a number can replace, and gives an opaque material.
  Material finish(const Texels& texels, Model& model) &&;

 private:
  bool is_unlit_ = true;
  float brightest_ = 0;  // Of the emission.
  Bitmap colours_, normals_, packed_, emission_;
};

}  // namespace lodchain

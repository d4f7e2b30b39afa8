#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// How bones and morphs move each vertex, as attributes for the cutter to weigh. All are in the model's space or have
// no unit, so that a rig is cut alike wherever its scale sits.
class Motion {
 public:
  Motion(const Model& model, std::span<const uint32_t> parts);

  // One for each attribute; none if nothing bends or has variants. The first attribute weighs nothing: it is a tag,
  // equal for vertices that have the same influences, morphs and variant.
  const std::vector<float>& weights() const { return weights_; }
  // Fills a cell for each weight. The cells must be 0.
  void describe(Origin origin, const Transform& place, float* cells) const;

 private:
  const Model& model_;
  bool has_skin_ = false, has_morphs_ = false;
  double size_ = 1;
  std::vector<Vec3d> drifts_;  // For each pose that counts, where one vertex is: a walk's distance is no bend.
  std::vector<float> weights_;
};

}  // namespace lodchain

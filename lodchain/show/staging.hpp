#pragma once

#include "lodchain/measure/scene.hpp"

namespace lodchain {

// One of a model's poses, or else how it stands beside a remade level, or as one. Such a level may have lost its skin,
// and is then like its source only as a viewer shows both.
inline const Pose* pose_of(const Model& model, uint32_t pose, bool is_remade) {
  if (pose < model.poses.size()) return &model.poses[pose];
  return is_remade && model.rest ? &*model.rest : nullptr;
}

// A remade level, with the palette of its own maps, in the frame of its source's stage.
inline Scene scene_of_remade(const Model& remade, const Palette& palette, uint32_t pose, const Stage& source) {
  return {{remade, palette, pose_of(remade, pose, true), source.frame}, remade.shape};
}

}  // namespace lodchain

// A source and one of its levels, from any angle.
#pragma once

#include "lodchain/show/portrait.hpp"
#include "lodchain/show/study.hpp"

namespace lodchain {

struct Camera {
  double yaw = 0, pitch = 0;   // In degrees: round the mesh, and up from its side.
  double zoom = 1;             // At 1, the sphere round the mesh fills the picture's shorter side.
  double right = 0, down = 0;  // Where the mesh's centre is, in halves of that side from the picture's.
  uint32_t pose = no_index;
};

// Where a level's `surface` is worst.
Camera worst_camera(const Scores& scores);

enum class Showing { textured, wireframe, difference };

// The source's picture and the level's. A foreign level is always at rest, and the source with it. Colours are
// not multiplied by alpha.
std::array<Bitmap, 2> draw_pair(const Study& study, const StudiedLevel& level, const Camera& camera, Showing showing,
                                Film film);

// One of them alone, as large as fits. A null level stands for the source.
std::string thumbnail_png(const Study& study, const StudiedLevel* level, Finish finish, size_t side);

}  // namespace lodchain

#include "lodchain/measure/coat.hpp"

namespace lodchain {

void Coater::set_up(size_t triangle, Ramps& ramps) const {
  const Facet facet(scene_, view_, triangle);
  const Paint& paint = *facet.piece.paint;
  const float side = facet.is_front ? 1 : -1;
  const auto turned = [&](Vec3 n) {
    const auto& [right, up, eye] = std::tie(view_.right, view_.up, view_.towards_eye);
    return (Quad{right.x, up.x, eye.x} * n.x + Quad{right.y, up.y, eye.y} * n.y + Quad{right.z, up.z, eye.z} * n.z) *
           side;
  };
  const std::vector<Vec3>& normals = facet.piece.normals;
  ramps.normals = normals.empty() ? Ramp{} : facet.ramp(normals, turned);
  // A trace of the face's own normal decides where there are no others, or they are zero.
  ramps.normals.start += turned(scene_.normal(triangle)) * 1e-4F;
  ramps.normals.start[3] = facet.is_front || paint.double_sided ? 0 : 1;
  ramps.tints = facet.colours();
  ramps.origin = facet.origin;
  ramps.texture = paint.texture.image != nullptr ? &paint.texture : nullptr;
  if (ramps.texture == nullptr) return;
  ramps.places = facet.places(paint.texture);
  ramps.level = paint.texture.image->level_for(ramps.places.per_x, ramps.places.per_y);
}

void Coater::coat(size_t y, CoatedRow& row) {
  const int32_t* shown = &raster_.triangles[y * picture_size];
  for (int32_t x = 0; x < static_cast<int32_t>(picture_size); ++x) {
    const int32_t triangle = shown[x];
    if (triangle == no_triangle) continue;
    const size_t slot = static_cast<size_t>(triangle) % remembered;
    if (triangles_[slot] != triangle) set_up(triangles_[slot] = triangle, ramps_[slot]);
    const Ramps& ramps = ramps_[slot];
    const float dx = static_cast<float>(x) - ramps.origin[0], dy = static_cast<float>(y) - ramps.origin[1];
    row.normals[x] = ramps.normals.at(dx, dy);
    row.tints[x] = saturated(ramps.tints.at(dx, dy));
    const Sampler* texture = ramps.texture;
    row.texels[x] = texture == nullptr ? Quad{} + 255
                                       : texture->image->sample(ramps.places.at(dx, dy), ramps.level, texture->wrap_u,
                                                                texture->wrap_v);
  }
}

}  // namespace lodchain

#include "lodchain/measure/coat.hpp"

#include <tuple>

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
  ramps.normals.start += turned(facet.normal()) * 1e-4F;
  ramps.normals.start[3] = facet.is_front || paint.double_sided ? 0 : 1;
  ramps.tints = facet.colours();
  ramps.origin = facet.origin;
  ramps.texture = paint.texture.image != nullptr ? &paint.texture : nullptr;
  if (ramps.texture == nullptr) return;
  ramps.places = facet.places(paint.texture);
  ramps.level = paint.texture.image->level_for(ramps.places.per_x, ramps.places.per_y);
}

// Lists the covered pixels and the triangles that are new, without a branch, since neither can be foreseen.
size_t Coater::find_spots(size_t y, size_t left, size_t right, Spots& spots) {
  std::array<int32_t, picture_size + 1> newcomers;
  const int32_t* shown = &raster_.triangles[Raster::at(0, y)];
  const uint32_t before = set_up_count_;
  uint32_t number = before;
  size_t count = 0;
  for (size_t x = left; x < right; ++x) {
    const int32_t triangle = shown[Raster::at(x, 0)];
    Seen& seen = seen_[static_cast<size_t>(triangle) % seen_.size()];
    const bool is_covered = triangle != no_triangle;
    const uint32_t is_known = (seen.triangle == triangle) & (number - seen.number <= remembered - picture_size);
    seen = {triangle, number - is_known * (number - seen.number)};
    newcomers[number - before] = triangle;
    number += is_covered & !is_known;
    spots[count] = {static_cast<uint16_t>(x), static_cast<uint16_t>(seen.number % remembered)};
    count += is_covered;
  }
  for (; set_up_count_ != number; ++set_up_count_) {
    set_up(newcomers[set_up_count_ - before], ramps_[set_up_count_ % remembered]);
  }
  return count;
}

void Coater::coat(size_t y, CoatedRow& row, size_t left, size_t right) {
  Spots spots;
  for (const auto [x, slot] : std::span(spots).first(find_spots(y, left, right, spots))) {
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

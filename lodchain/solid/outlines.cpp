#include "lodchain/solid/outlines.hpp"

#include <map>

namespace lodchain::solid {

namespace {

constexpr int samples = 2048;
// As shares of the object's size, and of all that is outermost.
constexpr double widest = 0.03, least_cover = 0.15;

// Of points spread evenly over the surface, those of one part.
struct Tally {
  int outermost = 0;
  int covering = 0;  // Outermost with its back, and facing the outside of something just beneath it.
  int covered = 0;   // Beneath one of those.
};

uint32_t part_of(const Surface& surface, size_t face) {
  return surface.wedges[surface.corner_wedges[3 * face]].look.part;
}

// Of one part each, since a modeller may join an outline to the rim of the sheet that it surrounds.
std::vector<Piece> pieces_by_part(const Surface& surface) {
  HalfEdges parted = surface;
  for (size_t edge = 0; edge < parted.twins.size(); ++edge) {
    uint32_t& twin = parted.twins[edge];
    if (twin != no_index && part_of(surface, twin / 3) != part_of(surface, edge / 3)) twin = no_index;
  }
  return pieces_of(parted);
}

std::vector<bool> find_inward(const Surface& surface, std::span<const Piece> pieces) {
  std::vector<bool> is_inward(surface.faces());
  for (const Piece& piece : pieces) {
    for (const uint32_t face : piece.faces) is_inward[face] = piece.volume < 0 && !surface.is_two_sided(face);
  }
  return is_inward;
}

std::map<uint32_t, Tally> tally_parts(const Surface& surface, const std::vector<bool>& is_inward, double area) {
  const TriangleTree tree = tree_of(surface);
  const float gap = surface.tolerances.gap;
  std::map<uint32_t, Tally> tallies;
  AreaSampler sampler{area / samples};
  for (size_t face = 0; face < surface.faces(); ++face) {
    const TriangleTree::Triangle triangle = surface.triangle(face);
    const Vec3 normal = unit_or(area_vector(triangle), {}), middle = point_of(triangle, 1 / 3.0F, 1 / 3.0F);
    const auto is_clear = [&](Vec3 way) { return !tree.any_hit(middle + way * gap, way, 8, any_triangle); };
    const auto faces_it = [&](const TriangleTree::Hit& hit) { return hit.is_front && !is_inward[hit.triangle]; };
    for (size_t left = sampler.count_in(triangle); left > 0; --left) {
      const bool shows_back = is_clear(normal * -1);
      if (!shows_back && !is_clear(normal)) continue;
      ++tallies[part_of(surface, face)].outermost;
      if (!shows_back || !is_inward[face]) continue;
      if (const auto hit = tree.first_hit(middle + normal * gap, normal, widest * surface.tolerances.size, faces_it)) {
        ++tallies[part_of(surface, face)].covering;
        ++tallies[part_of(surface, hit.triangle)].covered;
      }
    }
  }
  return tallies;
}

}  // namespace

size_t drop_outlines(Surface& surface) {
  const std::vector<Piece> whole = pieces_of(surface);
  double area = 0, inward_area = 0;
  for (const Piece& piece : whole) {
    area += piece.area;
    inward_area += piece.volume < 0 ? piece.area : 0;
  }
  if (inward_area <= least_cover / 4 * area) return 0;
  const std::vector<Piece> pieces = pieces_by_part(surface);
  const std::vector<bool> is_inward = find_inward(surface, whole);
  std::map<uint32_t, Tally> tallies = tally_parts(surface, find_inward(surface, pieces), area);
  int outermost = 0, covering = 0;
  for (const auto& [part, tally] : tallies) {
    outermost += tally.outermost;
    covering += tally.covering;
  }
  // One piece alone may be a detail that is inside out by mistake.
  if (covering <= least_cover * outermost) return 0;

  std::vector<bool> is_dropped(surface.faces());
  size_t count = 0;
  for (const Piece& piece : pieces) {
    const Tally tally = tallies[part_of(surface, piece.faces[0])];
    const bool is_all_ink = tally.covering > 0 && tally.covered == 0;
    const bool has_ink = 2 * tally.covering >= tally.outermost && (tally.covering > 0 || tally.covered == 0);
    const bool is_hull = is_inward[piece.faces[0]] && piece.thickness() < -0.01 * std::sqrt(piece.area);
    if (!has_ink || !(is_all_ink || is_hull)) continue;
    for (const uint32_t face : piece.faces) is_dropped[face] = true;
    ++count;
  }
  surface.drop(is_dropped);
  return count;
}

}  // namespace lodchain::solid

#include "lodchain/cut/contract/wedges.hpp"

#include <numeric>

namespace lodchain {

namespace {

// Attributes also decide where a merged vertex goes, and at their full weight would draw it off a curved surface.
constexpr float weight_share = 0.01F;

}  // namespace

Wedges::Wedges(Joined& mesh, std::span<const Vec3> points, std::span<const uint32_t> nodes)
    : mesh_(mesh),
      terms_(mesh.vertices() * (mesh.layout.attributes.size() + 1)),
      becomes_(mesh.vertices()),
      is_split_(mesh.vertices()) {
  std::iota(becomes_.begin(), becomes_.end(), 0);
  for (const Attribute& attribute : mesh.layout.attributes) {
    weights_.push_back(weight_share * attribute.weight * attribute.weight);
  }
  for (uint32_t wedge = 0; wedge < mesh.vertices(); ++wedge) {
    is_split_[nodes[wedge]] = nodes[wedge] != wedge;
    Term* fit = fit_of(wedge);
    fit[0].vector = points[wedge];
    for (size_t k = 0; k < weights_.size(); ++k) fit[k + 1].scalar = mesh.row(wedge)[k + 3];
  }
}

void Wedges::add_face(size_t corner, const std::array<VertexQuadric*, 3>& quadrics) {
  const Vec3 first = quadrics[1]->point - quadrics[0]->point, second = quadrics[2]->point - quadrics[0]->point;
  const Vec3 normal = cross(first, second);
  const float square = dot(normal, normal), area = std::sqrt(square);
  // A sliver's gradients are rounding noise.
  if (!(square > 1e-8F * dot(first, first) * dot(second, second) + 1e-36F)) return;
  const Vec3 along_first = cross(second, normal) * (1 / square), along_second = cross(normal, first) * (1 / square);
  std::array<Term*, 3> fits{};
  std::array<float, 3> shares{};
#pragma GCC unroll 3
  for (size_t i = 0; i < 3; ++i) {
    fits[i] = fit_of(mesh_.indices[corner + i]);
    shares[i] = area / (fits[i][0].scalar += area);
  }
  for (size_t k = 1; k <= weights_.size(); ++k) {
    const Vec3 gradient =
        along_first * (fits[1][k].scalar - fits[0][k].scalar) + along_second * (fits[2][k].scalar - fits[0][k].scalar);
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; ++i) {
      const Vec3 apart = gradient - fits[i][k].vector;
      quadrics[i]->add_plane(apart, weights_[k - 1] * area * (1 - shares[i]));
      fits[i][k].vector = fits[i][k].vector + apart * shares[i];
    }
  }
}

Wedges::Sides Wedges::sides_of(const Fans& fans, Edge edge) const {
  Sides sides{};
  for (const Fans::HalfEdge& half_edge : fans.of(edge.kept)) {
    if ((half_edge.next != edge.lost && half_edge.last != edge.lost) || sides.count == sides.wedges.size()) continue;
    const size_t corner = fans.corner_of(half_edge), next = next_corner(corner);
    sides.wedges[sides.count++] = {mesh_.indices[corner],
                                   mesh_.indices[half_edge.next == edge.lost ? next : next_corner(next)]};
  }
  return sides;
}

bool Wedges::is_seam(const Fans& fans, uint32_t from, uint32_t to) const {
  if (!is_split_[to]) return false;
  const auto [wedges, count] = sides_of(fans, {from, to});
  return count == 2 && !mesh_.is_alike(wedges[0].kept, wedges[1].kept);
}

bool Wedges::merge(const Fans& fans, Edge edge, VertexQuadric& quadric) {
  if (!is_split_[edge.kept] && !is_split_[edge.lost]) {
    merge_fits(edge, quadric);
    return true;
  }
  const auto [wedges, count] = sides_of(fans, edge);
  const bool are_two = count == 2 && wedges[0].kept != wedges[1].kept;
  if (count > 2 || (count == 2 && are_two != (wedges[0].lost != wedges[1].lost))) return false;
  merge_fits(wedges[0], quadric);
  if (are_two) merge_fits(wedges[1], quadric);
  is_split_[edge.kept] = true;
  mesh_.holds[edge.kept] = std::max(mesh_.holds[edge.kept], mesh_.holds[edge.lost]);
  return true;
}

void Wedges::merge_fits(Edge wedges, VertexQuadric& quadric) {
  becomes_[wedges.lost] = wedges.kept;
  Term* own = fit_of(wedges.kept);
  const Term* other = fit_of(wedges.lost);
  const Vec3 own_step = quadric.point - own->vector, other_step = quadric.point - other->vector;
  const float share = other->scalar / (own->scalar + other->scalar + 1e-30F);
  for (size_t k = 1; k <= weights_.size(); ++k) {
    const float value = own[k].scalar + dot(own[k].vector, own_step);
    const float gap = other[k].scalar + dot(other[k].vector, other_step) - value;
    const Vec3 apart = other[k].vector - own[k].vector;
    quadric.add_plane(apart, gap, weights_[k - 1] * own->scalar * share);
    own[k] = {own[k].vector + apart * share, value + gap * share};
  }
  *own = {quadric.point, own->scalar + other->scalar};
}

void Wedges::settle(uint32_t wedge, Vec3 point) {
  const Term* fit = fit_of(wedge);
  for (size_t k = 0; k < weights_.size(); ++k) {
    const Attribute& attribute = mesh_.layout.attributes[k];
    const float value = fit[k + 1].scalar + dot(fit[k + 1].vector, point - fit->vector);
    mesh_.row(wedge)[k + 3] = std::clamp(value, attribute.low, attribute.high);
  }
}

}  // namespace lodchain

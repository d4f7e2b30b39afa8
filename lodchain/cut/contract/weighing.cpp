#include "lodchain/cut/contract/weighing.hpp"

namespace lodchain {

namespace {

// A border or a seam counts as a wall this high, in a mesh of size 1.
constexpr float border_height = 0.02F, seam_height = 0.003F;
// The outline's weight on a vertex with an average share of it, beside 1 for the surface.
constexpr float outline_weight = 2;

void add_wall(std::span<VertexQuadric> quadrics, uint32_t from, Fans::HalfEdge half_edge, float height) {
  const Vec3 edge = quadrics[half_edge.next].point - quadrics[from].point;
  const Vec3 normal = unit_or(cross(edge, quadrics[half_edge.last].point - quadrics[from].point), {});
  const Vec3 outwards = unit_or(cross(edge, normal), {});
  for (const uint32_t end : {from, half_edge.next}) quadrics[end].add_plane(outwards, height * length(edge));
}

}  // namespace

void weigh_faces(std::span<VertexQuadric> quadrics, std::span<const uint32_t> indices, Wedges* wedges) {
  for (size_t i = 0; i < indices.size(); i += 3) {
    const std::array corners{&quadrics[indices[i]], &quadrics[indices[i + 1]], &quadrics[indices[i + 2]]};
    const Vec3 normal = area_vector(corners[0]->point, corners[1]->point, corners[2]->point);
    VertexQuadric face{.area = length(normal)};
    if (face.area < 1e-18F) continue;
    face.add_plane(normal, 1 / face.area);
    for (VertexQuadric* corner : corners) corner->absorb(face);
    if (wedges != nullptr) wedges->add_face(i, corners);
  }
}

void weigh_borders(std::span<VertexQuadric> quadrics, const Fans& fans, const std::vector<bool>& is_open) {
  for (uint32_t from = 0; from < quadrics.size(); ++from) {
    if (!is_open[from]) continue;
    for (const Fans::HalfEdge half_edge : fans.of(from)) {
      if (is_open[half_edge.next] && !fans.has_twin(from, half_edge.next))
        add_wall(quadrics, from, half_edge, border_height);
    }
  }
}

void weigh_seams(std::span<VertexQuadric> quadrics, const Fans& fans, const Wedges& wedges) {
  for (uint32_t from = 0; from < quadrics.size(); ++from) {
    if (!wedges.is_split(from) || fans.of(from).size() > widest_fan) continue;
    for (const Fans::HalfEdge half_edge : fans.of(from)) {
      if (wedges.is_seam(fans, from, half_edge.next)) add_wall(quadrics, from, half_edge, seam_height);
    }
  }
}

void weigh_folds(std::span<VertexQuadric> quadrics, const Fans& fans) {
  for (uint32_t from = 0; from < quadrics.size(); ++from) {
    const auto fan = fans.of(from);
    if (fan.size() > widest_fan) continue;
    std::array<Vec3, widest_fan> normals;
    for (size_t i = 0; i < fan.size(); ++i) {
      normals[i] =
          unit_or(area_vector(quadrics[from].point, quadrics[fan[i].next].point, quadrics[fan[i].last].point), {});
    }
    for (size_t i = 0; i < fan.size(); ++i) {
      const size_t twin = std::ranges::find(fan, fan[i].next, &Fans::HalfEdge::last) - fan.begin();
      if (twin < fan.size() && dot(normals[i], normals[twin]) < folded)
        add_wall(quadrics, from, fan[i], border_height / 2);
    }
  }
}

void weigh_importance(std::span<VertexQuadric> quadrics, const Joined& mesh) {
  for (size_t i = 0; i < quadrics.size(); ++i) {
    quadrics[i].squares = quadrics[i].squares * mesh.importance_of(i);
    quadrics[i].products = quadrics[i].products * mesh.importance_of(i);
  }
}

void favour_outline(std::span<VertexQuadric> quadrics, const Fans& fans, const Joined& mesh,
                    const OutlineCount& outline) {
  std::vector<float> own(quadrics.size()), smooth(quadrics.size());
  for (size_t i = 0; i < own.size(); ++i) own[i] = static_cast<float>(outline(mesh.position(i)));
  double sum = 0;
  for (uint32_t i = 0; i < own.size(); ++i) {
    for (const Fans::HalfEdge half_edge : fans.of(i)) smooth[i] += own[half_edge.next];
    sum += smooth[i] = own[i] + smooth[i] / std::max<float>(1, fans.of(i).size());
  }
  const auto scale = static_cast<float>(sum > 0 ? outline_weight * own.size() / sum : 0);
  for (size_t i = 0; i < own.size(); ++i) {
    quadrics[i].squares = quadrics[i].squares * (1 + scale * smooth[i]);
    quadrics[i].products = quadrics[i].products * (1 + scale * smooth[i]);
  }
}

}  // namespace lodchain

#include "lodchain/cut/cards/thinning.hpp"

#include "lodchain/cut/cards/growing.hpp"

namespace lodchain {

namespace {

// A hidden card that grew without bound would show.
constexpr double hidden_weight = 0.1;

// The cards that one of them stands for.
struct Cluster {
  uint32_t card;
  Vec3d centre;
  double area, importance;
};

struct Merger {
  double cost;
  Cluster *a, *b;
};

// For each card, about what share of the light from outside gets to it through the others, along the six axes.
std::vector<double> exposures_of(std::span<const SmallPiece> cards) {
  Box box;
  for (const SmallPiece& card : cards) box.add(card.centre);
  size_t side = 2;
  while (side * side * side < cards.size() && side < 64) ++side;
  const double step = std::max(box.extent() / static_cast<double>(side), 1e-100);
  const auto cell_of = [&](const SmallPiece& card) {
    const auto [x, y, z] = ((card.centre - box.low) * (0.999 / step)).as<size_t>();
    return (z * side + y) * side + x;
  };
  std::vector<double> depths(side * side * side), lights(depths.size());
  for (const SmallPiece& card : cards) depths[cell_of(card)] += card.area / 2 / step / step;
  for (const size_t stride : {1UZ, side, side * side}) {
    for (size_t first = 0; first < depths.size(); ++first) {
      if (first / stride % side != 0) continue;
      for (const bool is_back : {false, true}) {
        double light = 1.0 / 6;
        for (size_t i = 0; i < side; ++i) {
          const size_t cell = first + (is_back ? side - 1 - i : i) * stride;
          lights[cell] += light;
          light /= 1 + depths[cell] * (1 + depths[cell] / 2);
        }
      }
    }
  }
  std::vector<double> exposures(cards.size());
  std::ranges::transform(cards, exposures.begin(), [&](const SmallPiece& card) { return lights[cell_of(card)]; });
  return exposures;
}

// By Ward's measure, which thins a crowd where it is dense and spares its fringe.
void list_mergers(std::span<Cluster> clusters, double reach, std::vector<Merger>& mergers) {
  std::vector<Vec3d> centres(clusters.size());
  std::ranges::transform(clusters, centres.begin(), &Cluster::centre);
  const std::vector<std::vector<uint32_t>> nearest = find_nearest(centres, 3);
  for (size_t i = 0; i < clusters.size(); ++i) {
    for (const uint32_t other : nearest[i]) {
      Cluster &a = clusters[i], &b = clusters[other];
      const double distance = length(a.centre - b.centre), weight = a.area * b.area / (a.area + b.area);
      if (distance <= reach) mergers.push_back({weight * distance * distance * (a.importance + b.importance), &a, &b});
    }
  }
}

// The area that each piece is to have: 0 for one that goes.
std::vector<double> share_areas(const Joined& mesh, std::span<const SmallPiece> pieces, size_t triangles,
                                double reach) {
  const std::vector<double> exposures = exposures_of(pieces);
  std::vector<std::vector<Cluster>> crowds;
  for (uint32_t i = 0; i < pieces.size(); ++i) {
    if (i == 0 || pieces[i].part != pieces[i - 1].part) crowds.emplace_back();
    const double seen = hidden_weight + exposures[i];
    crowds.back().push_back(
        {i, pieces[i].centre, pieces[i].area, seen * seen * mesh.importance_of(pieces[i].vertices[0])});
  }
  for (size_t left = mesh.triangles(), before = 0; left > triangles && left != before;) {
    before = left;
    std::vector<Merger> mergers;
    for (std::vector<Cluster>& crowd : crowds) list_mergers(crowd, reach, mergers);
    std::ranges::stable_sort(mergers, {}, &Merger::cost);
    // The dearer ones wait for the next round, which may have better.
    mergers.resize((mergers.size() + 2) / 3);
    std::vector<bool> has_merged(pieces.size());
    for (auto [cost, a, b] : mergers) {
      if (left <= triangles || has_merged[a->card] || has_merged[b->card]) continue;
      has_merged[a->card] = has_merged[b->card] = true;
      const Vec3d centre = a->centre + (b->centre - a->centre) * (b->area / (a->area + b->area));
      if (length(pieces[b->card].centre - centre) < length(pieces[a->card].centre - centre)) std::swap(a, b);
      a->centre = centre;
      a->area += std::exchange(b->area, 0);
      left -= pieces[b->card].triangles.size();
    }
    for (auto& crowd : crowds) std::erase_if(crowd, [](const Cluster& cluster) { return cluster.area == 0; });
  }
  std::vector<double> areas(pieces.size());
  for (const std::vector<Cluster>& crowd : crowds) {
    for (const Cluster& cluster : crowd) areas[cluster.card] = cluster.area;
  }
  return areas;
}

// A quad's corners in order, where its two triangles share an edge.
std::optional<std::array<uint32_t, 4>> corners_of(const Joined& mesh, const SmallPiece& quad) {
  if (quad.triangles.size() != 2 || quad.vertices.size() != 4) return std::nullopt;
  const auto own = std::span(&mesh.indices[size_t{3} * quad.triangles[0]], 3),
             other = std::span(&mesh.indices[size_t{3} * quad.triangles[1]], 3);
  for (size_t i = 0; i < 3; ++i) {
    for (size_t k = 0; k < 3; ++k) {
      if (own[i] == other[(k + 1) % 3] && own[(i + 1) % 3] == other[k]) {
        return std::array{own[i], other[(k + 2) % 3], other[k], own[(i + 2) % 3]};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void halve_plain_quads(Joined& cards, size_t triangles) {
  // The triangle that shares most with a square stands on its base, and is this much higher.
  constexpr float height = 1.2F;
  std::vector<bool> goes(cards.triangles());
  size_t left = cards.triangles();
  const std::vector<SmallPiece> pieces = find_small_pieces(cards, 1);
  // Those that change are spread through the list, which may run from one end of the model to the other.
  const size_t excess = left - std::min(left, triangles);
  for (size_t i = 0; i < pieces.size() && left > triangles; ++i) {
    const SmallPiece& quad = pieces[i];
    if ((cards.triangles() - left) * pieces.size() > i * excess || quad.is_strip() || !quad.is_flat) continue;
    const auto has_own_uv = [&](uint32_t vertex) { return cards.uv(vertex) != cards.uv(quad.vertices[0]); };
    auto corners = corners_of(cards, quad);
    if (!corners || std::ranges::any_of(quad.vertices, has_own_uv)) continue;
    const auto at = [&](size_t k) { return cards.position((*corners)[k % 4]); };
    const auto side = [&](size_t k) { return length(at(k + 1) - at(k)); };
    std::ranges::rotate(*corners, corners->begin() + std::ranges::max({0, 1, 2, 3}, {},
                                                                      [&](size_t k) { return side(k) - side(k + 2); }));
    const Vec3 foot = (at(0) + at(1)) * 0.5F, up = (at(2) + at(3)) * 0.5F - foot;
    const Vec3 half = (at(1) - at(0) + at(2) - at(3)) * (0.5F / height);
    const std::array places{foot - half, foot + half, foot + up * height};
    for (size_t k = 0; k < 3; ++k) {
      cards.indices[size_t{3} * quad.triangles[0] + k] = (*corners)[k];
      cards.move((*corners)[k], places[k]);
    }
    goes[quad.triangles[1]] = true;
    --left;
  }
  cards.drop_triangles([&](size_t triangle) { return goes[triangle]; });
}

void thin_cards(Joined& cards, size_t triangles, double reach, double gain) {
  std::vector<SmallPiece> pieces = find_small_pieces(cards, 1);
  std::vector<double> areas = share_areas(cards, pieces, triangles, reach);
  for (double& area : areas) area *= gain;
  for_each_part(pieces, [&](std::span<const SmallPiece> crowd) {
    grow_cards(cards, crowd, std::span(areas).subspan(crowd.data() - pieces.data(), crowd.size()));
  });
  std::vector<bool> goes(cards.triangles());
  for (size_t i = 0; i < pieces.size(); ++i) {
    for (const uint32_t triangle : pieces[i].triangles) goes[triangle] = areas[i] == 0;
  }
  cards.drop_triangles([&](size_t triangle) { return goes[triangle]; });
}

}  // namespace lodchain

#include "lodchain/cut/cards/growing.hpp"

namespace lodchain {

namespace {

// How far a card may reach out of its crowd, as a share of the crowd's size.
constexpr double overhang = 0.01;
// A card shares its growth with those within this many times its new size.
constexpr double sharing_reach = 3;
// The mean square of the cosine between upright cards' normals and the way up. Cards turned at random have a third.
constexpr double most_tilt = 0.13;

// A crowd's bounds in the directions of a cube's faces, edges and corners.
class Outline {
 public:
  Outline(const Joined& mesh, std::span<const SmallPiece> crowd) {
    for (int i = 0; i < 27; ++i) {
      const Vec3d way = Vector3<int>{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}.as<double>();
      if (length(way) > 0) planes_.push_back({way * (1 / length(way)), -Box::far});
    }
    Box box;
    for (const SmallPiece& card : crowd) {
      for (const uint32_t vertex : card.vertices) {
        const Vec3d place = mesh.position(vertex).as<double>();
        box.add(place);
        for (Plane& plane : planes_) plane.offset = std::max(plane.offset, dot(place, plane.normal));
      }
    }
    slack_ = overhang * box.extent();
  }

  // The move that brings a point in.
  Vec3d push(Vec3d place) const {
    Vec3d move{};
    for (const Plane& plane : planes_)
      move = move - plane.normal * std::max(dot(place + move, plane.normal) - plane.offset, 0.0);
    return move;
  }

  // The share of `move` that a point may make from inside.
  double room(Vec3d place, Vec3d move) const {
    double share = 1;
    for (const Plane& plane : planes_) {
      const double free = std::max(plane.offset - dot(place, plane.normal), 0.0) + slack_;
      if (dot(move, plane.normal) * share > free) share = free / dot(move, plane.normal);
    }
    return share;
  }

 private:
  struct Plane {
    Vec3d normal;
    double offset;
  };

  std::vector<Plane> planes_;
  double slack_;
};

// The direction that a card must keep its length in. Grass faces every way but up, which shows which way up is.
std::optional<Vec3d> spine_of(std::span<const SmallPiece> crowd, const std::vector<std::vector<uint32_t>>& nearest,
                              size_t card) {
  Spread normals;
  double count = 0;
  for (const uint32_t other : nearest[card]) {
    for (const uint32_t next : nearest[other]) normals.add(crowd[next].normal), ++count;
  }
  const Vec3d up = normals.adjugate().main_axis();
  const bool faces_every_way = dot(up, normals.adjugate() * up) > most_tilt * count * count;
  const bool is_along = !crowd[card].is_strip() || std::abs(dot(up, crowd[card].axis)) > 0.6;
  if (faces_every_way && is_along && dot(up, normals * up) < most_tilt * count) return up;
  return crowd[card].is_strip() ? std::optional(crowd[card].axis) : std::nullopt;
}

// From the middle of a card, at the height of `place` along `spine`, out to `place`. This follows any bend or twist.
Vec3d from_spine(const Joined& mesh, const SmallPiece& card, Vec3d spine, Vec3d place) {
  const double window = std::min(card.width, card.length) * 0.4;
  Box section;
  for (const uint32_t triangle : card.triangles) {
    for (size_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
      const Vec3d from = mesh.position(mesh.indices[edge]).as<double>() - place;
      const Vec3d to = mesh.position(mesh.indices[next_corner(edge)]).as<double>() - place;
      const double start = dot(from, spine), end = dot(to, spine);
      if (std::abs(start) <= window) section.add(from);
      for (const double height : {-window, window}) {
        if ((start < height) != (end < height)) section.add(from + (to - from) * ((height - start) / (end - start)));
      }
    }
  }
  const Vec3d out = spine * dot(section.centre(), spine) - section.centre();
  // Where a strip turns across its spine, the section is long.
  return length(out) > card.width ? out * (card.width / length(out)) : out;
}

// How many times larger each card gets. Many that grow a little are less seen than one that grows much, so each
// shares what it has inherited with those round it.
std::vector<double> factors_of(std::span<const SmallPiece> crowd, std::span<const double> areas) {
  std::vector<uint32_t> heirs;
  std::vector<Vec3d> centres;
  for (uint32_t i = 0; i < crowd.size(); ++i) {
    if (areas[i] > 0) heirs.push_back(i), centres.push_back(crowd[i].centre);
  }
  std::vector<std::vector<uint32_t>> groups = find_nearest(centres, 8);
  std::vector<double> factors(crowd.size(), 1);
  for (uint32_t i = 0; i < heirs.size(); ++i) {
    const SmallPiece& card = crowd[heirs[i]];
    const double inherited = areas[heirs[i]] - card.area, reach = sharing_reach * std::sqrt(areas[heirs[i]]);
    std::erase_if(groups[i], [&](uint32_t other) { return length(centres[other] - card.centre) > reach; });
    groups[i].push_back(i);
    double area = 0;
    for (const uint32_t other : groups[i]) area += crowd[heirs[other]].area;
    for (const uint32_t other : groups[i]) factors[heirs[other]] += inherited / area;
  }
  return factors;
}

void grow(Joined& mesh, const SmallPiece& card, double factor, std::optional<Vec3d> spine, const Outline& outline) {
  const std::vector<uint32_t>& vertices = card.vertices;
  std::vector<Vec3d> moves;
  Vec3d push{};
  for (const uint32_t vertex : vertices) {
    const Vec3d place = mesh.position(vertex).as<double>();
    moves.push_back(spine ? from_spine(mesh, card, *spine, place) * (factor - 1)
                          : (place - card.centre) * (std::sqrt(factor) - 1));
    if (!spine) push = push + outline.push(place + moves.back() + push);
  }
  double share = 1;
  for (size_t i = 0; i < vertices.size(); ++i) {
    share = std::min(share, outline.room(mesh.position(vertices[i]).as<double>(), moves[i] + push));
  }
  for (size_t i = 0; i < vertices.size(); ++i) {
    mesh.move(vertices[i], (mesh.position(vertices[i]).as<double>() + (moves[i] + push) * share).as<float>());
  }
}

}  // namespace

void grow_cards(Joined& mesh, std::span<const SmallPiece> crowd, std::span<const double> areas) {
  const Outline outline(mesh, crowd);
  std::vector<Vec3d> centres(crowd.size());
  std::ranges::transform(crowd, centres.begin(), &SmallPiece::centre);
  const std::vector<std::vector<uint32_t>> nearest = find_nearest(centres, 10);
  const std::vector<double> factors = factors_of(crowd, areas);
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (factors[i] > 1) grow(mesh, crowd[i], factors[i], spine_of(crowd, nearest, i), outline);
  }
}

}  // namespace lodchain

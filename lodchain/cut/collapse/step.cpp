#include "lodchain/cut/collapse/step.hpp"

#include <bit>

namespace lodchain {

namespace {

constexpr size_t longest_row = 35;
// The cosines of the most that a face may turn in one step, and in a whole cut.
constexpr float step_turn = 0.25F, whole_turn = 0.1F;
// Quadrics see nothing of a thin piece that folds flat or vanishes.
constexpr double lost_area_weight = 0.3, least_lost_area_weight = 0.00025;
// A face that turns is lit differently.
constexpr double turn_weight = 0.1;
constexpr double attribute_weight = 4;

// The weights of a, b and c in the point of their triangle that is about the nearest to `p`, and how far outside it
// `p` lies. `normal` is their area vector.
std::pair<Vec3, float> weights_in(Vec3 p, Vec3 a, Vec3 b, Vec3 c, Vec3 normal) {
  const float square = dot(normal, normal);
  if (!std::isnormal(square)) return {{1, 0, 0}, std::numeric_limits<float>::max()};
  const float u = dot(area_vector(p, b, c), normal) / square, v = dot(area_vector(a, p, c), normal) / square;
  const Vec3 inside{std::max(u, 0.0F), std::max(v, 0.0F), std::max(1 - u - v, 0.0F)};
  const float sum = inside.x + inside.y + inside.z;
  return {inside * (1 / sum), sum};
}

// Calls `visit` with the place of each bit that is set, the lowest first.
void for_each_bit(uint64_t bits, auto visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<size_t>(std::countr_zero(bits)));
}

uint64_t bit_of(uint32_t node) {
  return uint64_t{1} << (node * 0x9e3779b9U >> 26);
}

}  // namespace

void Step::start_at(uint32_t from) {
  from_ = from;
  const Fan fan = connectivity_.fan_of(from);
  fan_.assign(fan.begin(), fan.end());
  wedges_.clear();
  going_to_ = no_index;
  area_ = 0;
  neighbours_ = 0;
  for (size_t i = 0; i < fan.size(); ++i) {
    const uint32_t vertex = connectivity_.mesh.indices[fan[i].corner];
    const auto known = std::ranges::find(wedges_, vertex, &Wedge::vertex);
    (known == wedges_.end() ? wedges_.emplace_back(vertex) : *known).half_edges |= FanMask{1} << i;
    before_[i] = face_of(connectivity_.point(from), fan[i]);
    area_ += before_[i].area;
    neighbours_ |= bit_of(fan[i].next) | bit_of(fan[i].last);
  }
}

inline Step::Face Step::face_of(Vec3 apex, HalfEdge half_edge) const {
  const Vec3 normal = connectivity_.area_vector_of(apex, half_edge);
  return {normal, length(normal)};
}

inline Step::FanMask Step::mask_with(uint32_t node) const {
  FanMask half_edges = 0;
  for (size_t i = 0; i < fan_.size(); ++i)
    half_edges |= (FanMask{fan_[i].next == node} | FanMask{fan_[i].last == node}) << i;
  return half_edges;
}

// Returns false if that would smear a texture or tear a rig.
bool Step::pair_wedges(uint32_t to, FanMask on_edge) {
  const Joined& mesh = connectivity_.mesh;
  bool is_sound = true;
  for (Wedge& wedge : wedges_) {
    wedge.becomes = wedge.guide = no_index;
    for_each_bit(wedge.half_edges & on_edge, [&](size_t i) {
      const uint32_t across = connectivity_.vertex_at(fan_[i], to);
      if (wedge.becomes == no_index) wedge.becomes = across;
      is_sound &= mesh.is_alike(wedge.becomes, across);
    });
  }
  for (Wedge& wedge : wedges_) {
    if (wedge.becomes != no_index) continue;
    for (uint32_t i = 0; i < wedges_.size(); ++i) {
      const Wedge& other = wedges_[i];
      if (other.becomes == no_index || !mesh.moves_alike(wedge.vertex, other.vertex)) continue;
      if (wedge.guide == no_index || mesh.uv(wedge.vertex) == mesh.uv(other.vertex)) wedge.guide = i;
    }
    is_sound &= wedge.guide != no_index || mesh.tag(wedge.vertex) <= 0;
  }
  return is_sound;
}

// Makes a copy of a travelling wedge's row what it is on arrival. What it shared with its guide, it still shares.
void Step::arrive(const Wedge& wedge, float* row) const {
  if (wedge.guide == no_index) return;
  const Joined& mesh = connectivity_.mesh;
  const float *before = mesh.row(wedges_[wedge.guide].vertex), *after = mesh.row(wedges_[wedge.guide].becomes);
  const auto follow = [&](size_t start, size_t width) {
    if (start != 0 && std::equal(row + start, row + start + width, before + start)) {
      std::copy_n(after + start, width, row + start);
    }
  };
  follow(mesh.layout.normal, 3);
  follow(mesh.layout.uv, 2);
  follow(mesh.layout.colour, 4);
  follow(mesh.layout.motion, mesh.layout.stride() - mesh.layout.motion);
}

// How far the attributes change where the wedge stood, times the area that shows it.
double Step::attribute_cost(const Wedge& wedge, uint32_t to, FanMask off_edge) const {
  const Joined& mesh = connectivity_.mesh;
  const HalfEdge* under = nullptr;
  std::pair<Vec3, float> best;
  float area = 0;
  for_each_bit(wedge.half_edges & off_edge, [&](size_t i) {
    const HalfEdge& half_edge = fan_[i];
    area += after_[i].area;
    const auto found =
        weights_in(connectivity_.point(from_), connectivity_.point(to), connectivity_.point(half_edge.next),
                   connectivity_.point(half_edge.last), after_[i].normal);
    if (under != nullptr && found.second >= best.second) return;
    under = &half_edge;
    best = found;
  });
  if (under == nullptr) return 0;
  const size_t stride = mesh.layout.stride();
  const float* apex = mesh.row(wedge.becomes == no_index ? wedge.vertex : wedge.becomes);
  std::array<float, longest_row> arrived;
  if (wedge.guide != no_index) {
    std::copy_n(apex, stride, arrived.data());
    arrive(wedge, arrived.data());
    apex = arrived.data();
  }
  const float *old = mesh.row(wedge.vertex), *next = mesh.row(connectivity_.vertex_at(*under, under->next)),
              *last = mesh.row(connectivity_.vertex_at(*under, under->last));
  float sum = 0;
  for (size_t k = 3; k < stride; ++k) {
    const float change = (dot(best.first, {apex[k], next[k], last[k]}) - old[k]) * mesh.layout.attributes[k - 3].weight;
    sum += change * change;
  }
  return area * sum;
}

inline bool Step::keeps_facing(size_t half_edge, Face after) const {
  const Vec3 first = connectivity_.facing[fan_[half_edge].corner / 3];
  const Face before = before_[half_edge];
  return (dot(before.normal, after.normal) > step_turn * after.area * before.area &&
          dot(first, after.normal) > whole_turn * after.area) ||
         first == Vec3{};
}

bool Step::keeps_facing(Vec3 apex) const {
  for (size_t i = 0; i < fan_.size(); ++i) {
    if (!keeps_facing(i, face_of(apex, fan_[i]))) return false;
  }
  return true;
}

// Lists the triangles on the edge, and those that would come to lie on one another. Back to back both go, which opens
// no edge. Returns whether the link condition holds (Dey and others, Topology Preserving Edge Contraction, 1999).
bool Step::find_going(uint32_t to) {
  if (std::exchange(going_to_, to) == to) return keeps_links_;
  going_.clear();
  const FanMask on_edge = going_mask_ = mask_with(to);
  for_each_bit(on_edge, [&](size_t i) { going_.push_back(fan_[i].corner / 3); });
  bool keeps_links =
      going_.size() < 2 || !connectivity_.nodes[from_].is_on_border || !connectivity_.nodes[to].is_on_border;
  if (connectivity_.nodes[to].triangles > widest_fan) return keeps_links_ = false;
  for (const HalfEdge other : connectivity_.fan_of(to)) {
    if ((neighbours_ & bit_of(other.next)) == 0 || other.has(from_)) continue;
    const FanMask beside = mask_with(other.next);
    if (beside == 0) continue;
    keeps_links &= (beside & on_edge) != 0;
    if ((neighbours_ & bit_of(other.last)) == 0) continue;
    for (FanMask alike = beside & mask_with(other.last) & ~going_mask_; alike != 0; alike &= alike - 1) {
      const int i = std::countr_zero(alike);
      going_mask_ |= FanMask{1} << i;
      going_.push_back(fan_[i].corner / 3);
      if (fan_[i].next != other.last) continue;
      going_.push_back(other.corner / 3);
      break;
    }
  }
  return keeps_links_ = keeps_links;
}

bool Step::is_allowed(uint32_t to) {
  const bool keeps_links = find_going(to);
  const auto is_locked = [&](uint32_t node) { return connectivity_.nodes[node].is_locked; };
  const auto part_of = [&](uint32_t triangle) { return connectivity_.part_of[triangle]; };
  // A piece that is open anyway may close its holes and handles, where nothing relies on its edges.
  const bool is_careful = connectivity_.has_locks || (rules_ == Rules::strict && !connectivity_.mesh.is_guided &&
                                                      connectivity_.is_closed[part_of(going_[0])] != 0);
  if (is_careful && !keeps_links) return false;
  const auto has_locked_edge = [&](HalfEdge half_edge) {
    return is_locked(half_edge.next) && is_locked(half_edge.last);
  };
  if (going_.size() >= fan_.size() && std::ranges::any_of(fan_, has_locked_edge)) return false;
  if (rules_ == Rules::none) return going_.size() < connectivity_.triangles;
  return std::ranges::all_of(going_, [&](uint32_t triangle) {
    const uint32_t left = connectivity_.triangles_of_part[part_of(triangle)];
    return left > going_.size() || left > std::ranges::count(going_, part_of(triangle), part_of);
  });
}

double Step::extra_cost(uint32_t to, double limit) {
  const bool is_strict = rules_ == Rules::strict;
  const FanMask on_edge = mask_with(to), off_edge = ~on_edge & ~FanMask{0} >> (64 - fan_.size());
  float turned = 0;
  FanMask flipped = 0;
  for_each_bit(off_edge, [&](size_t i) {
    const Face after = after_[i] = face_of(connectivity_.point(to), fan_[i]);
    turned += std::abs(after.area - dot(after.normal, connectivity_.facing[fan_[i].corner / 3]));
    flipped |= FanMask{!keeps_facing(i, after)} << i;
  });
  double cost = turn_weight * turned * std::sqrt(area_);
  if (cost >= limit || !is_allowed(to) || (is_strict && (flipped & ~going_mask_) != 0)) return forbidden;
  float lost = area_;
  for_each_bit(off_edge, [&](size_t i) { lost += (going_mask_ >> i & 1) != 0 ? after_[i].area : -after_[i].area; });
  cost += std::abs(lost) * (lost_area_weight * std::sqrt(std::abs(lost)) + least_lost_area_weight);
  if (cost >= limit || (!pair_wedges(to, on_edge) && is_strict)) return forbidden;
  if (connectivity_.mesh.layout.attributes.empty()) return cost;
  for (const Wedge& wedge : wedges_) {
    cost += attribute_weight * std::sqrt(area_) * attribute_cost(wedge, to, off_edge);
    if (cost >= limit) return forbidden;
  }
  return cost;
}

void Step::take(uint32_t to) {
  Joined& mesh = connectivity_.mesh;
  find_going(to);
  pair_wedges(to, mask_with(to));
  for (const Wedge& wedge : wedges_) {
    arrive(wedge, mesh.row(wedge.vertex));
    // A level finds a vertex's bones and morphs through its origin.
    if (wedge.guide != no_index && mesh.tag(wedge.vertex) != 0) {
      mesh.origins[wedge.vertex] = mesh.origins[wedges_[wedge.guide].becomes];
    }
  }
  for (const Wedge& wedge : wedges_) {
    if (wedge.becomes == no_index) continue;
    for_each_bit(wedge.half_edges, [&](size_t i) { mesh.indices[fan_[i].corner] = wedge.becomes; });
  }
  for (const uint32_t triangle : going_) connectivity_.remove(triangle);
  connectivity_.attach(from_, to);
}

}  // namespace lodchain

#include "lodchain/bake/unwrap/charts.hpp"

#include <utility>

namespace lodchain::uv {

namespace {

// Flattening takes time by the square of this.
constexpr size_t most_faces = 2000;
// A chart tries only its best neighbours, since each try flattens all of it.
constexpr size_t most_tries = 8;
// As shares of the atlas. Larger charts leave gaps that the others cannot fill.
constexpr double most_area = 0.1, most_length = 0.8;
// Charts under the first share of the atlas fill the gaps between the others, which may cover the second share.
constexpr double filler_area = 0.005, most_in_large = 0.88 * nominal_cover;
// The least share of its convex hull that a chart fills.
constexpr double least_solidity = 0.78;
// Any chart may have the first stretch, and more by the share of its texels that a weld saves in gutters.
constexpr double usual_stretch = 0.02, stretch_per_saving = 0.15, most_stretch = 0.05;
// Densities within this factor may share a chart.
constexpr double like_density = 1.5;

// How a chart must move to meet another along the edges that are to be welded.
struct Seam {
  std::vector<uint32_t> edges;  // The moving chart's.
  Point turn, shift;
  double length = 0, square_gap = 0;  // The mean that the move leaves.
};

double if_large(double texels) {
  return texels > filler_area * nominal_side * nominal_side ? texels : 0;
}

class Grower {
 public:
  Grower(const Surface& surface, double gutter)
      : surface_(surface),
        gutter_(gutter),
        charts_(surface.faces.size()),
        stamps_(charts_.size()),
        owners_(charts_.size()),
        slots_(charts_.size()),
        visits_(charts_.size()),
        vertices_(surface.indices.size()),
        is_welded_(surface.indices.size()) {
    for (uint32_t i = 0; i < charts_.size(); ++i) {
      const Face& face = surface.faces[i];
      const std::vector<Point> points{0, turned(face.gradients[2]) * (-2 * face.area),
                                      turned(face.gradients[1]) * (2 * face.area)};
      charts_[i] = {{i}, {0, 1, 2}, points, {0, 1, 2}, points, face.area, face.density};
      owners_[i] = i;
      in_large_ += if_large(charts_[i].texels());
    }
  }

  std::vector<Chart> grow() && {
    // By count of faces. A chart that has grown since is in a later list too.
    std::vector<std::vector<uint32_t>> waiting(most_faces + 1);
    waiting[1] = owners_;
    for (size_t size = 1; size < most_faces; ++size) {
      for (const uint32_t chart : waiting[size]) {
        if (charts_[chart].faces.size() != size) continue;
        const std::vector<uint32_t> neighbours = neighbours_of(chart);
        const bool has_grown = std::ranges::any_of(neighbours, [&](uint32_t other) { return merge(chart, other); });
        (has_grown ? stamps_[chart].grown : stamps_[chart].stuck) = ++clock_;
        if (has_grown) waiting[charts_[chart].faces.size()].push_back(chart);
      }
    }
    std::erase_if(charts_, [](const Chart& chart) { return chart.faces.empty(); });
    return std::move(charts_);
  }

 private:
  Point point(uint32_t corner) const { return charts_[owners_[corner / 3]].point(3 * slots_[corner / 3] + corner % 3); }
  uint32_t twin(uint32_t edge) const { return surface_.twins[edge]; }
  uint32_t beyond(uint32_t edge) const { return twin(edge) == no_index ? no_index : owners_[twin(edge) / 3]; }

  uint32_t next_on_border(uint32_t edge) const {
    for (edge = next_corner(edge); is_welded_[edge] != 0;) edge = next_corner(twin(edge));
    return edge;
  }

  // The best first: those that share a long, flat border for their size. Seams are then short, and lie in creases.
  std::vector<uint32_t> neighbours_of(uint32_t chart) const {
    std::vector<std::pair<double, uint32_t>> scores;
    for (const uint32_t own : charts_[chart].border) {
      const uint32_t edge = charts_[chart].surface_corner(own), other = beyond(edge);
      if (other == no_index || other == chart || stamps_[other].stuck > stamps_[chart].grown) continue;
      const double flatness = (1.1 + dot(surface_.faces[edge / 3].normal, surface_.faces[twin(edge) / 3].normal)) / 2;
      auto found = std::ranges::find(scores, other, &std::pair<double, uint32_t>::second);
      if (found == scores.end()) found = scores.insert(found, {0, other});
      found->first -= surface_.edge_length(edge) * flatness * flatness * flatness * flatness;
    }
    for (auto& [score, other] : scores) score /= std::sqrt(charts_[chart].area + charts_[other].area);
    std::ranges::sort(scores);
    std::vector<uint32_t> neighbours(std::min(scores.size(), most_tries));
    for (size_t i = 0; i < neighbours.size(); ++i) neighbours[i] = scores[i].second;
    return neighbours;
  }

  // Two charts may meet in several places, as the halves of a tube do. They are fitted along the unbroken run that has
  // their longest edge, and welded elsewhere only if that fits too.
  Seam seam_between(uint32_t chart, uint32_t other) const {
    std::vector<uint32_t> shared;
    for (const uint32_t own : charts_[chart].border) {
      const uint32_t edge = charts_[chart].surface_corner(own);
      if (beyond(edge) == other) shared.push_back(edge);
    }
    const uint32_t longest = std::ranges::max(shared, {}, [&](uint32_t edge) { return surface_.edge_length(edge); });
    Seam seam{{longest}};
    // Onwards along the other chart's border is backwards along this one's. A ring is done after the first way.
    bool is_ring = false;
    for (const bool is_back : {false, true}) {
      for (uint32_t edge = is_back ? twin(longest) : longest; !is_ring && seam.edges.size() < shared.size();) {
        const uint32_t next = next_on_border(edge);
        if (twin(next) != previous_on_border(twin(edge))) break;
        is_ring = next == longest;
        if (is_ring) break;
        seam.edges.push_back(is_back ? twin(next) : next);
        edge = next;
      }
    }
    fit(seam);
    const double margin = gutter_ / 2 / charts_[chart].density,
                 allowed = std::max(4 * seam.square_gap, margin * margin);
    for (const uint32_t edge : shared) {
      if (seam.edges.size() == shared.size()) break;
      if (square_gap(seam, edge) < allowed && std::ranges::find(seam.edges, edge) == seam.edges.end()) {
        seam.edges.push_back(edge);
      }
    }
    return seam;
  }

  uint32_t previous_on_border(uint32_t edge) const {
    for (edge = Surface::previous(edge); is_welded_[edge] != 0;) edge = Surface::previous(twin(edge));
    return edge;
  }

  // Each end of an edge, with where the chart beyond has it.
  std::array<std::pair<Point, Point>, 2> ends_of(uint32_t edge) const {
    return {{{point(edge), point(next_corner(twin(edge)))}, {point(next_corner(edge)), point(twin(edge))}}};
  }

  double square_gap(const Seam& seam, uint32_t edge) const {
    double sum = 0;
    for (const auto& [from, to] : ends_of(edge)) {
      const Point gap = from * seam.turn + seam.shift - to;
      sum += dot(gap, gap);
    }
    return sum / 2;
  }

  // By least squares.
  void fit(Seam& seam) const {
    Point from_sum, to_sum, products;
    for (const uint32_t edge : seam.edges) {
      const double weight = surface_.edge_length(edge) / 2;
      for (const auto& [from, to] : ends_of(edge)) {
        from_sum += from * weight, to_sum += to * weight, products += to * conj(from) * weight;
      }
      seam.length += 2 * weight;
    }
    seam.turn = unit(products - to_sum * conj(from_sum) / seam.length);
    seam.shift = (to_sum - from_sum * seam.turn) / seam.length;
    for (const uint32_t edge : seam.edges) {
      seam.square_gap += square_gap(seam, edge) * surface_.edge_length(edge) / seam.length;
    }
  }

  bool packs_well(const Chart& a, const Chart& b, const Seam& seam, double density) const {
    std::vector<Point> points;
    points.reserve(a.hull.size() + b.hull.size());
    points = b.hull;
    for (const Point p : a.hull) points.push_back(p * seam.turn + seam.shift);
    const std::vector<Point> hull = convex_hull(std::move(points));
    const Rectangle box = bounds_of(hull);
    const double margin = gutter_ / 2 / density, room = area_with_margin(hull, margin);
    if (length({box.width(), box.height()}) * density > most_length * nominal_side) return false;
    return room <= area_with_margin(a.hull, margin) + area_with_margin(b.hull, margin) ||
           area_with_margin(hull, 0) - a.area - b.area <= room * (1 - least_solidity);
  }

  // Lists the faces that welds connect, breadth first, and numbers their vertices backwards. That is the reverse
  // Cuthill-McKee order, which keeps the flattening's matrix narrow.
  void gather(uint32_t first, Chart& chart) {
    chart.faces.push_back(first);
    visits_[first] = ++clock_;
    for (size_t i = 0; i < chart.faces.size(); ++i) {
      for (uint32_t k = 0; k < 3; ++k) {
        const uint32_t edge = 3 * chart.faces[i] + k;
        vertices_[edge] = no_index;
        if (is_welded_[edge] == 0) {
          chart.border.push_back(3 * i + k);
        } else if (std::exchange(visits_[twin(edge) / 3], clock_) != clock_) {
          chart.faces.push_back(twin(edge) / 3);
        }
      }
    }
    uint32_t count = 0;
    chart.indices.resize(3 * chart.faces.size());
    for (uint32_t own = 0; own < chart.indices.size(); ++own) {
      const uint32_t start = chart.surface_corner(own);
      if (vertices_[start] == no_index) number_fan(start, count++);
      chart.indices[own] = vertices_[start];
    }
    for (uint32_t& index : chart.indices) index = count - 1 - index;
    chart.points.resize(count);
  }

  void number_fan(uint32_t start, uint32_t number) {
    vertices_[start] = number;
    for (uint32_t corner = start; is_welded_[corner] != 0;) {
      corner = next_corner(twin(corner));
      if (corner == start) return;
      vertices_[corner] = number;
    }
    for (uint32_t corner = start; is_welded_[Surface::previous(corner)] != 0;) {
      corner = twin(Surface::previous(corner));
      vertices_[corner] = number;
    }
  }

  void set_welded(const Seam& seam, bool is_welded) {
    for (const uint32_t edge : seam.edges) is_welded_[edge] = is_welded_[twin(edge)] = is_welded ? 1 : 0;
  }

  // `chart` takes in `other`, if the result will do.
  bool merge(uint32_t chart, uint32_t other) {
    const Chart &a = charts_[chart], &b = charts_[other];
    const double texels = a.texels() + b.texels();
    const double added = if_large(texels) - if_large(a.texels()) - if_large(b.texels());
    if (added > 1 && in_large_ + added > most_in_large * nominal_side * nominal_side) return false;
    if (a.faces.size() + b.faces.size() > most_faces || texels > most_area * nominal_side * nominal_side) return false;
    Chart both{.area = a.area + b.area, .density = std::sqrt(texels / (a.area + b.area))};
    const Seam seam = seam_between(chart, other);
    const double saved = seam.length * both.density * gutter_;
    const auto [low, high] = std::minmax(a.density, b.density);
    if (high > like_density * low && std::min(a.area, b.area) * (high * high - low * low) > saved) return false;
    const double allowed = std::min(usual_stretch + stretch_per_saving * saved / texels, most_stretch);
    if (seam.square_gap > allowed * both.area || !packs_well(a, b, seam, both.density)) return false;

    set_welded(seam, true);
    both.faces.reserve(a.faces.size() + b.faces.size());
    both.border.reserve(a.border.size() + b.border.size());
    gather(b.faces.back(), both);
    const std::vector<Point> turns_a = turns_of(surface_, a), turns_b = turns_of(surface_, b);
    std::vector<Point> turns(both.faces.size());
    for (size_t i = 0; i < turns.size(); ++i) {
      const uint32_t face = both.faces[i];
      turns[i] = owners_[face] == chart ? turns_a[slots_[face]] * seam.turn : turns_b[slots_[face]];
    }
    flatten(surface_, both, std::move(turns));
    if (stretch_of(surface_, both) > allowed || overlaps_itself(surface_, both, gutter_)) {
      set_welded(seam, false);
      return false;
    }

    both.hull.reserve(both.border.size());
    for (const uint32_t edge : both.border) both.hull.push_back(both.point(edge));
    both.hull = convex_hull(std::move(both.hull));
    for (uint32_t i = 0; i < both.faces.size(); ++i) owners_[both.faces[i]] = chart, slots_[both.faces[i]] = i;
    in_large_ += added;
    charts_[chart] = std::move(both);
    charts_[other] = {};
    return true;
  }

  // When a chart last changed, and when it found no neighbour to weld to. No pair is tried twice.
  struct Stamps {
    uint32_t grown = 0, stuck = 0;
  };

  const Surface& surface_;
  double gutter_;
  std::vector<Chart> charts_;
  std::vector<Stamps> stamps_;
  std::vector<uint32_t> owners_, slots_;  // For each face, its chart and its place in it.
  std::vector<uint32_t> visits_;          // For each face, when `gather` last met it.
  std::vector<uint32_t> vertices_;        // For each corner, in `gather`.
  std::vector<uint8_t> is_welded_;        // For each edge.
  uint32_t clock_ = 0;
  double in_large_ = 0;  // The texels of all charts that are no fillers.
};

}  // namespace

std::vector<Chart> grow_charts(const Surface& surface, double gutter) {
  return Grower(surface, gutter).grow();
}

}  // namespace lodchain::uv

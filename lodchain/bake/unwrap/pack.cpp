#include "lodchain/bake/unwrap/pack.hpp"

#include <bit>
#include <map>

#include "lodchain/bake/unwrap/mask.hpp"
#include "lodchain/error.hpp"

namespace lodchain::uv {

namespace {

// In cells. A thinner chart is widened, so that it has texels all along, and it still fits in one row.
constexpr double least_extent = 0.7;
// A chart that is longer than the image is squeezed by up to this factor, rather than make all others small.
constexpr double most_squeeze = 2;
// A chart that finds no place shrinks by this factor, at most three times, while the mean texel grows by under
// `most_loss`.
constexpr double shrinking = 0.9, most_loss = 0.03;
// The search for the share of the grid that charts and gutters can fill.
constexpr double first_fill = 0.86, first_step = 0.04, last_step = 0.015;

// What charts are packed on.
struct Grid {
  explicit Grid(size_t image_side) : texels(image_side), cell(std::bit_ceil((image_side + 1023) / 1024)) {
    margin = side() > 512 ? 2 : side() > 256 ? 1.5 : 1;
  }

  int side() const { return texels / cell; }
  // For charts that do not fit: cells as small as texels, then narrower gutters, and at last cells smaller than texels.
  void refine() {
    if (cell <= 1 && margin > 0) {
      margin = margin > 1 ? margin - 0.5 : margin > 0.75 ? 0.75 : 0;
    } else if (2 * side() <= Occupancy::largest_side) {
      cell /= 2;
    } else {
      throw MeshError("it has too many loose pieces for one texture; lower the cap");
    }
  }

  double texels, cell;  // Along the image, and along a cell.
  double margin;        // Half a gutter, in cells.
};

// A chart at its density and best angle. The middle of its largest face is the origin, and goes on a texel's centre.
struct Piece {
  explicit Piece(Chart& flat) : chart(&flat), area(flat.texels()) {
    Point middle;
    double largest = 0;
    for (size_t i = 0; i < flat.indices.size(); i += 3) {
      const Point a = flat.point(i), b = flat.point(i + 1), c = flat.point(i + 2);
      if (cross(b - a, c - a) > largest) largest = cross(b - a, c - a), middle = (a + b + c) / 3.0;
    }
    const Point turn = best_turn(flat.hull) * flat.density;
    for (Point& point : flat.points) point = (point - middle) * turn;
    box = bounds_of(flat.points);
    for (const uint32_t edge : flat.border) perimeter += length(flat.point(next_corner(edge)) - flat.point(edge));
  }

  Chart* chart;
  Rectangle box;
  double area, perimeter = 0;
};

// From a piece to the grid.
struct Placement {
  Point operator()(Point p) const { return Point(p.real() * scale_x, p.imag() * scale_y) * turn + shift; }

  double scale_x, scale_y;
  Point turn = 1, shift;
};

// One try at fitting all pieces, each in the lowest place that any of its four quarter turns has.
class Sheet {
 public:
  explicit Sheet(const Grid& grid) : grid_(grid), occupancy_(grid.side()) {}

  std::optional<Placement> place(const Piece& piece, double scale) {
    const auto along = [&](double extent) {
      return std::clamp(scale * extent, least_extent, grid_.side() - 2 * grid_.margin - 1) / extent;
    };
    Placement placement{along(piece.box.width()), along(piece.box.height())};
    best_.reset();
    for (const Point turn : {Point(1), Point(0, 1)}) {
      placement.turn = turn;
      const Mask mask = mask_of(piece, placement);
      consider(mask, placement);
      consider(upside_down(mask),
               {placement.scale_x, placement.scale_y, -turn, Point(mask.width, mask.height) - placement.shift});
    }
    if (!best_) return std::nullopt;
    occupancy_.fill(best_->mask, best_->cell);
    best_->placement.shift += Point(best_->cell.x, best_->cell.y);
    return best_->placement;
  }

 private:
  struct Choice {
    Mask mask;
    Placement placement;
    Cell cell;
    double height;  // Of its centre of mass.
  };

  // Sets the shift, so that the piece is in the mask.
  Mask mask_of(const Piece& piece, Placement& placement) {
    placement.shift = 0;
    Rectangle box;
    box.add(placement({piece.box.left, piece.box.bottom}));
    box.add(placement({piece.box.right, piece.box.top}));
    const double centre = 0.5 / std::max(grid_.cell, 1.0), margin = grid_.margin;
    const auto shift_past = [&](double low) { return std::ceil(margin - low - centre) + centre; };
    placement.shift = {shift_past(box.left), shift_past(box.bottom)};
    const Chart& chart = *piece.chart;
    outline_.clear();
    for (const uint32_t edge : chart.border) {
      outline_.push_back({placement(chart.point(edge)), placement(chart.point(next_corner(edge)))});
    }
    return rasterise(outline_, margin, std::ceil(box.right + placement.shift.real() + margin),
                     std::ceil(box.top + placement.shift.imag() + margin));
  }

  // To three binary digits.
  static int rounded(unsigned size) {
    const int shift = std::max<int>(std::bit_width(size) - 3, 0);
    return size >> shift << shift;
  }

  void consider(const Mask& mask, const Placement& placement) {
    double cells = 0, moment = 0;
    for (const Mask::Run& run : mask.runs) cells += run.end - run.first, moment += (run.end - run.first) * run.row;
    int last = grid_.side() - mask.height;
    if (best_) last = std::min<int>(last, std::ceil(best_->height - moment / cells) - 1);
    int& first = full_rows_[{rounded(mask.width), rounded(mask.height), rounded(cells)}];
    const std::optional<Cell> cell = occupancy_.find(mask, first, last);
    if (cell) best_ = {mask, placement, *cell, cell->y + moment / cells};
    if (best_) first = std::max(first, cell ? cell->y : last);
  }

  Grid grid_;
  Occupancy occupancy_;
  // By a mask's rough width, height and area: the rows that had no place for the last like it, and are not searched.
  std::map<std::array<int, 3>, int> full_rows_;
  std::vector<Segment> outline_;
  std::optional<Choice> best_;
};

// Empty if they do not fit.
std::vector<Placement> place_all(std::span<const Piece> pieces, const Grid& grid, double scale, double area) {
  Sheet sheet(grid);
  std::vector<Placement> placements;
  double loss = 0;
  for (const Piece& piece : pieces) {
    std::optional<Placement> placement = sheet.place(piece, scale);
    double size = 1;
    for (int tries = 0; !placement; ++tries) {
      size *= shrinking;
      if (tries == 3 || loss + piece.area * (1 / (size * size) - 1) > most_loss * area) return {};
      placement = sheet.place(piece, scale * size);
    }
    loss += piece.area * (1 / (size * size) - 1);
    placements.push_back(*placement);
  }
  return placements;
}

// Searches for the largest share of the grid that the pieces and their gutters can fill. Empty if the gutters would
// leave next to nothing.
std::vector<Placement> place_largest(std::span<const Piece> pieces, const Grid& grid) {
  double area = 0, perimeter = 0, longest = 0;
  for (const Piece& piece : pieces) {
    area += piece.area, perimeter += piece.perimeter, longest = std::max(longest, piece.box.width());
  }
  const double cells = grid.side() * grid.side(), band = perimeter * (grid.margin + 0.5);
  const double smallest = 2 * std::ceil(grid.margin) + 1, least = pieces.size() * smallest * smallest;
  if (least > 0.6 * cells) return {};
  std::vector<Placement> best;
  bool has_failed = false;
  for (double fill = first_fill, step = first_step; fill * cells > least && step > last_step;) {
    // Solves area * scale^2 + band * scale + least = fill * cells.
    const double wanted = (std::sqrt(band * band + 4 * area * (fill * cells - least)) - band) / (2 * area);
    const double scale = std::min(wanted, most_squeeze * grid.side() / longest);
    std::vector<Placement> placements = place_all(pieces, grid, scale, area);
    const bool fits = !placements.empty();
    if (fits) best = std::move(placements);
    if (fits && scale < wanted) break;
    has_failed |= !fits;
    if (has_failed && !best.empty()) step /= 2;
    fill += fits ? step : -step;
  }
  return best;
}

}  // namespace

double usual_gutter(size_t side) {
  const Grid grid(side);
  return 2 * grid.margin / grid.side();
}

void pack(std::span<Chart> charts, size_t side) {
  std::vector<Piece> pieces(charts.begin(), charts.end());
  // Long ones are as hard to place as large ones.
  std::ranges::stable_sort(pieces, std::greater{}, [](const Piece& piece) {
    return piece.box.width() * (piece.box.height() + piece.box.width() / 4);
  });
  Grid grid(side);
  std::vector<Placement> placements;
  while ((placements = place_largest(pieces, grid)).empty()) grid.refine();
  for (size_t i = 0; i < pieces.size(); ++i) {
    for (Point& point : pieces[i].chart->points) point = placements[i](point) * (grid.cell / side);
  }
}

}  // namespace lodchain::uv

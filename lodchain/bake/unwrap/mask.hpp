// Shapes on a grid of cells.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "lodchain/bake/unwrap/plane.hpp"

namespace lodchain::uv {

using Segment = std::array<Point, 2>;

struct Mask {
  struct Run {
    int row, first, end;
  };

  int width = 0, height = 0;
  std::vector<Run> runs;
};

// Every cell that is within `margin` of the shape that `outline` bounds. The shape must be that far inside the mask.
Mask rasterise(std::span<const Segment> outline, double margin, int width, int height);

Mask upside_down(Mask mask);

struct Cell {
  int x, y;
};

// Which cells of a square are free.
class Occupancy {
 public:
  static constexpr int largest_side = 64 * 64;

  explicit Occupancy(int side);

  // The leftmost place for `mask` in the lowest row from `first` to `last` that has one.
  std::optional<Cell> find(const Mask& mask, int first, int last) const;
  void fill(const Mask& mask, Cell at);

 private:
  static constexpr int levels = 8;
  struct Probe;

  std::optional<int> find_in_row(std::span<Probe> probes, int row) const;

  int side_, words_;
  // By level, row and word: a bit for each cell that starts a free run of 2 to the power of the level. A run of any
  // length is then tested at 64 places at once.
  std::vector<uint64_t> bits_;
  std::vector<uint64_t> summaries_;  // By level and row: a bit for each word that is not 0.
};

}  // namespace lodchain::uv

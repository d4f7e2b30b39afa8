#pragma once

#include <cstdint>

#include "lodchain/bake/unwrap/plane.hpp"

namespace lodchain::uv {

// A symmetric, positive definite matrix that keeps each row from its first entry to the diagonal. Its Cholesky factor
// fits in the same room (Jennings, "A compact storage scheme for the solution of symmetric linear simultaneous
// equations", 1966).
class SkylineMatrix {
 public:
  // All zeros. `firsts` has each row's first column.
  explicit SkylineMatrix(std::vector<uint32_t> firsts);

  double& at(uint32_t row, uint32_t column) { return cells_[diagonals_[row] - (row - column)]; }
  void factor();
  // After `factor`. Replaces a right-hand side with its solution.
  void solve(std::span<Point> values) const;

 private:
  std::vector<uint32_t> firsts_, diagonals_;
  std::vector<double> cells_;  // The factor's diagonal is kept inverted.
};

}  // namespace lodchain::uv

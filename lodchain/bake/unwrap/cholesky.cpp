#include "lodchain/bake/unwrap/cholesky.hpp"

namespace lodchain::uv {

namespace {

// Four sums at once, since each addition waits for the last.
template <typename T>
T sum_of_products(const double* a, const T* b, size_t count) {
  T sums[4]{};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (size_t k = 0; k < 4; ++k) sums[k] += a[i + k] * b[i + k];
  }
  for (; i < count; ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

}  // namespace

SkylineMatrix::SkylineMatrix(std::vector<uint32_t> firsts) : firsts_(std::move(firsts)), diagonals_(firsts_.size()) {
  uint32_t size = 0;
  for (uint32_t row = 0; row < firsts_.size(); ++row) {
    size += row - firsts_[row] + 1;
    diagonals_[row] = size - 1;
  }
  cells_.resize(size);
}

void SkylineMatrix::factor() {
  for (uint32_t row = 0; row < firsts_.size(); ++row) {
    for (uint32_t column = firsts_[row]; column <= row; ++column) {
      const uint32_t first = std::max(firsts_[row], firsts_[column]);
      const double rest = at(row, column) - sum_of_products(&at(row, first), &at(column, first), column - first);
      at(row, column) = column < row ? rest * at(column, column) : 1 / std::sqrt(rest);
    }
  }
}

void SkylineMatrix::solve(std::span<Point> values) const {
  for (size_t row = 0; row < values.size(); ++row) {
    const size_t count = row - firsts_[row];
    const double* cells = &cells_[diagonals_[row] - count];
    values[row] = (values[row] - sum_of_products(cells, &values[firsts_[row]], count)) * cells[count];
  }
  for (size_t row = values.size(); row-- > 0;) {
    const size_t count = row - firsts_[row];
    const double* cells = &cells_[diagonals_[row] - count];
    const Point value = values[row] *= cells[count];
    for (size_t i = 0; i < count; ++i) values[firsts_[row] + i] -= cells[i] * value;
  }
}

}  // namespace lodchain::uv

#include "lodchain/watertight.hpp"

#include <meshoptimizer.h>

namespace lodchain {

Closure check_closure(const Shape& shape, std::span<const uint32_t> parts) {
  std::vector<Vec3> corners;
  for (const uint32_t part : parts) {
    for (const uint32_t vertex : shape[part].indices) corners.push_back(shape[part].positions[vertex]);
  }
  std::vector<uint32_t> place(corners.size());
  meshopt_generatePositionRemap(place.data(), &corners[0].x, corners.size(), sizeof(Vec3));

  std::vector<std::pair<uint32_t, uint32_t>> rising, falling, unmatched;
  double volume = 0;
  for (size_t i = 0; i < corners.size(); i += 3) {
    const auto at = [&](size_t k) { return corners[i + k].as<double>() - corners[0].as<double>(); };
    volume += dot(at(0), cross(at(1), at(2)));
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t from = place[i + k], to = place[i + (k + 1) % 3];
      if (from != to) (from < to ? rising : falling).emplace_back(std::minmax(from, to));
    }
  }
  std::ranges::sort(rising);
  std::ranges::sort(falling);
  std::ranges::set_symmetric_difference(rising, falling, std::back_inserter(unmatched));
  return {unmatched.size(), volume < 0};
}

}  // namespace lodchain

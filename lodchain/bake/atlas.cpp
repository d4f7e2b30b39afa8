#include "lodchain/bake/atlas.hpp"

#include "lodchain/bake/unwrap/charts.hpp"
#include "lodchain/bake/unwrap/pack.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

Atlas unwrap(std::span<const Vec3> positions, std::span<const uint32_t> indices, std::span<const float> densities,
             size_t side) {
  if (indices.empty()) return {};
  const PhaseTimer timer(Phase::unwrap);
  std::vector<uv::Chart> charts =
      uv::grow_charts(uv::Surface(positions, indices, densities), uv::usual_gutter(side) * uv::nominal_side);
  uv::pack(charts, side);

  Atlas atlas{.indices = std::vector<uint32_t>(indices.size()), .charts = std::vector<uint32_t>(indices.size() / 3)};
  for (uint32_t number = 0; number < charts.size(); ++number) {
    const uv::Chart& chart = charts[number];
    const size_t first = atlas.uvs.size();
    for (const uv::Point p : chart.points)
      atlas.uvs.push_back({static_cast<float>(p.real()), static_cast<float>(p.imag())});
    atlas.origins.resize(atlas.uvs.size());
    for (uint32_t own = 0; own < chart.indices.size(); ++own) {
      const uint32_t corner = chart.surface_corner(own);
      atlas.indices[corner] = first + chart.indices[own];
      atlas.origins[atlas.indices[corner]] = indices[corner];
      atlas.charts[corner / 3] = number;
    }
  }
  return atlas;
}

}  // namespace lodchain

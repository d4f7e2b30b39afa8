#include "tests/support/meshes.hpp"

#include <numbers>

#include <fmt/core.h>

namespace test {

using lodchain::Mesh;
using lodchain::Vec3;

Mesh grid_mesh(int columns, int rows, const std::function<Vec3(float, float)>& position) {
  Mesh mesh;
  for (int column = 0; column <= columns; ++column) {
    for (int row = 0; row <= rows; ++row) {
      const lodchain::Vec2 uv{static_cast<float>(column) / columns, static_cast<float>(row) / rows};
      const uint32_t here = mesh.positions.size(), next = here + rows + 1;
      mesh.positions.push_back(position(uv[0], uv[1]));
      mesh.uvs.push_back(uv);
      if (column < columns && row < rows)
        mesh.indices.insert(mesh.indices.end(), {here, here + 1, next + 1, here, next + 1, next});
    }
  }
  return mesh;
}

Mesh torus(int rings) {
  return grid_mesh(rings, rings, [](float u, float v) {
    const auto angle = [](float turns) { return 2 * std::numbers::pi_v<float> * std::fmod(turns, 1.0F); };
    const float tube = 0.35F + 0.1F * std::cos(angle(u)), reach = 1 + tube * std::cos(angle(v));
    return Vec3{reach * std::cos(angle(u)), 0.25F + tube * std::sin(angle(v)), 0.8F * reach * std::sin(angle(u))};
  });
}

std::string obj_text(const Mesh& mesh) {
  std::string text;
  for (const auto [x, y, z] : mesh.positions) text += fmt::format("v {} {} {}\n", x, y, z);
  for (const auto [u, v] : mesh.uvs) text += fmt::format("vt {} {}\n", u, v);
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    const long index = mesh.indices[i] - std::ssize(mesh.positions);
    text += i % 3 == 0 ? "f " : " ";
    text += mesh.uvs.empty() ? fmt::format("{}", index) : fmt::format("{0}/{0}", index);
    if (i % 3 == 2) text += '\n';
  }
  return text;
}

}  // namespace test

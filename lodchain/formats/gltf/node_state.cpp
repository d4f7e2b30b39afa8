#include "lodchain/formats/gltf/node_state.hpp"

namespace lodchain::gltf {

namespace {

// Shepperd, "Quaternion from Rotation Matrix" (1978): each row is the quaternion times four of one of its components,
// and the largest of those loses the least precision.
Quaternion rotation_of(Vec3d x, Vec3d y, Vec3d z) {
  const std::array<Quaternion, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
  size_t best = 0;
  for (size_t i = 1; i < rows.size(); ++i) best = rows[i][i] > rows[best][best] ? i : best;
  return normalized(rows[best]);
}

}  // namespace

Quaternion normalized(Quaternion rotation) {
  const auto [x, y, z, w] = rotation;
  const double size = std::sqrt(x * x + y * y + z * z + w * w);
  return std::isnormal(size) ? Quaternion{x / size, y / size, z / size, w / size} : Quaternion{0, 0, 0, 1};
}

Transform NodeState::transform() const {
  const auto [x, y, z, w] = normalized(rotation);
  return {Vec3d{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)} * scale.x,
          Vec3d{2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)} * scale.y,
          Vec3d{2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)} * scale.z, translation};
}

NodeState NodeState::of(const Transform& transform) {
  const auto& [x, y, z, offset] = transform;
  const Vec3d scale{std::copysign(length(x), transform.determinant()), length(y), length(z)};
  return {offset, scale, rotation_of(x * (1 / scale.x), y * (1 / scale.y), z * (1 / scale.z))};
}

}  // namespace lodchain::gltf

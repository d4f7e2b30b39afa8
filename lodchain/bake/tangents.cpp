// After Mikkelsen, "Simulation of wrinkled surfaces revisited", 2008: at each corner the direction in which u grows is
// laid into the normal's plane, and those of a fan are averaged by the corners' angles in that plane.
#include "lodchain/bake/tangents.hpp"

#include <numbers>

#include "lodchain/edges.hpp"

namespace lodchain {

namespace {

// Abramowitz and Stegun's 4.4.46, good to a float's last digits. The C library's differs between processors.
float arc_cosine(float x) {
  const float size = std::min(std::abs(x), 1.0F);
  float sum = 0;
  for (const float term : {-0.0012624911F, 0.0066700901F, -0.0170881256F, 0.0308918810F, -0.0501743046F, 0.0889789874F,
                           -0.2145988016F, 1.5707963050F}) {
    sum = sum * size + term;
  }
  const float angle = sum * std::sqrt(1 - size);
  return x < 0 ? std::numbers::pi_v<float> - angle : angle;
}

// The unit vector along `way` in the plane of `normal`, or 0. In doubles, for a mesh of any size.
Vec3 in_plane(Vec3d way, Vec3 normal) {
  way = way - normal.as<double>() * dot(way, normal.as<double>());
  return length(way) > 0 ? (way * (1 / length(way))).as<float>() : Vec3{};
}

}  // namespace

std::vector<Vec4> mikk_tangents(const Mesh& mesh, bool v_runs_down) {
  std::vector<Vec3> sums(mesh.positions.size());
  std::vector<float> signs(sums.size(), 1);
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    const uint32_t own = mesh.indices[corner], next = mesh.indices[next_corner(corner)],
                   last = mesh.indices[next_corner(next_corner(corner))];
    const Vec3d origin = mesh.positions[own].as<double>(), a = mesh.positions[next].as<double>() - origin,
                b = mesh.positions[last].as<double>() - origin;
    const auto change = [&](uint32_t to, size_t axis) { return double{mesh.uvs[to][axis]} - mesh.uvs[own][axis]; };
    const double winding = change(next, 0) * change(last, 1) - change(next, 1) * change(last, 0);
    if (winding == 0) continue;
    signs[own] = (winding > 0) != v_runs_down ? 1 : -1;
    if (a == Vec3d{} || b == Vec3d{} || a == b) continue;
    const Vec3 normal = mesh.normals[own];
    const Vec3 along_u = in_plane((a * change(last, 1) - b * change(next, 1)) * (winding > 0 ? 1 : -1), normal);
    sums[own] = sums[own] + along_u * arc_cosine(dot(in_plane(a, normal), in_plane(b, normal)));
  }
  std::vector<Vec4> tangents(sums.size());
  for (size_t vertex = 0; vertex < sums.size(); ++vertex) {
    const Vec3 normal = mesh.normals[vertex];
    const Vec3 any = in_plane(std::abs(normal.x) < 0.7F ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}, normal);
    const Vec3 tangent = unit_or(in_plane(sums[vertex].as<double>(), normal), any);
    tangents[vertex] = {tangent.x, tangent.y, tangent.z, signs[vertex]};
  }
  return tangents;
}

}  // namespace lodchain

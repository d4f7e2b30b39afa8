// The cutter, on tangles that random changes to a mesh's file would seldom make.
#include "tests/fuzz/cut.hpp"

#include <cmath>
#include <numeric>

#include "lodchain/cut/cut.hpp"
#include "lodchain/cut/holds.hpp"
#include "lodchain/cut/join.hpp"
#include "lodchain/loading.hpp"
#include "tests/fuzz/targets.hpp"

namespace fuzz {
namespace {

using namespace lodchain;

constexpr int side = 8;

void check(const Mesh& mesh) {
  for (const uint32_t index : mesh.indices) require(index < mesh.positions.size(), "an index names a vertex");
  for (const auto* vectors : {&mesh.positions, &mesh.normals}) {
    for (const Vec3 v : *vectors) require(std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z), "finite");
  }
  for (const Vec2 uv : mesh.uvs) require(std::isfinite(uv[0]) && std::isfinite(uv[1]), "a UV is finite");
}

// A byte of options, a height for each point of a grid, and a byte for each corner: its point, and one of four UV
// islands. With the first option there are no UVs, and with the second the islands are materials.
std::string obj_of(std::string_view input) {
  const auto byte = [&](size_t at) { return at < input.size() ? static_cast<uint8_t>(input[at]) : 0; };
  constexpr int points = side * side;
  std::string text;
  const auto add = [&](const char* before, int number) { text.append(before).append(std::to_string(number)); };
  for (int point = 0; point < 4 * points; ++point) {
    add("\nvt ", point % side), add(" ", point / side);
    if (point < points) add("\nv ", point % side * 32), add(" ", point / side * 32), add(" ", byte(1 + point));
  }
  for (size_t at = 1 + points; at + 3 <= input.size(); at += 3) {
    if ((byte(0) & 2) != 0) add("\nusemtl m", byte(at) / points);
    text += "\nf";
    for (size_t corner = at; corner < at + 3; ++corner) {
      add(" ", 1 + byte(corner) % points);
      if ((byte(0) & 1) == 0) add("/", 1 + byte(corner));
    }
  }
  return text + '\n';
}

bool tangle(std::string_view input) {
  Reading reading{"tangle.obj"};
  std::unique_ptr<Source> source;
  if (failure_of([&] { source = format_of(reading.file)->load(obj_of(input), reading); })) return false;
  cut_down(source->model, *source, (input[0] & 4) != 0);
  return true;
}

Inputs tangle_seeds() {
  Inputs seeds;
  for (char options = 0; options < 8; ++options) {
    std::string seed(1, options);
    for (int point = 0; point < side * side; ++point) seed += static_cast<char>(point * point % 7 * options);
    // An odd seed's grid is closed.
    const int cells = side - 1 + options % 2;
    for (int cell = 0; cell < cells * cells; ++cell) {
      const int x = cell % cells, y = cell / cells, island = y < side / 2 ? 0 : side * side;
      for (const int corner : {0, 1, 3, 0, 3, 2}) {
        seed += static_cast<char>(island + (x + corner % 2) % side + (y + corner / 2) % side * side);
      }
    }
    seeds.push_back(seed);
  }
  return seeds;
}

}  // namespace

std::string cut_down(const Model& model, const LevelWriter& writer, bool holds_borders) {
  std::vector<uint32_t> parts(model.parts.size());
  std::iota(parts.begin(), parts.end(), 0);
  Joined mesh = join(model, model.shape, parts);
  if (holds_borders) lock_borders(mesh);
  const size_t cap = std::max<size_t>(mesh.triangles() / 4, 1);
  mesh = cut_to_cap(cut(mesh, 2 * cap, 0.05), cap, 0.05);
  require(holds_borders || mesh.triangles() <= cap, "a cap holds");
  Shape shape(parts.size());
  split(mesh, model, parts, shape);
  for (const Mesh& part : shape) check(part);
  return writer.encode(shape);
}

Target cut_target() {
  return {"cut", tangle, tangle_seeds};
}

}  // namespace fuzz

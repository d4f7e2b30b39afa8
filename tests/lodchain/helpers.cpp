#include "tests/lodchain/helpers.hpp"

#include <map>

namespace lodchain {

std::unique_ptr<Source> load_bytes(const std::string& bytes, const std::string& name) {
  Reading reading{name};
  return format_of(name)->load(bytes, reading);
}

Model model_of(const Mesh& mesh) {
  Model model;
  model.objects.resize(1);
  model.parts.resize(1);
  model.shape = {mesh};
  return model;
}

std::vector<Model> chain_of(const std::string& bytes, const Settings& settings, const std::string& name) {
  std::vector<Model> levels;
  for (const Level& level : make_chain(*load_bytes(bytes, name), settings)) {
    levels.push_back(load_bytes(level.bytes, name)->model);
  }
  return levels;
}

double area_of(const Shape& shape) {
  double area = 0;
  for (const Mesh& mesh : shape) {
    const auto corner = [&](size_t i) { return mesh.positions[mesh.indices[i]].as<double>(); };
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      area += length(area_vector(corner(i), corner(i + 1), corner(i + 2))) / 2;
    }
  }
  return area;
}

Box box_of(const Shape& shape) {
  Box box;
  for (const Mesh& mesh : shape) {
    for (const Vec3 position : mesh.positions) box.add(position.as<double>());
  }
  return box;
}

size_t open_edges(const Shape& shape) {
  using Point = std::array<float, 3>;
  std::map<std::pair<Point, Point>, int> balance;
  for (const Mesh& mesh : shape) {
    for (size_t i = 0; i < mesh.indices.size(); ++i) {
      const auto from = std::bit_cast<Point>(mesh.positions[mesh.indices[i]]);
      const auto to = std::bit_cast<Point>(mesh.positions[mesh.indices[i % 3 == 2 ? i - 2 : i + 1]]);
      if (from != to) balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  return std::ranges::count_if(balance, [](const auto& edge) { return edge.second != 0; });
}

}  // namespace lodchain

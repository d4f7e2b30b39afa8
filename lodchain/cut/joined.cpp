#include "lodchain/cut/joined.hpp"

#include <cstring>

#include <meshoptimizer.h>

#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

// meshoptimizer weighs these against distances in a mesh of size 1.
constexpr float normal_weight = 0.25F;
constexpr float uv_weight = 2;
constexpr float colour_weight = 1;

Layout layout_of(const Shape& shape) {
  Layout layout;
  const auto add = [&](auto stream, size_t width, float weight) -> size_t {
    if (std::ranges::all_of(shape, [&](const Mesh& mesh) { return (mesh.*stream).empty(); })) return 0;
    constexpr float far = std::numeric_limits<float>::infinity();
    layout.attributes.insert(layout.attributes.end(), width, {weight, far, -far});
    return layout.stride() - width;
  };
  layout.normal = add(&Mesh::normals, 3, normal_weight);
  layout.uv = add(&Mesh::uvs, 2, uv_weight);
  layout.colour = add(&Mesh::colours, 4, colour_weight);
  return layout;
}

// An instance scaled to nothing could not be mapped back.
Transform place_of(const Model& model, size_t part) {
  const Transform& first = model.instances_of(part).front();
  return std::isnormal(first.determinant()) ? first : Transform{};
}

template <typename T>
void put(const std::vector<T>& stream, size_t vertex, float* cell) {
  if (!stream.empty()) std::memcpy(cell, &stream[vertex], sizeof(T));
}

template <typename T>
T get(const float* cell) {
  T value;
  std::memcpy(&value, cell, sizeof(T));
  return value;
}

void add_welded(const Model& model, uint32_t part, Joined& joined) {
  const Mesh& mesh = model.shape[part];
  const Layout& layout = joined.layout;
  const Transform place = place_of(model, part);
  const size_t first = joined.vertices(), count = mesh.positions.size(), stride = layout.stride();
  joined.rows.resize((first + count) * stride);
  for (size_t i = 0; i < count; ++i) {
    float* row = joined.row(first + i);
    const Vec3 position = place(mesh.positions[i]).as<float>();
    std::memcpy(row, &position, sizeof(position));
    put(mesh.normals, i, row + layout.normal);
    put(mesh.uvs, i, row + layout.uv);
    put(mesh.colours, i, row + layout.colour);
    for (size_t k = 0; k < stride; ++k) row[k] += 0.0F;  // Welding compares bits, so -0 must become 0.
  }
  std::vector<uint32_t> welded(count);
  meshopt_generateVertexRemap(welded.data(), nullptr, count, joined.row(first), count, stride * sizeof(float));
  for (uint32_t i = 0; i < count; ++i) {
    welded[i] += first;
    if (welded[i] < joined.vertices()) continue;
    std::memmove(joined.row(welded[i]), joined.row(first + i), stride * sizeof(float));
    joined.origins.push_back({part, i});
  }
  joined.rows.resize(joined.vertices() * stride);
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const uint32_t a = welded[mesh.indices[i]], b = welded[mesh.indices[i + 1]], c = welded[mesh.indices[i + 2]];
    if (a == b || b == c || c == a) continue;
    for (const uint32_t corner : {a, b, c}) joined.indices.push_back(corner);
  }
}

void mark_seams(Joined& joined, size_t parts) {
  joined.seams.resize(joined.vertices());
  if (parts == 1 && joined.layout.uv == 0) return;
  const std::vector<uint32_t> first = joined.first_at_position();
  for (size_t i = 0; i < first.size(); ++i) {
    if (!joined.same_island(i, first[i])) joined.seams[i] = joined.seams[first[i]] = meshopt_SimplifyVertex_Protect;
  }
}

// UV units for each unit of length in a mesh of size 1.
double uv_density(const Joined& joined) {
  double uv_area = 0, area = 0;
  const auto uv = [&](size_t corner) {
    const float* cell = joined.row(joined.indices[corner]) + joined.layout.uv;
    return Vec3d{cell[0], cell[1], 0};
  };
  for (size_t i = 0; i < joined.triangles(); ++i) {
    uv_area += std::abs(area_vector(uv(3 * i), uv(3 * i + 1), uv(3 * i + 2)).z) / 2;
    area += joined.area(i);
  }
  const float size =
      meshopt_simplifyScale(joined.rows.data(), joined.vertices(), joined.layout.stride() * sizeof(float));
  return area > 0 ? size * std::sqrt(uv_area / area) : 0;
}

// Tiled UVs and colours from 0 to 255 must weigh no more than ordinary ones.
void fit_attributes(Joined& joined) {
  Layout& layout = joined.layout;
  for (size_t i = 0; i < joined.vertices(); ++i) {
    const float* cell = joined.row(i) + 3;
    for (Attribute& attribute : layout.attributes) {
      attribute.low = std::min(attribute.low, *cell);
      attribute.high = std::max(attribute.high, *cell++);
    }
  }
  const auto stream = [&](size_t start, size_t width) {
    return start == 0 ? std::span<Attribute>() : std::span(layout.attributes).subspan(start - 3, width);
  };
  const double density = layout.uv == 0 ? 0 : uv_density(joined);
  for (Attribute& axis : stream(layout.uv, 2)) axis.weight /= std::max(0.5, density);
  for (Attribute& channel : stream(layout.colour, 4)) channel.weight /= std::max(1.0F, channel.high);
  for (Attribute& attribute : layout.attributes) {
    if (attribute.low == attribute.high) attribute.weight = 0;
  }
}

}  // namespace

float Joined::area(size_t triangle) const {
  const uint32_t* v = &indices[3 * triangle];
  return length(area_vector(position(v[0]), position(v[1]), position(v[2]))) / 2;
}

bool Joined::same_island(size_t first, size_t second) const {
  return origins[first].part == origins[second].part &&
         (layout.uv == 0 || get<Vec2>(row(first) + layout.uv) == get<Vec2>(row(second) + layout.uv));
}

std::vector<uint32_t> Joined::first_at_position() const {
  std::vector<uint32_t> first(vertices());
  meshopt_generatePositionRemap(first.data(), rows.data(), vertices(), layout.stride() * sizeof(float));
  return first;
}

uint32_t Joined::copy_vertex(const Joined& from, size_t vertex) {
  rows.resize(rows.size() + layout.stride());
  std::copy_n(from.row(vertex), layout.stride(), row(vertices()));
  seams.push_back(from.seams[vertex]);
  origins.push_back(from.origins[vertex]);
  return vertices() - 1;
}

void Joined::drop_unused_vertices() {
  std::vector<uint32_t> renumbered(vertices());
  const size_t used = meshopt_optimizeVertexFetchRemap(renumbered.data(), indices.data(), indices.size(), vertices());
  meshopt_remapIndexBuffer(indices.data(), indices.data(), indices.size(), renumbered.data());
  const auto keep_used = [&]<typename T>(std::vector<T>& values, size_t width) {
    std::vector<T> kept(used * width);
    meshopt_remapVertexBuffer(kept.data(), values.data(), renumbered.size(), width * sizeof(T), renumbered.data());
    values = std::move(kept);
  };
  keep_used(rows, layout.stride());
  keep_used(origins, 1);
  keep_used(seams, 1);
  indices.shrink_to_fit();
}

Joined join(const Model& model) {
  const PhaseTimer timer(Phase::join);
  Joined joined{layout_of(model.shape)};
  size_t vertices = 0;
  for (const Mesh& mesh : model.shape) vertices += mesh.positions.size();
  joined.rows.reserve(vertices * joined.layout.stride());
  joined.origins.reserve(vertices);
  joined.indices.reserve(3 * count_triangles(model.shape));
  for (uint32_t part = 0; part < model.shape.size(); ++part) add_welded(model, part, joined);
  mark_seams(joined, model.shape.size());
  fit_attributes(joined);
  return joined;
}

Shape split(const Joined& joined, const Model& model) {
  const PhaseTimer timer(Phase::join);
  Shape shape(model.shape.size());
  std::vector<Transform> back;
  for (size_t part = 0; part < shape.size(); ++part) back.push_back(place_of(model, part).inverse());
  std::vector<uint32_t> in_part(joined.vertices());
  for (size_t i = 0; i < joined.vertices(); ++i) {
    const auto [part, origin] = joined.origins[i];
    const Mesh& source = model.shape[part];
    Mesh& mesh = shape[part];
    const float* row = joined.row(i);
    in_part[i] = mesh.positions.size();
    mesh.origins.push_back(origin);
    mesh.positions.push_back(back[part](joined.position(i)).as<float>());
    if (!source.normals.empty()) {
      mesh.normals.push_back(unit_or(get<Vec3>(row + joined.layout.normal), source.normals[origin]));
    }
    if (!source.uvs.empty()) mesh.uvs.push_back(get<Vec2>(row + joined.layout.uv));
    if (!source.colours.empty()) mesh.colours.push_back(get<Vec4>(row + joined.layout.colour));
  }
  for (const uint32_t vertex : joined.indices) shape[joined.origins[vertex].part].indices.push_back(in_part[vertex]);
  return shape;
}

}  // namespace lodchain

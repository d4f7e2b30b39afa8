#include "lodchain/fbx_to_glb/geometry.hpp"

#include <map>
#include <numeric>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/fbx_to_glb/smoothing.hpp"
#include "lodchain/formats/polygon.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// For each corner.
struct Corners {
  std::span<const uint32_t> points, faces;
};

struct LayerKind {
  const char *element, *values, *indices, *label;
  size_t width;
  float fallback;
};

std::string_view mapping_of(const Record& element) {
  return element["MappingInformationType"].text();
}

// Absent if it is damaged.
std::optional<Layer> read_layer(const Record& element, const LayerKind& kind, std::vector<float> numbers,
                                Corners corners) {
  Layer layer{element["Name"].text(), kind.width, std::move(numbers), std::vector<uint32_t>(corners.points.size())};
  const size_t count = layer.numbers.size() / kind.width;
  const bool is_direct = element["ReferenceInformationType"].text() == "Direct";
  const std::vector indices = is_direct ? std::vector<int32_t>() : element[kind.indices].numbers<int32_t>();
  const size_t listed = indices.empty() ? count : indices.size();
  const std::string_view mapping = mapping_of(element);
  // Some exporters say "ByPolygon" for a value at each corner.
  if (mapping == "ByPolygonVertex" || (mapping == "ByPolygon" && listed == corners.points.size())) {
    std::iota(layer.chosen.begin(), layer.chosen.end(), 0);
  } else if (mapping == "ByPolygon") {
    std::ranges::copy(corners.faces, layer.chosen.begin());
  } else if (mapping.starts_with("ByVert") || mapping == "ByControlPoint") {
    std::ranges::copy(corners.points, layer.chosen.begin());
  } else if (mapping != "AllSame") {
    return {};
  }
  for (uint32_t& chosen : layer.chosen) {
    if (chosen >= listed) return {};
    // Maya writes -1 for a face without UVs.
    if (!indices.empty()) chosen = std::min<size_t>(static_cast<uint32_t>(indices[chosen]), count);
  }
  layer.numbers.resize(count * kind.width);
  layer.numbers.resize((count + 1) * kind.width, kind.fallback);
  std::ranges::replace_if(layer.numbers, [](float number) { return !std::isfinite(number); }, kind.fallback);
  return layer;
}

void add_layer(std::vector<Layer>& layers, std::optional<Layer> layer, const char* label, const std::string& name,
               std::vector<std::string>& notes) {
  if (layer) return layers.push_back(std::move(*layer));
  notes.push_back(fmt::format("a set of {} of {} does not fit its faces, so the levels lack it", label, name));
}

std::vector<Layer> read_layers(const Object& mesh, const LayerKind& kind, Corners corners, const std::string& name,
                               std::vector<std::string>& notes) {
  std::multimap<int64_t, const Record*> elements;
  for (const Record& element : mesh.record->children) {
    if (element.name == kind.element) elements.emplace(element.integer(), &element);
  }
  std::vector<Layer> layers;
  for (const auto& [number, element] : elements) {
    std::vector numbers = (*element)[kind.values].numbers<float>();
    if (numbers.empty() || mapping_of(*element) == "NoMappingInformation") continue;
    add_layer(layers, read_layer(*element, kind, std::move(numbers), corners), kind.label, name, notes);
  }
  return layers;
}

// In the order in which the faces first use them.
std::vector<Slot> slots_of(const Object& mesh, const Geometry& geometry, std::span<const uint32_t> face_of) {
  const Record& element = mesh["LayerElementMaterial"];
  const std::vector materials = element["Materials"].numbers<int32_t>();
  const size_t last_listed = mapping_of(element) == "AllSame" ? 0 : materials.size() - 1;
  std::vector<Slot> slots;
  std::map<size_t, size_t> slot_of;
  std::vector<std::vector<Vec3>> positions;  // Of each slot's corners.
  std::vector<uint32_t> face;
  for (uint32_t start = 0, end = 0; start < face_of.size(); start = end) {
    while (end < face_of.size() && face_of[end] == face_of[start]) ++end;
    if (end - start < 3) continue;
    const size_t material = materials.empty() ? 0 : materials[std::min<size_t>(face_of[start], last_listed)];
    const size_t index = slot_of.try_emplace(material, slots.size()).first->second;
    Slot& slot = index < slots.size() ? slots[index] : slots.emplace_back(material);
    positions.resize(slots.size());
    face.clear();
    for (uint32_t corner = start; corner < end; ++corner) {
      face.push_back(slot.corners.size());
      slot.corners.push_back(corner);
      positions[index].push_back(geometry.points[geometry.point_of[corner]]);
    }
    if (triangulate(face, positions[index], slot.triangles)) continue;
    throw MeshError(too_many_corners(face.size()));
  }
  return slots;
}

}  // namespace

std::vector<Vec3> vectors_of(const Record& array) {
  const std::vector numbers = array.numbers<float>();
  std::vector<Vec3> vectors(numbers.size() / 3);
  for (size_t i = 0; i < vectors.size(); ++i) vectors[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  return vectors;
}

Geometry::Geometry(const Object& mesh, const std::string& name) : points(vectors_of(mesh["Vertices"])) {
  std::vector<uint32_t> face_of;
  uint32_t face = 0;
  // The last corner of a face is stored with its bits flipped.
  for (const int32_t index : mesh["PolygonVertexIndex"].numbers<int32_t>()) {
    point_of.push_back(index < 0 ? ~index : index);
    face_of.push_back(index < 0 ? face++ : face);
    if (point_of.back() < points.size()) continue;
    throw corrupt(fmt::format("a face of {} names vertex {}, and it has {}", name, point_of.back(), points.size()));
  }
  slots = slots_of(mesh, *this, face_of);
  const Corners corners{point_of, face_of};
  normals = read_layers(mesh, {"LayerElementNormal", "Normals", "NormalsIndex", "normals", 3, 0}, corners, name, notes);
  if (normals.empty() && !slots.empty() && !mesh["LayerElementSmoothing"]["Smoothing"].values.empty()) {
    add_layer(normals, normals_from_smoothing(mesh, *this, face_of), "smoothing groups", name, notes);
  }
  uvs = read_layers(mesh, {"LayerElementUV", "UV", "UVIndex", "UVs", 2, 0}, corners, name, notes);
  colours =
      read_layers(mesh, {"LayerElementColor", "Colors", "ColorIndex", "vertex colours", 4, 1}, corners, name, notes);
}

}  // namespace lodchain::fbx_to_glb

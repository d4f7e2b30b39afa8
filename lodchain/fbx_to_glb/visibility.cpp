#include "lodchain/fbx_to_glb/visibility.hpp"

namespace lodchain::fbx_to_glb {

namespace {

bool is_lod_group(const Object& model) {
  return model.type == "LodGroup" || !model.children("NodeAttribute", "LodGroup").empty();
}

// For each LOD group, the child under which the most face corners lie, or the first of those. `none` for other models.
std::vector<size_t> most_detailed_children(std::span<const Branch> branches) {
  std::vector<bool> is_group, is_in_group;
  for (const auto& [model, parent] : branches) {
    is_group.push_back(is_lod_group(*model));
    is_in_group.push_back(parent != none && (is_group[parent] || is_in_group[parent]));
  }
  std::vector<size_t> corners(branches.size()), best(branches.size(), none);
  for (size_t i = branches.size(); i-- > 0;) {
    if (!is_in_group[i]) continue;
    const auto& [model, parent] = branches[i];
    for (const Object* mesh : model->children("Geometry", "Mesh")) {
      corners[i] += (*mesh)["PolygonVertexIndex"].numbers<int32_t>().size();
    }
    corners[parent] += corners[i];
    if (is_group[parent] && (best[parent] == none || corners[i] >= corners[best[parent]])) best[parent] = i;
  }
  return best;
}

}  // namespace

// `Visibility` passes to the children that inherit it, and `Show` is only for a model's own meshes.
std::vector<Visibility> visibility_of(const Document& document, std::span<const Branch> branches) {
  const std::vector<size_t> most_detailed = most_detailed_children(branches);
  std::vector<bool> is_visible, is_lesser_level;
  std::vector<Visibility> result;
  for (size_t i = 0; i < branches.size(); ++i) {
    const auto& [model, parent] = branches[i];
    const bool is_level = parent != none && most_detailed[parent] != none;
    is_lesser_level.push_back(parent != none && (is_lesser_level[parent] || (is_level && most_detailed[parent] != i)));
    // A level's own Visibility only tells how far away the camera was when the file was saved.
    const bool is_on = is_level || model->number("Visibility", 1) != 0;
    // Blender hides one object or bone at a time, though its files say otherwise.
    const bool inherits =
        parent != none && !document.is_from_blender() && model->number("Visibility Inheritance", 1) != 0;
    is_visible.push_back(is_on && !is_lesser_level[i] && (!inherits || is_visible[parent]));
    const bool has_mesh = !model->children("Geometry", "Mesh").empty();
    const bool hides = !is_visible[i] || (has_mesh && !is_level && model->number("Show", 1) == 0);
    result.push_back({hides, hides});
  }
  std::vector<bool> shows_any(branches.size());
  for (size_t i = branches.size(); i-- > 0;) {
    const auto& [model, parent] = branches[i];
    if (!result[i].hides_meshes && !model->children("Geometry", "Mesh").empty()) shows_any[i] = true;
    if (!shows_any[i]) continue;
    result[i].hides_all = false;
    if (parent != none) shows_any[parent] = true;
  }
  return result;
}

}  // namespace lodchain::fbx_to_glb

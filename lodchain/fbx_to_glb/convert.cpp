#include "lodchain/fbx_to_glb/convert.hpp"

#include <cmath>
#include <set>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/extras.hpp"
#include "lodchain/fbx_to_glb/materials.hpp"
#include "lodchain/fbx_to_glb/primitive.hpp"
#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/fbx_to_glb/takes.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// Column by column.
void append_matrix(std::vector<float>& numbers, const Transform& transform) {
  for (const Vec3d* column : {&transform.x, &transform.y, &transform.z, &transform.offset}) {
    const Vec3 top = column->as<float>();
    numbers.insert(numbers.end(), {top.x, top.y, top.z, column == &transform.offset ? 1.0F : 0.0F});
  }
}

Json triple(Vec3d vector) {
  const Vec3 rounded = vector.as<float>();
  return {rounded.x, rounded.y, rounded.z};
}

std::vector<Take> takes_of(const Document& document) {
  std::vector<Take> takes;
  for (const Object* stack : document.all("AnimationStack")) takes.emplace_back(document, *stack);
  return takes;
}

// A geometry under one geometric transform, as it was written.
struct Shape {
  Json mesh;  // Without materials. Null if it has no faces.
  std::optional<size_t> skin;
  std::vector<size_t> slots;  // For each primitive, which of a model's materials it has.
  Materials::UvSets uv_sets;
  std::map<std::vector<size_t>, size_t> by_materials;  // The meshes that show it.
};

class SceneWriter {
 public:
  SceneWriter(const Document& document, double unit, const OpenTexture& open_texture)
      : document_(document),
        takes_(takes_of(document)),
        tree_(document, takes_, unit),
        materials_(glb_, document, open_texture) {}

  Conversion write() {
    // Skins may add nodes on the way.
    for (size_t node = 0; node < tree_.nodes.size(); ++node) write_node(node);
    if (!glb_.document.contains("meshes")) throw MeshError("the file has no faces; export it with its meshes");
    write_bare_skeletons();
    write_places();
    write_top();
    write_takes(glb_, takes_, tree_);
    glb_.conversion.glb = glb_.finish();
    return std::move(glb_.conversion);
  }

 private:
  void write_node(size_t index) {
    Json described;
    if (tree_.nodes[index].geometry) add_mesh(described, index);
    const Node& node = tree_.nodes[index];
    described["name"] = node.name;
    if (node.is_hidden) glb_.extend(described, "KHR_node_visibility", {{"visible", false}});
    if (node.role == Node::Role::model) {
      add_extras(described, document_, *node.model);
      // Blender keeps there the properties of a bone, as against those of its pose.
      for (const Object* own : node.model->children("NodeAttribute")) add_extras(described, document_, *own);
      note_surfaces(*node.model);
    }
    glb_.add("nodes", std::move(described));
    if (node.parent != none) glb_.document["nodes"][node.parent]["children"].push_back(index);
  }

  void note_surfaces(const Object& model) {
    for (const Object* geometry : model.children("Geometry")) {
      if (!geometry->type.ends_with("Surface") && geometry->type != "Nurb" && geometry->type != "Patch") continue;
      glb_.note("the levels lack " + model.name + ", a NURBS or patch surface; convert it to polygons");
    }
  }

  void write_places() {
    for (size_t node = 0; node < tree_.nodes.size(); ++node) {
      Json& described = glb_.document["nodes"][node];
      // Only its joints place a skinned mesh.
      if (described.contains("skin") && !described.contains("children") && !joints_.contains(node)) continue;
      const NodeState& rest = tree_.nodes[node].rest;
      described["translation"] = triple(rest.translation);
      described["rotation"] = std::vector<float>(rest.rotation.begin(), rest.rotation.end());
      described["scale"] = triple(rest.scale);
    }
  }

  // Nodes that show one geometry in one way share a mesh. With other materials they still share its vertices.
  void add_mesh(Json& described, size_t node) {
    const Object& model = *tree_.nodes[node].model;
    const Transform geometric = geometric_transform(model);
    std::vector<float> matrix;
    append_matrix(matrix, geometric);
    if (!std::ranges::all_of(matrix, [](float number) { return std::isfinite(number); })) {
      throw corrupt("the place of " + model.name + " is not finite");
    }
    const auto [entry, is_new] = shapes_.try_emplace({tree_.nodes[node].geometry, matrix});
    Shape& shape = entry->second;
    if (is_new) shape = write_shape(node, geometric);
    if (shape.mesh.is_null()) return;
    const std::vector own = model.children("Material");
    std::vector<size_t> materials;
    materials.reserve(shape.slots.size());
    for (const size_t slot : shape.slots) {
      materials.push_back(slot < own.size() ? materials_.of(*own[slot], shape.uv_sets) : none);
    }
    const auto [mesh, is_first] = shape.by_materials.try_emplace(materials);
    if (is_first) mesh->second = write_mesh(shape.mesh, materials);
    described["mesh"] = mesh->second;
    if (shape.skin) described["skin"] = *shape.skin;
  }

  Shape write_shape(size_t node, const Transform& geometric) {
    const Object& source = *tree_.nodes[node].geometry;
    const std::string name = tree_.nodes[node].name;
    const Geometry geometry(source, name);
    for (const std::string& note : geometry.notes) glb_.note(note);
    if (geometry.slots.empty()) return {};
    const BlendShapes blend_shapes(source);
    const Skin skin(tree_, node, geometry);
    for (const std::string& note : skin.notes) glb_.note(note);
    Shape shape;
    shape.mesh["name"] = source.name.empty() ? name : source.name;
    shape.mesh["primitives"] = write_primitives(glb_, geometry, geometric, blend_shapes, skin);
    if (!blend_shapes.names.empty()) {
      shape.mesh["extras"]["targetNames"] = blend_shapes.names;
      shape.mesh["weights"] = blend_shapes.weights_at({}, 0);
    }
    add_extras(shape.mesh, document_, source);
    if (!skin.joints.empty()) shape.skin = write_skin(skin);
    for (const Slot& slot : geometry.slots) shape.slots.push_back(slot.material);
    for (const Layer& set : geometry.uvs) shape.uv_sets.push_back(set.name);
    return shape;
  }

  size_t write_mesh(Json mesh, std::span<const size_t> materials) {
    for (size_t i = 0; i < materials.size(); ++i) {
      if (materials[i] != none) mesh["primitives"][i]["material"] = materials[i];
    }
    return glb_.add("meshes", std::move(mesh));
  }

  size_t write_skin(const Skin& skin) {
    std::vector<float> binds;
    for (const Transform& bind : skin.inverse_binds) append_matrix(binds, bind);
    Json written;
    written["inverseBindMatrices"] = glb_.add_accessor(binds, 16);
    return add_skin(skin.joints, std::move(written));
  }

  size_t add_skin(const std::vector<size_t>& joints, Json skin = {}) {
    for (const size_t joint : joints) needs_one_top_ |= tree_.top_of(joint) != tree_.top_of(joints.front());
    joints_.insert(joints.begin(), joints.end());
    skin["joints"] = joints;
    return glb_.add("skins", std::move(skin));
  }

  // In glTF only a skin makes a node a bone, even where whole meshes hang on the bones.
  void write_bare_skeletons() {
    std::map<size_t, std::vector<size_t>> by_armature;
    for (size_t node = 0; node < tree_.nodes.size(); ++node) {
      if (!tree_.nodes[node].is_bone || joints_.contains(node)) continue;
      by_armature[tree_.nodes[first_bone(tree_, node)].parent].push_back(node);
    }
    for (const auto& [armature, bones] : by_armature) add_skin(bones);
  }

  void write_top() {
    std::vector<size_t> tops;
    for (size_t node = 0; node < tree_.nodes.size(); ++node) {
      if (tree_.nodes[node].parent == none) tops.push_back(node);
    }
    // The joints of a skin must have a common ancestor.
    if (needs_one_top_) tops = {glb_.add("nodes", {{"name", "Armature"}, {"children", tops}})};
    glb_.document["scene"] = glb_.add("scenes", {{"nodes", tops}});
  }

  const Document& document_;
  std::vector<Take> takes_;
  Tree tree_;
  Glb glb_;
  Materials materials_;
  std::map<std::pair<const Object*, std::vector<float>>, Shape> shapes_;
  std::set<size_t> joints_;
  bool needs_one_top_ = false;
};

double metres_per_unit(const Document& document) {
  const double centimetres = document.settings().number("UnitScaleFactor", 1);
  if (!std::isnormal(static_cast<float>(centimetres)) || centimetres < 0) throw corrupt("its unit is not a length");
  return centimetres / 100;
}

}  // namespace

Conversion convert(std::string_view fbx, bool in_studs, const OpenTexture& open_texture) try {
  const Document document(fbx);
  // Studio's importer takes one of the file's units for a stud, whatever length the file gives it.
  const double unit = in_studs ? 1 : metres_per_unit(document);
  Conversion conversion = SceneWriter(document, unit, open_texture).write();
  if (std::abs(unit - 1) > 1e-3) {
    conversion.notes.push_back(
        fmt::format("its levels are in metres, and Studio shows this file {:.4g} times as large; for "
                    "levels of that size, choose a preset such as `mesh`",
                    1 / unit));
  }
  return conversion;
} catch (const MeshError&) {
  throw;
} catch (const std::bad_alloc&) {
  throw corrupt("it asks for far more memory than its size explains");
} catch (const std::exception& error) {
  throw corrupt(error.what());
}

}  // namespace lodchain::fbx_to_glb

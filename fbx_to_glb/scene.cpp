#include "fbx_to_glb/scene.hpp"

#include <set>

#include "fbx_to_glb/caller.hpp"
#include "fbx_to_glb/import.hpp"
#include "fbx_to_glb/materials.hpp"
#include "fbx_to_glb/primitive.hpp"
#include "fbx_to_glb/takes.hpp"

namespace fbx_to_glb {

namespace {

// Column by column, with the last row exactly as glTF demands.
void append_matrix(std::vector<float>& numbers, const aiMatrix4x4& m) {
  numbers.insert(numbers.end(), {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1});
}

class SceneWriter {
 public:
  SceneWriter(const aiScene& scene, Tree tree, const ShapeWeights& weights)
      : scene_(scene), tree_(std::move(tree)), weights_(weights), materials_(glb_, scene) {}

  std::string write() {
    // Skins may add nodes on the way.
    for (size_t node = 0; node < tree_.nodes.size(); ++node) write_node(node);
    if (shapes_.empty()) throw MeshError("the file has no faces; export it with its meshes");
    write_bare_skeletons();
    write_top();
    write_takes(glb_, scene_, tree_);
    return glb_.finish();
  }

 private:
  void write_node(size_t index) {
    Json node = shape_of(index);
    const Node& source = tree_.nodes[index];
    const auto& [t, r, s] = source.rest;
    node["name"] = source.name;
    // Only its joints place a skinned mesh.
    if (!node.contains("skin") || source.is_bone || source.source->mNumChildren > 0) {
      node["translation"] = {t.x, t.y, t.z};
      node["rotation"] = {r.x, r.y, r.z, r.w};
      node["scale"] = {s.x, s.y, s.z};
    }
    glb_.add("nodes", std::move(node));
    if (source.parent != none) glb_.document["nodes"][source.parent]["children"].push_back(index);
  }

  // The node's "mesh" and "skin". Nodes that show one geometry in one way share them.
  Json shape_of(size_t node) {
    const aiNode* source = tree_.nodes[node].source;
    if (!source) return {};
    std::vector<const aiMesh*> meshes;
    for (const unsigned mesh : std::span(source->mMeshes, source->mNumMeshes)) {
      if (has_faces(*scene_.mMeshes[mesh])) meshes.push_back(scene_.mMeshes[mesh]);
    }
    if (meshes.empty()) return {};
    std::vector<float> geometric;
    append_matrix(geometric, tree_.nodes[node].geometric);
    Json& shape = shapes_[{meshes, geometric}];
    if (!shape.is_null()) return shape;
    Skin skin(tree_, meshes);
    shape["mesh"] = write_mesh(node, meshes, skin);
    if (!skin.joints.empty()) shape["skin"] = write_skin(skin);
    return shape;
  }

  size_t write_mesh(size_t node, std::span<const aiMesh* const> meshes, Skin& skin) {
    Json mesh;
    const aiMesh& first = *meshes.front();
    const aiMatrix4x4 geometric = tree_.nodes[node].geometric;
    mesh["name"] = without_tag(first.mName.C_Str());
    for (const aiMesh* part : meshes) {
      Json primitive = write_primitive(glb_, *part, geometric, skin, [&] { return skin.still_joint(tree_, node); });
      if (const auto material = materials_.of(*part)) primitive["material"] = *material;
      mesh["primitives"].push_back(std::move(primitive));
    }
    for (const aiAnimMesh* shape : std::span(first.mAnimMeshes, first.mNumAnimMeshes)) {
      mesh["extras"]["targetNames"].push_back(shape->mName.C_Str());
      mesh["weights"].push_back(weights_.of(shape->mName.C_Str()));
    }
    return glb_.add("meshes", std::move(mesh));
  }

  size_t write_skin(const Skin& skin) {
    std::vector<float> binds;
    for (const aiMatrix4x4& bind : skin.inverse_binds) append_matrix(binds, bind);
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

  const aiScene& scene_;
  Tree tree_;
  const ShapeWeights& weights_;
  Glb glb_;
  Materials materials_;
  std::map<std::pair<std::vector<const aiMesh*>, std::vector<float>>, Json> shapes_;
  std::set<size_t> joints_;
  bool needs_one_top_ = false;
};

}  // namespace

std::string write_scene(const aiScene& scene, Tree tree, const ShapeWeights& weights) {
  return SceneWriter(scene, std::move(tree), weights).write();
}

}  // namespace fbx_to_glb

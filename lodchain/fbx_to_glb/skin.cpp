#include "lodchain/fbx_to_glb/skin.hpp"

#include <set>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// One bone's hold on a mesh.
struct Cluster {
  size_t bone;  // In Tree::nodes.
  Transform inverse_bind;
  std::vector<int32_t> points;
  std::vector<float> weights;
};

Transform inverse_or_identity(const Transform& transform) {
  return std::isnormal(transform.determinant()) ? transform.inverse() : Transform();
}

// A file's `Transform` leads from the mesh to the bone as they were bound.
Transform inverse_bind_of(const Object& cluster, const Node& bone, const Node& mesh) {
  const std::vector m = cluster["Transform"].numbers<double>();
  if (m.size() != 16) return inverse_or_identity(bone.world) * mesh.world;
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

// Empty unless some bone has weights.
std::vector<Cluster> clusters_of(const Object& skin, const Tree& tree, const Node& mesh) {
  std::vector<Cluster> clusters;
  for (const Object* cluster : skin.children("Deformer", "Cluster")) {
    std::vector points = (*cluster)["Indexes"].numbers<int32_t>();
    std::vector weights = (*cluster)["Weights"].numbers<float>();
    if (points.size() != weights.size()) throw corrupt("the skin of " + mesh.name + " lacks some of its weights");
    const std::vector bones = cluster->children("Model");
    const auto bone = bones.empty() ? tree.node_of.end() : tree.node_of.find(bones.front());
    if (bone != tree.node_of.end()) {
      clusters.push_back({bone->second, inverse_bind_of(*cluster, tree.nodes[bone->second], mesh), std::move(points),
                          std::move(weights)});
    } else if (!points.empty()) {
      throw MeshError(
          fmt::format("the skin of {} needs the bone {}, which is not in the scene; export the mesh with "
                      "its whole skeleton, or without its skin",
                      mesh.name, (bones.empty() ? cluster : bones.front())->name));
    }
  }
  if (std::ranges::all_of(clusters, [](const Cluster& cluster) { return cluster.points.empty(); })) clusters.clear();
  return clusters;
}

// Of its first skin that has weights.
std::vector<Cluster> clusters_of(const Tree& tree, const Node& mesh, std::vector<std::string>& notes) {
  std::vector<Cluster> clusters;
  for (const Object* skin : mesh.geometry->children("Deformer", "Skin")) {
    std::vector<Cluster> own = clusters_of(*skin, tree, mesh);
    if (own.empty()) continue;
    if (!clusters.empty()) {
      notes.push_back(mesh.name + " has several skins, and the levels keep only its first");
      break;
    }
    clusters = std::move(own);
    const std::string_view type = (*skin)["SkinningType"].text();
    if (type != "DualQuaternion" && type != "Blend") continue;
    notes.push_back(mesh.name + " has a dual-quaternion skin, which GLB cannot hold, so its levels bend " +
                    "linearly and are thinner at bent joints; skin it linearly to see them as they will be");
  }
  return clusters;
}

void add_joints(Skin& skin, const Tree& tree, std::span<const Cluster> clusters) {
  const auto armature_of = [&](size_t bone) { return tree.nodes[first_bone(tree, bone)].parent; };
  std::map<size_t, Transform> binds;
  std::set<size_t> armatures;
  for (const Cluster& cluster : clusters) {
    binds.emplace(cluster.bone, cluster.inverse_bind);
    armatures.insert(armature_of(cluster.bone));
  }
  const size_t first_stated = binds.begin()->first;
  for (size_t index = 0; index < tree.nodes.size(); ++index) {
    const Node& node = tree.nodes[index];
    if (!binds.contains(index)) {
      if (!node.is_bone || !armatures.contains(armature_of(index))) continue;
      // A bone that moves no vertex is bound where it now stands to one that does.
      const size_t known = binds.contains(node.parent) ? node.parent : first_stated;
      binds[index] = inverse_or_identity(node.world) * tree.nodes[known].world * binds[known];
    }
    if (skin.joints.size() == UINT16_MAX - 1) throw MeshError("a skin has over 65,534 bones; split the model");
    skin.joints.push_back(index);
    skin.inverse_binds.push_back(binds[index]);
  }
}

void add_weights(Skin& skin, const Cluster& cluster) {
  const uint16_t joint = std::ranges::lower_bound(skin.joints, cluster.bone) - skin.joints.begin();
  for (size_t i = 0; i < cluster.points.size(); ++i) {
    const size_t point = cluster.points[i];
    if (point >= skin.influences.size() || !std::isnormal(cluster.weights[i]) || cluster.weights[i] < 0) continue;
    std::vector<Influence>& influences = skin.influences[point];
    auto own = std::ranges::find(influences, joint, &Influence::joint);
    if (own == influences.end()) own = influences.insert(own, {0, joint});
    own->weight += cluster.weights[i];
  }
}

uint16_t add_still_joint(Skin& skin, Tree& tree, size_t node) {
  Node still{.name = tree.nodes[node].name + "_unweighted", .parent = tree.nodes[skin.joints.front()].parent};
  if (still.parent != none) still.world = tree.nodes[still.parent].world;
  skin.joints.push_back(tree.nodes.size());
  skin.inverse_binds.push_back(inverse_or_identity(still.world) * tree.nodes[node].world);
  tree.nodes.push_back(std::move(still));
  return skin.joints.size() - 1;
}

}  // namespace

size_t first_bone(const Tree& tree, size_t node) {
  while (tree.nodes[node].parent != none && tree.nodes[tree.nodes[node].parent].is_bone) node = tree.nodes[node].parent;
  return node;
}

Skin::Skin(Tree& tree, size_t node, const Geometry& geometry) {
  const std::vector<Cluster> clusters = clusters_of(tree, tree.nodes[node], notes);
  if (clusters.empty()) return;
  add_joints(*this, tree, clusters);
  influences.resize(geometry.points.size());
  for (const Cluster& cluster : clusters) add_weights(*this, cluster);
  std::optional<uint16_t> still;
  for (const uint32_t point : geometry.point_of) {
    if (!influences[point].empty()) continue;
    if (!still) still = add_still_joint(*this, tree, node);
    influences[point].push_back({1, *still});
  }
  for (std::vector<Influence>& point : influences) {
    std::ranges::sort(point, {}, [](Influence one) { return std::pair(-one.weight, one.joint); });
    double sum = 0;
    for (const Influence& one : point) sum += one.weight;
    for (Influence& one : point) one.weight /= sum;
  }
}

}  // namespace lodchain::fbx_to_glb

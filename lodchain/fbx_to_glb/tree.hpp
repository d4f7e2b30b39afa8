// The scene's models as glTF's nodes, whose transforms simply multiply.
#pragma once

#include <span>

#include "lodchain/fbx_to_glb/placement.hpp"
#include "lodchain/fbx_to_glb/visibility.hpp"

namespace lodchain::fbx_to_glb {

struct Node {
  enum class Role {
    model,
    // Stands above a model that does not inherit its parent's uneven scale as glTF would. One node cannot undo that
    // scale and then turn.
    unscaler,
    // Stands where its parent does.
    holder
  };

  std::string name;
  size_t parent = none;  // Comes before its children.
  Role role = Role::holder;
  const Object* model = nullptr;  // Null for a joint that the file does not have.
  const Object* geometry = nullptr;
  size_t member = none;  // In Tree's own list of models.
  bool is_bone = false;
  bool is_hidden = false;  // With all that is under it.
  NodeState rest;
  Transform world;
};

class Tree {
 public:
  std::vector<Node> nodes;
  std::map<const Object*, size_t> node_of;  // By model.

  // `unit` is the length that one of the file's units gets. Throws MeshError.
  Tree(const Document& document, std::span<const Take> takes, double unit);

  size_t top_of(size_t node) const;
  NodeState state_at(const Node& node, const Take& take, double time) const;
  // Of every key that moves it against its parent. In no order.
  std::vector<double> key_times(const Node& node, const Take& take) const;

 private:
  // FBX's InheritType, in its order: where the parent's scale acts.
  enum class Inherit { along_own_axes, along_parents_axes, not_at_all };

  // A model, once for each place that it has in the scene.
  struct Member {
    const Object* model;
    size_t parent;
    Placement placement;
    Inherit inherit = Inherit::along_parents_axes;
    bool has_uneven_scale = false;  // At any time, with what it inherits along its own axes.
    bool has_unscaler = false;
    size_t node = none;
  };

  void add_member(Branch branch, std::span<const Take> takes);
  void add_nodes(size_t member, Visibility visibility);
  size_t add_node(Node node);
  Vec3d inherited_scale(size_t member, const Take& take, double time) const;

  Transform axes_;  // From the file's to glTF's, without a mirror.
  double unit_;     // Negative where the file's axes are mirrored.
  std::vector<Member> members_;
};

}  // namespace lodchain::fbx_to_glb

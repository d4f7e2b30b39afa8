#include "lodchain/fbx_to_glb/tree.hpp"

#include <ranges>
#include <set>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// glTF has X to the right, Y up and Z to the front.
Transform axes_of(const Object& settings) {
  const auto row = [&](const std::string& name, double fallback) {
    const double axis = settings.number(name, fallback), sign = settings.number(name + "Sign", 1) < 0 ? -1 : 1;
    return Vec3d{axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
  };
  const Transform to_file{row("CoordAxis", 0), row("UpAxis", 1), row("FrontAxis", 2)};
  if (to_file.determinant() == 0) throw corrupt("its up, front and side axes are not three different axes");
  return to_file.inverse();
}

// Depth first. A model with several parents comes under each.
std::vector<Branch> branches_under(const Object& root) {
  std::vector<Branch> branches, waiting;
  const auto add_children = [&](const Object& parent, size_t index) {
    const std::vector children = parent.children("Model");
    for (const Object* child : std::views::reverse(children)) waiting.push_back({child, index});
  };
  std::set<const Object*> seen;
  std::set<std::pair<const Object*, size_t>> placed;
  for (add_children(root, none); !waiting.empty();) {
    const auto [model, parent] = waiting.back();
    waiting.pop_back();
    if (!placed.emplace(model, parent).second) continue;
    for (size_t above = seen.insert(model).second ? none : parent; above != none; above = branches[above].parent) {
      if (branches[above].model == model) throw corrupt(model->name + " is its own parent");
    }
    branches.push_back({model, parent});
    add_children(*model, branches.size() - 1);
  }
  return branches;
}

bool is_uneven(Vec3d scale) {
  return std::abs(scale.x - scale.y) + std::abs(scale.x - scale.z) > 1e-4 * std::abs(scale.x);
}

bool is_ever_uneven(const Placement& placement, std::span<const Take> takes) {
  return is_uneven(placement.scale_at({}, 0)) || std::ranges::any_of(takes, [&](const Take& take) {
           std::vector<double> times;
           placement.add_scale_key_times(take, times);
           return std::ranges::any_of(times, [&](double time) { return is_uneven(placement.scale_at(take, time)); });
         });
}

// Nothing undoes a scale of 0.
Vec3d undoing(Vec3d scale) {
  const auto inverse = [](double factor) { return std::abs(factor) < 1e-12 ? 1 : 1 / factor; };
  return {inverse(scale.x), inverse(scale.y), inverse(scale.z)};
}

}  // namespace

Tree::Tree(const Document& document, std::span<const Take> takes, double unit) : axes_(axes_of(document.settings())) {
  const double sign = axes_.determinant();
  axes_ = {axes_.x * sign, axes_.y * sign, axes_.z * sign};
  unit_ = unit * sign;
  const std::vector<Branch> branches = branches_under(document.root());
  const std::vector<Visibility> visibility = visibility_of(document, branches);
  for (size_t i = 0; i < branches.size(); ++i) {
    add_member(branches[i], takes);
    add_nodes(i, visibility[i]);
  }
}

void Tree::add_member(Branch branch, std::span<const Take> takes) {
  Member member{branch.model, branch.parent, Placement(*branch.model)};
  member.has_uneven_scale = is_ever_uneven(member.placement, takes);
  const double type = branch.model->number("InheritType", 1);
  if (branch.parent != none && (type == 0 || type == 2)) {
    member.inherit = type == 0 ? Inherit::along_own_axes : Inherit::not_at_all;
    member.has_unscaler = members_[branch.parent].has_uneven_scale;
    member.has_uneven_scale |= member.has_unscaler && (type == 0 || members_[branch.parent].has_unscaler);
  }
  members_.push_back(member);
}

void Tree::add_nodes(size_t index, Visibility visibility) {
  Member& member = members_[index];
  const Object& model = *member.model;
  const std::vector meshes = model.children("Geometry", "Mesh");
  Node node{.name = model.name,
            .parent = member.parent == none ? none : members_[member.parent].node,
            .role = Node::Role::model,
            .model = &model,
            .member = index,
            .is_bone = model.type.starts_with("Limb"),
            .is_hidden = visibility.hides_all};
  if (member.has_unscaler) {
    Node unscaler = node;
    unscaler.name += "_unscaled";
    unscaler.role = Node::Role::unscaler;
    node.parent = add_node(std::move(unscaler));
  }
  // A node of glTF has one mesh, and cannot hide it without its children.
  const bool holds_first = !meshes.empty() && visibility.hides_meshes == visibility.hides_all;
  if (holds_first) node.geometry = meshes.front();
  member.node = add_node(std::move(node));
  node_of.emplace(&model, member.node);
  for (const Object* mesh : std::span(meshes).subspan(holds_first ? 1 : 0)) {
    add_node({model.name, member.node, Node::Role::holder, &model, mesh, index, false, visibility.hides_meshes});
  }
}

size_t Tree::add_node(Node node) {
  node.rest = state_at(node, {}, 0);
  node.world = (node.parent == none ? Transform() : nodes[node.parent].world) * node.rest.transform();
  if (!std::isfinite(node.world.determinant() + length(node.world.offset))) {
    throw corrupt("the place of " + node.name + " is not finite");
  }
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

// The part of its ancestors' scales that acts along its own axes.
Vec3d Tree::inherited_scale(size_t member, const Take& take, double time) const {
  Vec3d scale{1, 1, 1};
  for (const Member* at = &members_[member]; at->inherit != Inherit::along_parents_axes; at = &members_[at->parent]) {
    if (at->inherit == Inherit::not_at_all) continue;
    scale = product(scale, members_[at->parent].placement.scale_at(take, time));
  }
  return scale;
}

// A model that does not inherit along its parent's axes is moved, then has that parent's scale undone, is turned, and
// is scaled by its own scale and the one that it inherits. An even scale may as well be undone after the turn.
NodeState Tree::state_at(const Node& node, const Take& take, double time) const {
  if (node.role == Node::Role::holder) return {};
  const Member& member = members_[node.member];
  NodeState state = member.placement.at(take, time);
  if (member.parent == none) {
    const Transform turn = axes_ * NodeState{.translation = state.translation, .rotation = state.rotation}.transform();
    return {turn.offset * unit_, state.scale * unit_, NodeState::of(turn).rotation};
  }
  const auto parents_scale = [&] { return members_[member.parent].placement.scale_at(take, time); };
  if (node.role == Node::Role::unscaler) {
    return {state.translation, undoing(product(parents_scale(), inherited_scale(member.parent, take, time)))};
  }
  if (member.has_unscaler) {
    return {.scale = product(state.scale, inherited_scale(node.member, take, time)), .rotation = state.rotation};
  }
  if (member.inherit == Inherit::not_at_all) state.scale = product(state.scale, undoing(parents_scale()));
  return state;
}

std::vector<double> Tree::key_times(const Node& node, const Take& take) const {
  std::vector<double> times;
  if (node.role == Node::Role::holder) return times;
  const Member* at = &members_[node.member];
  at->placement.add_key_times(take, times);
  if (at->has_unscaler) {
    for (; at->inherit != Inherit::along_parents_axes; at = &members_[at->parent]) {
      members_[at->parent].placement.add_scale_key_times(take, times);
    }
  } else if (at->inherit == Inherit::not_at_all) {
    members_[at->parent].placement.add_scale_key_times(take, times);
  }
  return times;
}

size_t Tree::top_of(size_t node) const {
  while (nodes[node].parent != none) node = nodes[node].parent;
  return node;
}

}  // namespace lodchain::fbx_to_glb

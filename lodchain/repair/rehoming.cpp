#include "lodchain/repair/rehoming.hpp"

#include <set>

#include "lodchain/formats/flatten.hpp"
#include "lodchain/pose.hpp"
#include "lodchain/repair/draft.hpp"

namespace lodchain {

namespace {

// From a vertex's object to the model, as a viewer shows it. `place` is the object's.
Transform at_rest(const Model& model, const Transform& place, const Influences* influences) {
  if (!model.rest || influences == nullptr) return place;
  Transform sum{{}, {}, {}, {}};
  for (size_t k = 0; k < influences->joints.size(); ++k) {
    const auto& [x, y, z, offset] = model.rest->joints[influences->joints[k]];
    const double weight = influences->weights[k];
    sum = {sum.x + x * weight, sum.y + y * weight, sum.z + z * weight, sum.offset + offset * weight};
  }
  return sum;
}

const Influences* influences_at(const Mesh& mesh, size_t vertex) {
  return mesh.influences.empty() ? nullptr : &mesh.influences[vertex];
}

Mesh with_morphs_applied(const Model& model, uint32_t part) {
  Mesh mesh = model.shape[part];
  const auto weights = model.rest ? model.rest->morph_weights[model.parts[part].object] : std::vector<float>();
  for (size_t target = 0; target < std::min(weights.size(), mesh.morphs.size()); ++target) {
    for (size_t vertex = 0; vertex < mesh.morphs[target].size(); ++vertex) {
      mesh.positions[vertex] = mesh.positions[vertex] + mesh.morphs[target][vertex] * weights[target];
    }
  }
  mesh.morphs.clear();
  return mesh;
}

}  // namespace

Host::Host(const Model& model, std::span<const uint32_t> parts)
    : model_(model), place_(model.instances_of(parts[0])[0]), targets_(model.shape[parts[0]].morphs.size()) {
  learn_skin(parts);
}

void Host::learn_skin(std::span<const uint32_t> parts) {
  std::vector<uint32_t> tops(model_.joints.size(), no_index);
  for (const uint32_t joint : parents_first(model_.joints)) {
    const uint32_t parent = model_.joints[joint].parent;
    tops[joint] = parent == no_index ? joint : tops[parent];
  }
  std::set<uint32_t> own_tops;
  std::vector<PointTree::Point> points;
  for (const uint32_t part : parts) {
    const Mesh& mesh = model_.shape[part];
    for (size_t vertex = 0; vertex < mesh.influences.size(); ++vertex) {
      const Influences& influences = mesh.influences[vertex];
      const Vec3 place = storable(at_rest(model_, place_, &influences)(mesh.positions[vertex]));
      points.push_back({place, static_cast<uint32_t>(vertices_.size())});
      vertices_.emplace_back(place, influences);
      own_tops.insert(tops[influences.joints[0]]);
    }
  }
  if (points.empty()) return;
  tree_.emplace(std::move(points));
  std::map<std::string_view, uint32_t> by_name;
  for (uint32_t joint = 0; joint < tops.size(); ++joint) {
    if (own_tops.contains(tops[joint])) by_name.emplace(model_.joints[joint].name, joint);
  }
  for (uint32_t joint = 0; joint < tops.size(); ++joint) {
    const auto namesake = by_name.find(model_.joints[joint].name);
    const uint32_t other = namesake == by_name.end() ? no_index : namesake->second;
    own_joints_.push_back(own_tops.contains(tops[joint]) ? joint : other);
  }
}

// Its own weights if the host has their bones, or else those of the host's nearest vertex.
Influences Host::influences_for(const Mesh& mesh, size_t vertex, Vec3 place) const {
  if (!mesh.influences.empty()) {
    Influences own = mesh.influences[vertex];
    for (size_t k = 0; k < own.joints.size(); ++k) own.joints[k] = own.weights[k] > 0 ? own_joints_[own.joints[k]] : 0;
    if (std::ranges::count(own.joints, no_index) == 0) return own;
  }
  uint32_t nearest = 0;
  PointTree::Search search{place, place, length(vertices_[0].first - place), 4096};
  tree_->find(search, [&](uint32_t number) {
    nearest = number;
    search.reach = length(vertices_[number].first - place);
  });
  return vertices_[nearest].second;
}

Mesh Host::adopted(uint32_t part) const {
  const Mesh own = with_morphs_applied(model_, part);
  Mesh all;
  for (const Transform& instance : model_.instances_of(part)) {
    Mesh copy = own;
    copy.influences.assign(tree_ ? own.positions.size() : 0, {});
    std::vector<bool> is_mirrored(own.positions.size());
    for (size_t vertex = 0; vertex < own.positions.size(); ++vertex) {
      const Transform out = at_rest(model_, instance, influences_at(own, vertex));
      if (tree_) copy.influences[vertex] = influences_for(own, vertex, storable(out(own.positions[vertex])));
      const Transform in = at_rest(model_, place_, influences_at(copy, vertex));
      if (in == out || !std::isnormal(in.determinant())) continue;
      const Transform across = in.inverse() * out;
      transform_vertices(copy, vertex, 1, across);
      is_mirrored[vertex] = across.determinant() < 0;
    }
    for (size_t i = 0; i < copy.indices.size(); i += 3) {
      if (is_mirrored[copy.indices[i]]) std::swap(copy.indices[i + 1], copy.indices[i + 2]);
    }
    append(all, copy);
  }
  all.morphs.resize(targets_);
  return all;
}

}  // namespace lodchain

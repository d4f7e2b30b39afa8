#include "lodchain/formats/roblox/subsets.hpp"

#include <numeric>
#include <span>
#include <utility>

#include "lodchain/error.hpp"

namespace lodchain::roblox {

namespace {

// The place of a bone in a subset's palette, where it is added if there is room. `palette_size` if there is none.
size_t slot_for(Subset& subset, uint16_t bone) {
  const auto used = std::span(subset.palette).first(subset.bones);
  const size_t slot = std::ranges::find(used, bone) - used.begin();
  if (slot == subset.bones && slot < palette_size) subset.palette[subset.bones++] = bone;
  return slot;
}

class SubsetBuilder {
 public:
  SubsetBuilder(File& file, const std::vector<Weights>& weights)
      : file_(file), weights_(weights), vertices_(std::move(file.vertices)), copies_(vertices_.size(), no_index) {
    file.vertices.clear();
  }

  // Faces of one bone come together, so that few subsets and few copies of vertices are needed.
  void build() {
    const auto main_bone = [&](const Face& face) { return weights_[face[0]].bones[0]; };
    if (file_.rig.bones.size() > palette_size) std::ranges::stable_sort(file_.faces, {}, main_bone);
    for (Face& face : file_.faces) {
      while (file_.subsets.empty() || !admit(face)) open_subset(&face - file_.faces.data());
      for (uint32_t& vertex : face) vertex = copy_of(vertex);
      ++file_.subsets.back().faces;
    }
  }

 private:
  void open_subset(uint32_t first_face) {
    if (file_.subsets.size() == std::numeric_limits<uint16_t>::max()) {
      throw MeshError("its bones need more than the 65535 subsets of a .mesh file; lower the cap");
    }
    Subset& subset = file_.subsets.emplace_back();
    subset.first_face = first_face;
    subset.first_vertex = file_.vertices.size();
    subset.palette.fill(no_bone);
  }

  bool admit(const Face& face) {
    Subset grown = file_.subsets.back();
    for (const uint32_t vertex : face) {
      const auto& [bones, shares] = weights_[vertex];
      for (size_t k = 0; k < bones.size() && shares[k] > 0; ++k) {
        if (slot_for(grown, bones[k]) == palette_size) return false;
      }
    }
    file_.subsets.back() = grown;
    return true;
  }

  uint32_t copy_of(uint32_t vertex) {
    Subset& subset = file_.subsets.back();
    uint32_t& copy = copies_[vertex];
    if (copy != no_index && copy >= subset.first_vertex) return copy;
    const auto& [bones, shares] = weights_[vertex];
    Skin& skin = file_.skins.emplace_back(Skin{{}, shares});
    for (size_t k = 0; k < bones.size() && shares[k] > 0; ++k) skin.slots[k] = slot_for(subset, bones[k]);
    file_.vertices.push_back(vertices_[vertex]);
    return copy = subset.first_vertex + subset.vertices++;
  }

  File& file_;
  const std::vector<Weights>& weights_;
  std::vector<Vertex> vertices_;
  std::vector<uint32_t> copies_;  // Each vertex's latest.
};

}  // namespace

Weights weights_of(std::array<uint32_t, 4> bones, Vec4 shares) {
  for (size_t k = 1; k < bones.size(); ++k) {
    const size_t first = std::ranges::find(bones, bones[k]) - bones.begin();
    if (first < k) shares[first] += std::exchange(shares[k], 0);
  }
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](int k) { return std::pair(-shares[k], k); });
  const float total = std::accumulate(shares.begin(), shares.end(), 0.0F);
  // The strongest bone takes what rounding leaves over.
  Weights weights{{static_cast<uint16_t>(bones[order[0]])}, {255}};
  for (size_t k = 1; k < order.size() && total > 0; ++k) {
    weights.shares[k] = std::lround(255 * shares[order[k]] / total);
    weights.shares[0] -= weights.shares[k];
    if (weights.shares[k] > 0) weights.bones[k] = bones[order[k]];
  }
  return weights;
}

void build_subsets(File& file, const std::vector<Weights>& weights) {
  SubsetBuilder(file, weights).build();
}

}  // namespace lodchain::roblox

// Takes weights off the root bone, where Roblox wants none.
#include <fmt/core.h>

#include "lodchain/repair/steps.hpp"
#include "lodchain/roblox_limits.hpp"

namespace lodchain {

namespace {

bool moves_alike(const Pose& pose, uint32_t one, uint32_t other) {
  const Transform &a = pose.joints[one], &b = pose.joints[other];
  const double gap = length(a.x - b.x) + length(a.y - b.y) + length(a.z - b.z) + length(a.offset - b.offset);
  return gap <= 1e-5 * (length(a.x) + length(a.offset));
}

// A child that goes wherever the root does. Without animations to tell, that is an only child: all else hangs on it.
uint32_t heir_of(const Model& model, uint32_t root) {
  std::vector<uint32_t> children;
  for (uint32_t joint = 0; joint < model.joints.size(); ++joint) {
    if (model.joints[joint].parent == root) children.push_back(joint);
  }
  if (!model.has_animations && children.size() != 1) return no_index;
  for (const uint32_t child : children) {
    const auto follows = [&](const Pose& pose) { return moves_alike(pose, root, child); };
    if (model.rest && !follows(*model.rest)) continue;
    if (!model.has_animations || std::ranges::all_of(model.poses, follows)) return child;
  }
  return no_index;
}

float weight_of(const Influences& influences, uint32_t joint) {
  float sum = 0;
  for (size_t k = 0; k < most_influences; ++k) sum += influences.joints[k] == joint ? influences.weights[k] : 0;
  return sum;
}

bool has_weights(const Model& model, uint32_t joint) {
  return std::ranges::any_of(drawn_objects(model), [&](const std::vector<uint32_t>& parts) {
    return std::ranges::any_of(parts, [&](uint32_t part) {
      return std::ranges::any_of(model.shape[part].influences,
                                 [&](const Influences& influences) { return weight_of(influences, joint) > 0; });
    });
  });
}

void hand_over(Influences& influences, uint32_t root, uint32_t heir) {
  if (weight_of(influences, root) == 0) return;
  std::vector<std::pair<float, uint32_t>> shares{{weight_of(influences, root) + weight_of(influences, heir), heir}};
  for (size_t k = 0; k < most_influences; ++k) {
    const uint32_t joint = influences.joints[k];
    if (joint != root && joint != heir && influences.weights[k] > 0) shares.emplace_back(influences.weights[k], joint);
  }
  std::ranges::sort(shares, std::greater{});
  shares.resize(most_influences);
  for (size_t k = 0; k < most_influences; ++k) std::tie(influences.weights[k], influences.joints[k]) = shares[k];
}

}  // namespace

void relieve_root_bone(Draft& draft) {
  std::string line;
  for (uint32_t root = 0; root < draft.model().joints.size(); ++root) {
    if (!is_root_bone(draft.model().joints[root]) || !has_weights(draft.model(), root)) continue;
    const uint32_t heir = heir_of(draft.model(), root);
    if (heir == no_index) continue;
    Model& model = draft.edit();
    for (size_t part = 0; part < model.shape.size(); ++part) {
      if (model.is_helper(part)) continue;
      for (Influences& influences : model.shape[part].influences) hand_over(influences, root, heir);
    }
    line = fmt::format("gave the weights of the root bone to `{}`, which moves with it", model.joints[heir].name);
  }
  if (!line.empty()) draft.say(line);
}

}  // namespace lodchain

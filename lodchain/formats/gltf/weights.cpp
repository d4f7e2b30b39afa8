#include "lodchain/formats/gltf/weights.hpp"

#include <utility>

#include <fmt/core.h>

#include "lodchain/formats/gltf/container.hpp"

namespace lodchain::gltf {

namespace {

// Where JOINTS_n and WEIGHTS_n are among the attributes, for each n.
std::vector<std::pair<size_t, size_t>> weight_sets(const std::vector<Attribute>& attributes) {
  std::vector<std::pair<size_t, size_t>> sets;
  while (true) {
    const auto find = [&](std::string_view kind) -> size_t {
      return std::ranges::find(attributes, fmt::format("{}_{}", kind, sets.size()), &Attribute::name) -
             attributes.begin();
    };
    const size_t joints = find("JOINTS"), weights = find("WEIGHTS");
    if (joints == attributes.size() && weights == attributes.size()) return sets;
    if (joints == attributes.size() || weights == attributes.size()) {
      fail("a mesh's joints and weights are not in pairs");
    }
    sets.emplace_back(joints, weights);
  }
}

struct Slot {
  float *joint, *weight;
};

void cure_vertex(std::span<const Slot> slots) {
  double sum = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    float& weight = *slots[i].weight;
    weight = std::clamp(weight, 0.0F, 1e30F);
    sum += weight;
    for (size_t k = 0; k < i && weight > 0; ++k) {
      if (*slots[k].joint == *slots[i].joint && *slots[k].weight > 0) *slots[k].weight += std::exchange(weight, 0);
    }
  }
  if (sum == 0) sum = *slots[0].weight = 1;
  for (const auto& [joint, weight] : slots) {
    if (std::abs(sum - 1) > 1e-7) *weight = static_cast<float>(*weight / sum);
    if (*weight == 0) *joint = 0;
  }
}

}  // namespace

void cure_weights(std::vector<Attribute>& attributes) {
  const auto sets = weight_sets(attributes);
  if (sets.empty()) return;
  for (const auto& [joints, weights] : sets) {
    Stream& stream = attributes[joints].stream;
    const auto [least, most] = std::ranges::minmax(stream.values);
    if (least < 0 || most > UINT16_MAX) fail("a vertex names a joint that no skin can have");
    stream.layout = {"VEC4", 4, most > UINT8_MAX ? Component::u16 : Component::u8};
    attributes[weights].stream.layout = Layout::floats(4);
  }
  std::vector<Slot> slots(sets.size() * 4);
  for (size_t vertex = 0; vertex < attributes[sets[0].first].stream.count(); ++vertex) {
    for (size_t i = 0; i < slots.size(); ++i) {
      const auto [joints, weights] = sets[i / 4];
      slots[i] = {&attributes[joints].stream[vertex][i % 4], &attributes[weights].stream[vertex][i % 4]};
    }
    cure_vertex(slots);
  }
}

std::vector<Influences> strongest_influences(const std::vector<Attribute>& attributes, size_t first, size_t count,
                                             size_t& most_influences) {
  const auto sets = weight_sets(attributes);
  if (sets.empty()) return {};
  std::vector<Influences> all(attributes[sets[0].first].stream.count());
  std::vector<std::pair<float, uint32_t>> found;
  for (size_t vertex = 0; vertex < all.size(); ++vertex) {
    found.clear();
    for (const auto& [joints, weights] : sets) {
      for (size_t k = 0; k < 4; ++k) {
        const float weight = attributes[weights].stream[vertex][k];
        const auto joint = static_cast<uint32_t>(attributes[joints].stream[vertex][k]);
        if (joint >= count) fail(fmt::format("a vertex names joint {}, and its skin has only {}", joint, count));
        if (weight > 0) found.emplace_back(weight, first + joint);
      }
    }
    most_influences = std::max(most_influences, found.size());
    std::ranges::sort(found, std::greater{});
    found.resize(std::min<size_t>(found.size(), 4));
    float sum = 0;
    for (const auto& [weight, joint] : found) sum += weight;
    for (size_t k = 0; k < found.size(); ++k) {
      all[vertex].weights[k] = found[k].first / sum;
      all[vertex].joints[k] = found[k].second;
    }
  }
  return all;
}

}  // namespace lodchain::gltf

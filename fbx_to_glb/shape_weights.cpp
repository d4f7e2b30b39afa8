#include "fbx_to_glb/shape_weights.hpp"

#include <charconv>
#include <cmath>
#include <cstring>

#include "fbx_to_glb/caller.hpp"
#include "fbx_to_glb/import.hpp"

namespace fbx_to_glb {

namespace {

using namespace std::literals;

constexpr size_t npos = std::string_view::npos;

struct Channel {
  std::string_view name;
  double percent = 0;
};

// A name follows its length, whose high bytes are zero. The number follows its key and the type letter D.
Channel binary_channel(std::string_view before, std::string_view after) {
  Channel channel{before.substr(0, before.rfind("\0\1SubDeformer"sv))};
  channel.name.remove_prefix(channel.name.rfind('\0') + 1);
  const size_t key = after.find("DeformPercentD");
  if (key != npos && key + 22 <= after.size()) std::memcpy(&channel.percent, &after[key + 14], sizeof(double));
  return channel;
}

Channel text_channel(std::string_view before, std::string_view after) {
  Channel channel{before.substr(0, before.rfind(','))};
  channel.name = channel.name.substr(0, channel.name.rfind('"'));
  channel.name.remove_prefix(channel.name.rfind('"') + 1);
  if (channel.name.starts_with("SubDeformer::")) channel.name.remove_prefix("SubDeformer::"sv.size());
  const size_t number = after.find_first_of("-0123456789", after.find("DeformPercent:"));
  if (number != npos) std::from_chars(&after[number], after.data() + after.size(), channel.percent);
  return channel;
}

}  // namespace

ShapeWeights::ShapeWeights(std::string_view file) {
  constexpr auto type = "BlendShapeChannel"sv;
  constexpr size_t reach = 1024;
  for (size_t at = file.find(type); at != npos; at = file.find(type, at + 1)) {
    const std::string_view before = file.substr(at - std::min(at, reach), std::min(at, reach));
    std::string_view after = file.substr(at + type.size(), reach);
    after = after.substr(0, after.find(type));
    if (!after.contains("DeformPercent")) continue;
    const Channel channel = is_binary_fbx(file) ? binary_channel(before, after) : text_channel(before, after);
    if (std::isfinite(channel.percent)) add(channel.name, channel.percent / 100);
  }
}

void ShapeWeights::add(std::string_view channel, float weight) {
  by_name_[std::string(channel)].insert(weight);
  // Maya calls the channel of a shape "deformer.shape".
  if (channel.contains('.')) by_name_[std::string(channel.substr(channel.find('.') + 1))].insert(weight);
}

float ShapeWeights::of(std::string_view shape) const {
  const auto found = by_name_.find(shape);
  if (found == by_name_.end()) return 0;
  if (found->second.size() == 1) return *found->second.begin();
  throw MeshError("several blend shapes are named " + std::string(shape) +
                  " and set to different values; rename them, set them alike, or export the model as glTF");
}

}  // namespace fbx_to_glb

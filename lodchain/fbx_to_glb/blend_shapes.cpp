#include "lodchain/fbx_to_glb/blend_shapes.hpp"

#include <functional>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

std::vector<double> stops_of(const Object& channel, size_t shapes) {
  std::vector stops = channel["FullWeights"].numbers<double>();
  stops.insert(stops.begin(), 0);
  const bool rises = std::ranges::adjacent_find(stops, std::not_fn(std::less())) == stops.end();
  if (shapes > 1 && stops.size() == shapes + 1 && rises) return stops;
  stops.resize(shapes + 1);
  for (size_t i = 0; i <= shapes; ++i) stops[i] = 100.0 * i / shapes;
  return stops;
}

}  // namespace

Offsets::Offsets(const BlendShape& blend_shape, size_t count) : points(count) {
  const Object& shape = *blend_shape.geometry;
  const std::vector indices = shape["Indexes"].numbers<int32_t>();
  const std::vector moves = vectors_of(shape["Vertices"]), turns = vectors_of(shape["Normals"]);
  if (moves.size() != indices.size()) throw corrupt("the blend shape " + shape.name + " lacks some of its vertices");
  if (turns.size() == indices.size()) normals.resize(count);
  // For a lone shape, Blender keeps here the weights of the vertex group that limits it.
  std::vector<float> percents;
  if (blend_shape.sole_channel) percents = (*blend_shape.sole_channel)["FullWeights"].numbers<float>();
  if (percents.size() != indices.size()) percents.assign(indices.size(), 100);
  for (size_t i = 0; i < indices.size(); ++i) {
    // Maya keeps the offsets of vertices that were deleted later.
    const size_t point = indices[i];
    if (point >= count) continue;
    points[point] = points[point] + moves[i] * (percents[i] / 100);
    if (!normals.empty()) normals[point] = normals[point] + turns[i] * (percents[i] / 100);
  }
}

BlendShapes::BlendShapes(const Object& mesh) {
  for (const Object* deformer : mesh.children("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->children("Deformer", "BlendShapeChannel")) {
      const std::vector own = channel->children("Geometry", "Shape");
      if (own.empty()) continue;
      const double percent = channel->number("DeformPercent", 0);
      const Record& stated = (*channel)["DeformPercent"];
      channels_.push_back({channel, stated.values.empty() ? percent : stated.number(), stops_of(*channel, own.size())});
      for (const Object* shape : own) {
        shapes.push_back({shape, own.size() == 1 ? channel : nullptr});
        names.push_back(shape->name.empty() ? channel->name : shape->name);
      }
    }
  }
}

std::vector<float> BlendShapes::weights_at(const Take& take, double time) const {
  std::vector<float> weights;
  for (const auto& [object, at_rest, stops] : channels_) {
    const double percent = take.value(*object, "DeformPercent", {at_rest, 0, 0}, time).x;
    const size_t first = weights.size();
    weights.resize(first + stops.size() - 1);
    if (!std::isfinite(percent)) continue;
    const size_t next = std::lower_bound(stops.begin() + 1, stops.end() - 1, percent) - stops.begin();
    const double share = (percent - stops[next - 1]) / (stops[next] - stops[next - 1]);
    weights[first + next - 1] = share;
    if (next > 1) weights[first + next - 2] = 1 - share;
  }
  return weights;
}

std::vector<double> BlendShapes::key_times(const Take& take) const {
  std::vector<double> times;
  for (const Channel& channel : channels_) take.add_key_times(*channel.object, "DeformPercent", times);
  return times;
}

}  // namespace lodchain::fbx_to_glb

#include "fbx_to_glb/takes.hpp"

#include "fbx_to_glb/caller.hpp"

namespace fbx_to_glb {

namespace {

struct WeightKey {
  double mTime;
  float mValue;
};

template <typename Value>
Value blend(const Value& from, const Value& to, float share) {
  return from + (to - from) * share;
}

aiQuaternion blend(const aiQuaternion& from, const aiQuaternion& to, float share) {
  aiQuaternion between;
  aiQuaternion::Interpolate(between, from, to, share);
  return between.Normalize();
}

template <typename Key, typename Value>
Value sample(const Key* keys, size_t count, double tick, Value without_keys) {
  if (count == 0) return without_keys;
  const Key* next = std::ranges::upper_bound(keys, keys + count, tick, {}, &Key::mTime);
  if (next == keys) return next->mValue;
  const Key* last = next - 1;
  if (next == keys + count) return last->mValue;
  return blend(last->mValue, next->mValue, (tick - last->mTime) / (next->mTime - last->mTime));
}

class Take {
 public:
  Take(Glb& glb, const aiScene& scene, const aiAnimation& source, const Tree& tree)
      : glb_(glb), scene_(scene), source_(source), tree_(tree) {}

  void write() {
    std::map<size_t, std::vector<double>> ticks_by_node;
    for (const aiNodeAnim* curve : std::span(source_.mChannels, source_.mNumChannels)) {
      const auto node = tree_.by_tagged_name.find(curve->mNodeName.C_Str());
      if (node == tree_.by_tagged_name.end()) continue;
      curves_[node->first] = curve;
      std::vector<double>& ticks = ticks_by_node[node->second];
      for (const auto& key : std::span(curve->mPositionKeys, curve->mNumPositionKeys)) ticks.push_back(key.mTime);
      for (const auto& key : std::span(curve->mRotationKeys, curve->mNumRotationKeys)) ticks.push_back(key.mTime);
      for (const auto& key : std::span(curve->mScalingKeys, curve->mNumScalingKeys)) ticks.push_back(key.mTime);
    }
    for (const auto& [node, ticks] : ticks_by_node) {
      if (glb_.document["nodes"][node].contains("scale")) write_motion(node, seconds_of(ticks));
    }
    for (const aiMeshMorphAnim* curve : std::span(source_.mMorphMeshChannels, source_.mNumMorphMeshChannels)) {
      write_weights(*curve);
    }
    if (animation_.is_null()) return;
    animation_["name"] = source_.mName.C_Str();
    glb_.add("animations", std::move(animation_));
  }

 private:
  // Rising strictly, from 0 or later.
  std::vector<float> seconds_of(std::span<const double> ticks) const {
    std::vector<float> seconds;
    for (const double tick : ticks) seconds.push_back(std::max(0.0, tick / source_.mTicksPerSecond));
    std::ranges::sort(seconds);
    seconds.erase(std::ranges::unique(seconds).begin(), seconds.end());
    return seconds;
  }

  Placement placement_at(const aiNode& part, double tick) const {
    const auto found = curves_.find(part.mName.C_Str());
    if (found == curves_.end()) return Placement::of(part.mTransformation);
    const aiNodeAnim& curve = *found->second;
    return {sample(curve.mPositionKeys, curve.mNumPositionKeys, tick, aiVector3D()),
            sample(curve.mRotationKeys, curve.mNumRotationKeys, tick, aiQuaternion()),
            sample(curve.mScalingKeys, curve.mNumScalingKeys, tick, aiVector3D(1))};
  }

  Placement placement_at(const Node& node, double tick) const {
    Placement placement = node.frame;
    // A curve on the node itself already has the pivots in it.
    if (!curves_.contains(node.source->mName.C_Str())) {
      for (const aiNode* pivot : node.pivots) placement = placement * placement_at(*pivot, tick);
    }
    return placement * placement_at(*node.source, tick);
  }

  void write_motion(size_t node, const std::vector<float>& seconds) {
    std::vector<float> translations, rotations, scales;
    aiQuaternion last;
    for (const float second : seconds) {
      auto [t, r, s] = placement_at(tree_.nodes[node], second * source_.mTicksPerSecond);
      if (r.x * last.x + r.y * last.y + r.z * last.z + r.w * last.w < 0) r = {-r.w, -r.x, -r.y, -r.z};
      last = r;
      translations.insert(translations.end(), {t.x, t.y, t.z});
      rotations.insert(rotations.end(), {r.x, r.y, r.z, r.w});
      scales.insert(scales.end(), {s.x, s.y, s.z});
    }
    write_channel(node, "translation", seconds, translations, 3);
    write_channel(node, "rotation", seconds, rotations, 4);
    write_channel(node, "scale", seconds, scales, 3);
  }

  // Assimp numbers a curve's shapes as if each channel had one. It marks the shapes of any other by their weight.
  void check_no_in_betweens(const Node& node) const {
    const aiMesh& mesh = *scene_.mMeshes[node.source->mMeshes[0]];
    for (const aiAnimMesh* shape : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
      if (shape->mWeight == 1) continue;
      throw MeshError(node.name + " has animated in-between blend shapes, which GLB cannot hold; remove them");
    }
  }

  // Assimp names the curve "node*geometry", and lists at each moment only the shapes that have a key there.
  void write_weights(const aiMeshMorphAnim& curve) {
    const std::string_view name = curve.mName.C_Str();
    const auto node = tree_.by_tagged_name.find(name.substr(0, name.rfind('*')));
    if (node == tree_.by_tagged_name.end() || !glb_.document["nodes"][node->second].contains("mesh")) return;
    const Json& mesh = glb_.document["meshes"][glb_.document["nodes"][node->second]["mesh"].get<size_t>()];
    if (!mesh.contains("weights")) return;
    check_no_in_betweens(tree_.nodes[node->second]);
    std::vector<std::vector<WeightKey>> shapes(mesh["weights"].size());
    std::vector<double> ticks;
    for (const aiMeshMorphKey& key : std::span(curve.mKeys, curve.mNumKeys)) {
      ticks.push_back(key.mTime);
      for (size_t i = 0; i < key.mNumValuesAndWeights; ++i) {
        if (key.mValues[i] < shapes.size()) shapes[key.mValues[i]].emplace_back(key.mTime, key.mWeights[i]);
      }
    }
    const std::vector<float> seconds = seconds_of(ticks);
    std::vector<float> weights;
    for (const float second : seconds) {
      for (size_t shape = 0; shape < shapes.size(); ++shape) {
        weights.push_back(sample(shapes[shape].data(), shapes[shape].size(), second * source_.mTicksPerSecond,
                                 mesh["weights"][shape].get<float>()));
      }
    }
    write_channel(node->second, "weights", seconds, weights, 1);
  }

  void write_channel(size_t node, const char* path, std::vector<float> seconds, std::vector<float> values,
                     size_t width) {
    if (seconds.empty()) return;
    // Baked takes repeat most values at every frame, and each level would carry them all.
    const size_t step = values.size() / seconds.size();
    const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-6F * std::max(std::abs(b), 1e-2F); };
    bool is_steady = seconds.size() > 2;
    for (size_t i = step; is_steady && i < values.size(); ++i) is_steady = is_close(values[i], values[i % step]);
    if (is_steady) {
      seconds = {seconds.front(), seconds.back()};
      values.resize(2 * step);
    }
    const auto [input, is_new] = inputs_.try_emplace(seconds);
    if (is_new) input->second = glb_.add_accessor(seconds, 1);
    Json channel, sampler;
    channel["sampler"] = animation_["samplers"].size();
    channel["target"]["node"] = node;
    channel["target"]["path"] = path;
    sampler["input"] = input->second;
    sampler["output"] = glb_.add_accessor(values, width);
    animation_["channels"].push_back(std::move(channel));
    animation_["samplers"].push_back(std::move(sampler));
  }

  Glb& glb_;
  const aiScene& scene_;
  const aiAnimation& source_;
  const Tree& tree_;
  std::map<std::string_view, const aiNodeAnim*> curves_;
  std::map<std::vector<float>, size_t> inputs_;
  Json animation_;
};

}  // namespace

void write_takes(Glb& glb, const aiScene& scene, const Tree& tree) {
  for (const aiAnimation* take : std::span(scene.mAnimations, scene.mNumAnimations)) {
    Take(glb, scene, *take, tree).write();
  }
}

}  // namespace fbx_to_glb

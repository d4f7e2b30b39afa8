#include "lodchain/fbx_to_glb/takes.hpp"

#include "lodchain/fbx_to_glb/blend_shapes.hpp"
#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

using gltf::Quaternion;

double dot(const Quaternion& a, const Quaternion& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Whether `between` lies where glTF's interpolation has it, `share` of the way from `from` to `to`.
bool is_on_the_way(const NodeState& from, const NodeState& to, double share, const NodeState& between) {
  constexpr double tolerance = 0.002;  // Of a value's size, or in radians.
  const auto is_close = [&](Vec3d a, Vec3d b, Vec3d exact) {
    return length(a + (b - a) * share - exact) <= tolerance * std::max(length(a), length(b)) + 1e-9;
  };
  const auto angle = [](const Quaternion& a, const Quaternion& b) {
    return 2 * std::acos(std::min(1.0, std::abs(dot(a, b))));
  };
  const double whole = angle(from.rotation, to.rotation);
  const double done = angle(from.rotation, between.rotation), left = angle(between.rotation, to.rotation);
  for (size_t i = 0; i < from.weights.size(); ++i) {
    if (std::abs(std::lerp(from.weights[i], to.weights[i], share) - between.weights[i]) > tolerance) return false;
  }
  // The second test is the sharper one for a turn that strays to the side, which hardly changes `done`.
  return std::abs(done - whole * share) <= tolerance && (done + left - whole) * whole <= 2 * tolerance * tolerance &&
         is_close(from.translation, to.translation, between.translation) &&
         is_close(from.scale, to.scale, between.scale);
}

struct Keys {
  std::vector<float> seconds;  // Rising strictly.
  std::vector<NodeState> states;
};

// FBX interpolates angles, scales and percentages, and glTF what comes of them. Where that differs, as for a turn of
// over 180 degrees or about a pivot, this adds keys up to about a frame apart.
template <typename StateAt>
void add_key(Keys& keys, double time, const StateAt& state_at, int splits_left = 10) {
  constexpr double share = 0.382;  // Half way, two whole turns would look like none.
  const auto second = static_cast<float>(time);
  if (!keys.seconds.empty() && second <= keys.seconds.back()) return;
  NodeState state = state_at(time);
  if (const double span = keys.seconds.empty() ? 0 : second - keys.seconds.back();
      span > longest_frame && splits_left > 0) {
    const double last = keys.seconds.back();
    if (!is_on_the_way(keys.states.back(), state, share, state_at(last + span * share))) {
      add_key(keys, last + span / 2, state_at, splits_left - 1);
      return add_key(keys, time, state_at, splits_left - 1);
    }
  }
  keys.seconds.push_back(second);
  keys.states.push_back(std::move(state));
}

template <typename StateAt>
Keys keys_at(std::vector<double> times, const StateAt& state_at) {
  std::ranges::sort(times);
  Keys keys;
  for (const double time : times) add_key(keys, time, state_at);
  return keys;
}

class TakeWriter {
 public:
  TakeWriter(Glb& glb, const Take& take, const Tree& tree) : glb_(glb), take_(take), tree_(tree) {}

  void write() {
    for (size_t node = 0; node < tree_.nodes.size(); ++node) {
      if (glb_.document["nodes"][node].contains("scale")) write_motion(node);
      if (glb_.document["nodes"][node].contains("mesh")) write_weights(node);
      note_blinking(tree_.nodes[node]);
    }
    if (animation_.is_null()) return;
    animation_["name"] = take_.name;
    glb_.add("animations", std::move(animation_));
  }

 private:
  void write_motion(size_t index) {
    const Node& node = tree_.nodes[index];
    const Keys keys = keys_at(tree_.key_times(node, take_), [&](double t) { return tree_.state_at(node, take_, t); });
    std::vector<float> translations, rotations, scales;
    Quaternion last{0, 0, 0, 1};
    for (const NodeState& state : keys.states) {
      const double side = dot(state.rotation, last) < 0 ? -1 : 1;
      for (size_t k = 0; k < last.size(); ++k) rotations.push_back(last[k] = side * state.rotation[k]);
      const Vec3 t = state.translation.as<float>(), s = state.scale.as<float>();
      translations.insert(translations.end(), {t.x, t.y, t.z});
      scales.insert(scales.end(), {s.x, s.y, s.z});
    }
    write_channel(index, "translation", keys.seconds, translations, 3);
    write_channel(index, "rotation", keys.seconds, rotations, 4);
    write_channel(index, "scale", keys.seconds, scales, 3);
  }

  void write_weights(size_t node) {
    const BlendShapes shapes(*tree_.nodes[node].geometry);
    const auto state_at = [&](double time) { return NodeState{.weights = shapes.weights_at(take_, time)}; };
    const Keys keys = keys_at(shapes.key_times(take_), state_at);
    std::vector<float> weights;
    for (const NodeState& state : keys.states)
      weights.insert(weights.end(), state.weights.begin(), state.weights.end());
    write_channel(node, "weights", keys.seconds, weights, 1);
  }

  void note_blinking(const Node& node) const {
    if (node.role != Node::Role::model) return;
    std::vector<double> times;
    take_.add_key_times(*node.model, "Visibility", times);
    const double at_rest = node.model->number("Visibility", 1);
    const auto differs = [&](double time) {
      return (take_.value(*node.model, "Visibility", {at_rest, 0, 0}, time).x < 1e-6) != (at_rest < 1e-6);
    };
    if (std::ranges::none_of(times, differs)) return;
    glb_.note("an animation shows or hides " + node.name + ", and in the levels it stays as the file was saved");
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
  const Take& take_;
  const Tree& tree_;
  std::map<std::vector<float>, size_t> inputs_;
  Json animation_;
};

}  // namespace

void write_takes(Glb& glb, std::span<const Take> takes, const Tree& tree) {
  for (const Take& take : takes) TakeWriter(glb, take, tree).write();
}

}  // namespace lodchain::fbx_to_glb

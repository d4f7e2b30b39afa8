#include "lodchain/fbx_to_glb/keys.hpp"

#include <bit>
#include <span>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// The bits of KeyAttrFlags. A cubic key's tangents are automatic unless they are `tcb` or `user`.
enum Flag : uint32_t {
  constant = 0x2,
  cubic = 0x8,
  constant_next = 0x100,
  tcb = 0x200,
  user = 0x400,
  clamped = 0x1000,
  time_independent = 0x2000,
  progressive = 0x4000,
  weighted_right = 0x1000000,
  weighted_next_left = 0x2000000,
};

enum Side { left, right };

struct Key {
  double time, value;
  uint32_t flags = 0;  // For the way to the next key.
  // Its right slope, the next key's left one, and both weights. An automatic key has biases in place of slopes, and a
  // TCB key its tension, continuity and bias.
  std::array<float, 3> data{};
};

std::vector<Key> keys_of(const Document& document, const Object& source, double tick) {
  const std::vector ticks = source["KeyTime"].numbers<int64_t>();
  const std::vector values = source["KeyValueFloat"].numbers<double>();
  if (ticks.size() != values.size()) throw corrupt("an animation curve has more times than values, or fewer");
  // Each run of keys shares its flags and four numbers.
  const std::vector flags = source["KeyAttrFlags"].numbers<int64_t>();
  const std::vector lengths = source["KeyAttrRefCount"].numbers<int32_t>();
  const std::vector data = document.packed_floats(source["KeyAttrDataFloat"]);
  std::vector<Key> keys;
  keys.reserve(ticks.size());
  for (size_t i = 0, run = 0, run_start = 0; i < ticks.size(); ++i) {
    while (run < lengths.size() && i - run_start >= static_cast<size_t>(lengths[run])) run_start += lengths[run++];
    Key key{static_cast<double>(ticks[i]) * tick, values[i]};
    if (run < flags.size()) key.flags = flags[run];
    if (4 * run + 4 <= data.size()) std::copy_n(&data[4 * run], key.data.size(), key.data.begin());
    if (std::isfinite(key.value) && (keys.empty() || key.time >= keys.back().time)) keys.push_back(key);
  }
  return keys;
}

// The share of the time from `from` to the next key that a tangent spans: its own right one, or that key's left one.
double weight_of(const Key& from, Side side) {
  if (!(from.flags & (side == right ? weighted_right : weighted_next_left))) return 1.0 / 3;
  const auto both = std::bit_cast<uint32_t>(from.data[2]);
  return std::min(1.0, (side == right ? both & 0xFFFF : both >> 16) / 1e4);
}

double slope_of(std::span<const Key> keys, size_t i, Side side) {
  const Key &key = keys[i], &last = keys[i == 0 ? i : i - 1], &next = keys[std::min(i + 1, keys.size() - 1)];
  const double stored = side == right ? key.data[0] : last.flags & tcb ? 0 : last.data[1];
  if (!(key.flags & cubic) || (key.flags & (user | tcb)) == user) return stored;
  const auto chord = [](const Key& a, const Key& b) {
    return b.time > a.time ? (b.value - a.value) / (b.time - a.time) : 0;
  };
  const double in = chord(last, key), out = chord(key, next);
  const bool is_end = last.time == key.time || next.time == key.time;
  if (key.flags & tcb) {
    const double tension = key.data[0], continuity = side == right ? key.data[1] : -key.data[1], bias = key.data[2];
    const double sum = in * (1 + bias) * (1 + continuity) + out * (1 - bias) * (1 - continuity);
    return (1 - tension) * sum / (is_end ? 1 : 2);
  }
  if (is_end) return key.flags & progressive ? 0 : in + out;
  if (key.flags & clamped && (in == 0 || out == 0)) return 0;
  double slope = chord(last, next);
  if (!(key.flags & time_independent)) {
    slope = (slope + std::lerp(in, out, (key.time - last.time) / (next.time - last.time))) / 2;
    slope = std::lerp(slope, (stored > 0) == (side == right) ? out : in, std::abs(stored) / 100);
  }
  if (!(key.flags & progressive)) return slope;
  // Neither tangent may reach past the value of the key that it points to.
  if (in * out <= 0) return 0;
  const double steepest = std::min(std::abs(in) / weight_of(last, left), std::abs(out) / weight_of(key, right));
  return std::clamp(slope, -steepest, steepest);
}

// Control points, with the time in x and the value in y.
using Bezier = std::array<Vec3d, 4>;

Bezier bezier_after(std::span<const Key> keys, size_t i) {
  const Vec3d from{keys[i].time, keys[i].value, 0}, to{keys[i + 1].time, keys[i + 1].value, 0};
  const auto tangent = [&](size_t key, Side side) {
    return Vec3d{1, slope_of(keys, key, side), 0} * (weight_of(keys[i], side) * (to.x - from.x));
  };
  return {from, from + tangent(i, right), to - tangent(i + 1, left), to};
}

void add_point(Curve& curve, double time, double value) {
  curve.times.push_back(time);
  curve.values.push_back(value);
}

// Halves it until each piece is straight or very short, and adds the points between the pieces.
void add_bend(Curve& curve, const Bezier& bezier, double tolerance, int splits_left = 8) {
  const auto [a, b, c, d] = bezier;
  if (splits_left == 0 || d.x - a.x <= longest_frame / 4) return;
  const auto strays = [&](Vec3d p) { return std::abs(std::lerp(a.y, d.y, (p.x - a.x) / (d.x - a.x)) - p.y); };
  if (!std::isfinite(b.y + c.y) || std::max(strays(b), strays(c)) <= tolerance) return;
  const auto half = [](Vec3d p, Vec3d q) { return (p + q) * 0.5; };
  const Vec3d ab = half(a, b), cd = half(c, d), before = half(ab, half(b, c)), after = half(half(b, c), cd);
  const Vec3d middle = half(before, after);
  add_bend(curve, {a, ab, before, middle}, tolerance, splits_left - 1);
  add_point(curve, middle.x, middle.y);
  add_bend(curve, {middle, after, cd, d}, tolerance, splits_left - 1);
}

}  // namespace

double Curve::at(double time) const {
  const size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0) return values.front();
  if (next == times.size()) return values.back();
  return std::lerp(values[next - 1], values[next], (time - times[next - 1]) / (times[next] - times[next - 1]));
}

Curve read_curve(const Document& document, const Object& source, double tick) {
  constexpr double step_time = 0.001;  // glTF cannot mix steps and slides in one channel.
  const std::vector<Key> keys = keys_of(document, source, tick);
  Curve curve;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Key &key = keys[i], &next = keys[std::min(i + 1, keys.size() - 1)];
    add_point(curve, key.time, key.value);
    if (key.flags & constant) {
      if (key.value == next.value || next.time - key.time <= step_time) continue;
      const bool is_early = key.flags & constant_next;
      add_point(curve, is_early ? key.time + step_time : next.time - step_time, is_early ? next.value : key.value);
    } else if (key.flags & cubic && next.time - key.time > longest_frame) {
      const Bezier bezier = bezier_after(keys, i);
      const auto [low, high] = std::ranges::minmax(bezier, {}, &Vec3d::y);
      add_bend(curve, bezier, 0.004 * (high.y - low.y) + 1e-5);
    }
  }
  return curve;
}

}  // namespace lodchain::fbx_to_glb

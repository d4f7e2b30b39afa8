// An accessor's values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace lodchain::gltf {

enum class Component { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 };

// Calls `use` with a value of the component's type.
template <typename Use>
auto with_type(Component component, const Use& use) {
  if (component == Component::i8) return use(int8_t{});
  if (component == Component::u8) return use(uint8_t{});
  if (component == Component::i16) return use(int16_t{});
  if (component == Component::u16) return use(uint16_t{});
  return component == Component::u32 ? use(uint32_t{}) : use(float{});
}

inline size_t size_of(Component component) {
  return with_type(component, [](auto value) { return sizeof value; });
}

struct Layout {
  std::string type;  // Such as "VEC3".
  size_t width = 0;
  Component component = Component::f32;
  bool normalized = false;
  bool sparse = false;

  static Layout floats(size_t width) { return {width == 1 ? "SCALAR" : "VEC" + std::to_string(width), width}; }
};

// Floats hold exactly every kind of number that a vertex may have.
struct Stream {
  Layout layout;
  std::vector<float> values;

  // Turns integers as they are stored into what they stand for.
  void scale_if_normalized() {
    if (!layout.normalized) return;
    const float most =
        with_type(layout.component, []<typename T>(T) { return static_cast<float>(std::numeric_limits<T>::max()); });
    for (float& value : values) value = std::max(value / most, -1.0F);
  }

  size_t count() const { return values.size() / layout.width; }
  std::span<const float> operator[](size_t element) const { return {&values[element * layout.width], layout.width}; }
  std::span<float> operator[](size_t element) { return {&values[element * layout.width], layout.width}; }
};

// For each component of an element.
struct Bounds {
  std::vector<float> low, high;
};

// `values` has at least one element.
inline Bounds bounds_of(std::span<const float> values, size_t width) {
  Bounds bounds;
  for (size_t k = 0; k < width; ++k) {
    float low = values[k], high = low;
    for (size_t i = k; i < values.size(); i += width) {
      low = std::min(low, values[i]);
      high = std::max(high, values[i]);
    }
    bounds.low.push_back(low);
    bounds.high.push_back(high);
  }
  return bounds;
}

template <typename Vector>
std::span<const float> floats_of(const std::vector<Vector>& vectors) {
  return {reinterpret_cast<const float*>(vectors.data()), vectors.size() * sizeof(Vector) / sizeof(float)};
}

}  // namespace lodchain::gltf

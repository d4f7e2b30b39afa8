// An accessor's values, and their way back into a buffer.
#pragma once

#include <cstdint>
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
  void scale_if_normalized();
  size_t count() const { return values.size() / layout.width; }
  std::span<const float> operator[](size_t element) const { return {&values[element * layout.width], layout.width}; }
  std::span<float> operator[](size_t element) { return {&values[element * layout.width], layout.width}; }
};

template <typename Vector>
std::span<const float> floats_of(const std::vector<Vector>& vectors) {
  return {reinterpret_cast<const float*>(vectors.data()), vectors.size() * sizeof(Vector) / sizeof(float)};
}

// A document's accessors or buffer views, as JSON text. What a level keeps from its source stays at its index, since an
// extension that we don't know may refer to it. New items fill the gaps, which are the empty texts.
class Slots {
 public:
  std::vector<std::string> items;

  // Has these items too, without a copy. This must outlive it.
  Slots continued() const;
  size_t add(std::string item);
  // The list as a member of an object, after a comma. Empty if it has no items, which glTF does not allow.
  std::string member(std::string_view name, std::string_view filler) const;

 private:
  std::string_view at(size_t index) const;

  std::span<const std::string> shared_;
  size_t first_gap_ = 0;
};

// Builds a buffer with its views and accessors. Each `add` returns an index.
class Packer {
 public:
  Slots views, accessors;
  std::string bytes;

  // Goes on where this one ends, without a copy of anything. This must outlive it.
  Packer continued() const;
  // Returns the members that tell a view where the bytes are.
  std::string place(std::string_view data);
  // `members` is empty or starts with a comma.
  size_t add_view(std::string_view data, std::string_view members = "");
  size_t add_floats(const Layout& layout, std::span<const float> values);
  size_t add_attribute(const Layout& layout, std::span<const float> values, bool with_bounds);
  size_t add_indices(std::span<const uint32_t> indices, size_t vertices);
  // To the length that `marked_file` asks for.
  void pad() { bytes.append((12 - bytes.size() % 12) % 12, '\0'); }

 private:
  size_t add_accessor(const Layout& layout, size_t count, std::string_view members);
  std::string sparse_members(const Layout& layout, std::span<const float> values);

  size_t start_ = 0;
};

}  // namespace lodchain::gltf

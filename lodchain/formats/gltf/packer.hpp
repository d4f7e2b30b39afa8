// The way of values into a buffer, with their views and accessors.
#pragma once

#include "lodchain/formats/gltf/stream.hpp"

namespace lodchain::gltf {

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

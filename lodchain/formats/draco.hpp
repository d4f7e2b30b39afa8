// Draco's compressed triangle meshes, as glTF and Roblox's .mesh embed them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace lodchain {

struct DracoAttribute {
  uint32_t id = 0;   // Draco's unique id.
  size_t width = 0;  // Components for each vertex.
  bool is_integer = false;
  std::vector<float> values;  // Integers are as stored, never scaled to 0..1. Not checked to be finite.
};

struct DracoMesh {
  size_t vertices = 0;
  std::vector<uint32_t> indices;  // All under `vertices`.
  std::vector<DracoAttribute> attributes;

  // Null where there is none.
  const DracoAttribute* find(uint32_t id) const;
};

// Throws MeshError.
DracoMesh decode_draco(std::string_view bytes);

}  // namespace lodchain

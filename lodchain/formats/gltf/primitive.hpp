// The triangles of one glTF primitive, with all that its vertices carry.
#pragma once

#include "lodchain/formats/gltf/packer.hpp"
#include "lodchain/model.hpp"

namespace lodchain::gltf {

// Has a value for each vertex of the source's mesh.
struct Attribute {
  std::string name;
  Stream stream;
};

// What a `Mesh` does not say about a primitive.
struct Primitive {
  std::string members;       // JSON text for all but the geometry: empty, or each with a comma before it.
  bool is_verbatim = false;  // Points or lines, which `members` describes in full.
  uint32_t part = no_index;
  uint32_t first_joint = 0, joints = 0;  // Of its skin, in the model.
  Mesh unplaced;                         // In place of a part, for a mesh that no scene shows.
  std::string uv_name = "TEXCOORD_0";
  bool flips_v = false, has_tangents = true;
  Layout colour_layout = Layout::floats(4);
  std::vector<Attribute> carried;
  // POSITION has no values here, since they are the mesh's `morphs`.
  std::vector<std::vector<Attribute>> targets;
};

// Adds a level's geometry to `packer`, and returns the primitive's JSON text.
std::string write_primitive(const Primitive& primitive, const Mesh& source, const Mesh& level, Packer& packer);

}  // namespace lodchain::gltf

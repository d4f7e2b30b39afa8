#include "lodchain/formats/draco.hpp"

#include <algorithm>

#include <draco/compression/decode.h>

#include "lodchain/error.hpp"
#include "lodchain/limits.hpp"

namespace lodchain {

namespace {

[[noreturn]] void fail(const std::string& cause) {
  throw MeshError("its Draco data is corrupt (" + cause + "); export the mesh again");
}

DracoAttribute expand(draco::PointAttribute& stored, size_t vertices) {
  DracoAttribute attribute{stored.unique_id(), stored.num_components(), draco::IsDataTypeIntegral(stored.data_type())};
  stored.set_normalized(false);
  attribute.values.resize(vertices * attribute.width);
  for (size_t vertex = 0; vertex < vertices; ++vertex) {
    const draco::AttributeValueIndex at = stored.mapped_index(draco::PointIndex(vertex));
    if (at.value() >= stored.size() || !stored.ConvertValue(at, attribute.values.data() + vertex * attribute.width)) {
      fail("an attribute lacks a value");
    }
  }
  return attribute;
}

// The start of a stream, by the "Draco Bitstream Specification", version 2.2. Past its end, all is 0.
class Opening {
 public:
  explicit Opening(std::string_view bytes) : rest_(bytes) {}

  // A few bytes can stand for any number of faces, and the decoder has no limit. 0 for an older stream.
  uint32_t declared_faces() && {
    if (!rest_.starts_with("DRACO\2\2")) return 0;
    skip(8);
    const bool is_edgebreaker = byte() == 1;
    skip(1);
    if (const bool has_metadata = (byte() & 0x80) != 0; has_metadata) {
      for (uint32_t attributes = varint(); attributes > 0 && !rest_.empty(); --attributes) {
        varint();
        skip_metadata();
      }
      skip_metadata();
    }
    if (is_edgebreaker) {
      skip(1);
      varint();
    }
    return varint();
  }

 private:
  void skip(size_t size) { rest_.remove_prefix(std::min(size, rest_.size())); }

  uint8_t byte() {
    const uint8_t first = rest_.empty() ? 0 : rest_[0];
    skip(1);
    return first;
  }

  uint32_t varint() {
    uint32_t value = 0;
    for (uint32_t shift = 0, part = 0x80; part >= 0x80 && shift < 32; shift += 7)
      value |= ((part = byte()) & 0x7F) << shift;
    return value;
  }

  // One element, with the named ones that are nested in it.
  void skip_metadata() {
    for (uint64_t elements = 1; elements > 0 && !rest_.empty();) {
      for (uint32_t entries = varint(); entries > 0 && !rest_.empty(); --entries) {
        skip(byte());
        skip(varint());
      }
      elements = elements - 1 + varint();
      if (elements > 0) skip(byte());
    }
  }

  std::string_view rest_;
};

std::unique_ptr<draco::Mesh> decode(std::string_view bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  try {
    check_triangle_count(Opening(bytes).declared_faces());
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) fail(result.status().error_msg_string());
    return std::move(result).value();
  } catch (const std::length_error&) {
    fail("a count is out of range");
  }
}

}  // namespace

const DracoAttribute* DracoMesh::find(uint32_t id) const {
  const auto found = std::ranges::find(attributes, id, &DracoAttribute::id);
  return found == attributes.end() ? nullptr : &*found;
}

DracoMesh decode_draco(std::string_view bytes) {
  const std::unique_ptr<draco::Mesh> decoded = decode(bytes);
  DracoMesh mesh{decoded->num_points()};
  mesh.indices.reserve(decoded->num_faces() * size_t{3});
  for (draco::FaceIndex face(0); face < decoded->num_faces(); ++face) {
    for (const draco::PointIndex& corner : decoded->face(face)) {
      if (corner.value() >= mesh.vertices) fail("a face names a vertex that is not there");
      mesh.indices.push_back(corner.value());
    }
  }
  for (int i = 0; i < decoded->num_attributes(); ++i) {
    mesh.attributes.push_back(expand(*decoded->attribute(i), mesh.vertices));
  }
  return mesh;
}

}  // namespace lodchain

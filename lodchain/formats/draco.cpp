#include "lodchain/formats/draco.hpp"

#include <algorithm>

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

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

// A few bytes can stand for any number of faces, and the decoder has no limit. 0 for a stream before version 2.2.
uint32_t declared_faces(draco::DecoderBuffer buffer) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return 0;
  if (header.version_major != 2 || header.version_minor != 2) return 0;
  draco::GeometryMetadata metadata;
  const bool has_metadata = (header.flags & METADATA_FLAG_MASK) != 0;
  if (has_metadata && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) return 0;
  uint8_t traversal = 0;
  uint32_t vertices = 0, faces = 0;
  const bool is_edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
  if (is_edgebreaker && !(buffer.Decode(&traversal) && draco::DecodeVarint(&vertices, &buffer))) return 0;
  return draco::DecodeVarint(&faces, &buffer) ? faces : 0;
}

std::unique_ptr<draco::Mesh> decode(std::string_view bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  try {
    check_triangle_count(declared_faces(buffer));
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

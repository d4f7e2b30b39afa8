#include "fbx_to_glb/primitive.hpp"

#include <bit>
#include <cstring>

#include "fbx_to_glb/caller.hpp"
#include "lodchain/formats/polygon.hpp"
#include "lodchain/srgb.hpp"

namespace fbx_to_glb {

namespace {

using lodchain::Vec3;

// One attribute, with `width` numbers for each corner.
struct Stream {
  std::string name;
  size_t width;
  std::vector<float> numbers;
  size_t target = none;  // The morph target that it belongs to.
};

template <typename Value>
Stream make_stream(std::string name, const aiMesh& mesh, const Value& value_at, size_t target = none) {
  Stream stream{std::move(name), std::tuple_size_v<decltype(value_at(0))>, {}, target};
  stream.numbers.reserve(stream.width * mesh.mNumVertices);
  for (size_t corner = 0; corner < mesh.mNumVertices; ++corner) {
    // Adding zero turns -0 into 0, so that equal numbers have equal bytes.
    for (const float number : value_at(corner)) stream.numbers.push_back(number + 0.0F);
  }
  return stream;
}

std::array<float, 3> numbers_of(const aiVector3D& vector) {
  return {vector.x, vector.y, vector.z};
}

float linear(float srgb) {
  return lodchain::from_srgb(std::clamp(srgb, 0.0F, 1.0F));
}

std::vector<uint32_t> triangles_of(const aiMesh& mesh) {
  const std::span positions(reinterpret_cast<const Vec3*>(mesh.mVertices), mesh.mNumVertices);
  std::vector<uint32_t> corners;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices < 3 || lodchain::triangulate({face.mIndices, face.mNumIndices}, positions, corners)) continue;
    throw MeshError(lodchain::too_many_corners(face.mNumIndices));
  }
  return corners;
}

// glTF wants every normal to have length 1, so a corner without one takes its triangle's.
void mend_normals(const aiMesh& mesh, std::span<const uint32_t> corners) {
  for (size_t i = 0; i < corners.size(); ++i) {
    if (std::isnormal(mesh.mNormals[corners[i]].SquareLength())) continue;
    const auto at = [&](size_t k) { return mesh.mVertices[corners[i - i % 3 + k]]; };
    const aiVector3D normal = (at(1) - at(0)) ^ (at(2) - at(0));
    mesh.mNormals[corners[i]] = std::isnormal(normal.SquareLength()) ? normal : aiVector3D(0, 1, 0);
  }
}

void add_shapes(std::vector<Stream>& streams, const aiMesh& mesh, const aiMatrix4x4& geometric) {
  const aiMatrix3x3 turn(geometric), turn_normal = aiMatrix3x3(turn).Inverse().Transpose();
  const auto unit = [&](const aiVector3D& normal) { return (turn_normal * normal).Normalize(); };
  streams.push_back(make_stream("POSITION", mesh, [&](size_t i) { return numbers_of(geometric * mesh.mVertices[i]); }));
  if (mesh.mNormals) {
    streams.push_back(make_stream("NORMAL", mesh, [&](size_t i) { return numbers_of(unit(mesh.mNormals[i])); }));
  }
  for (size_t target = 0; target < mesh.mNumAnimMeshes; ++target) {
    const aiAnimMesh& shape = *mesh.mAnimMeshes[target];
    const auto moved = [&](size_t i) { return numbers_of(turn * (shape.mVertices[i] - mesh.mVertices[i])); };
    streams.push_back(make_stream("POSITION", mesh, moved, target));
    if (!mesh.mNormals || !shape.mNormals) continue;
    const auto turned = [&](size_t i) { return unit(shape.mNormals[i]) - unit(mesh.mNormals[i]); };
    Stream normals = make_stream("NORMAL", mesh, [&](size_t i) { return numbers_of(turned(i)); }, target);
    // Many exporters write only zeros here.
    if (std::ranges::any_of(normals.numbers, [](float change) { return std::abs(change) > 1e-4F; })) {
      streams.push_back(std::move(normals));
    }
  }
}

void add_paint(std::vector<Stream>& streams, const aiMesh& mesh) {
  for (size_t set = 0; mesh.HasTextureCoords(set); ++set) {
    streams.push_back(make_stream("TEXCOORD_" + std::to_string(set), mesh, [&](size_t i) {
      return std::array{mesh.mTextureCoords[set][i].x, 1 - mesh.mTextureCoords[set][i].y};
    }));
  }
  for (size_t set = 0; mesh.HasVertexColors(set); ++set) {
    streams.push_back(make_stream("COLOR_" + std::to_string(set), mesh, [&](size_t i) {
      const aiColor4D& colour = mesh.mColors[set][i];
      return std::array{linear(colour.r), linear(colour.g), linear(colour.b), std::clamp(colour.a, 0.0F, 1.0F)};
    }));
  }
}

struct Influence {
  float weight = 0;
  uint16_t joint = 0;
};

// For each corner, strongest first, adding up to 1.
std::vector<std::vector<Influence>> influences_of(const aiMesh& mesh, const Skin& skin,
                                                  const std::function<uint16_t()>& still_joint) {
  std::vector<std::vector<Influence>> corners(mesh.mNumVertices);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const uint16_t joint = skin.joint_named.at(bone->mName.C_Str());
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      std::vector<Influence>& corner = corners.at(weight.mVertexId);
      if (weight.mWeight <= 0 || std::ranges::count(corner, joint, &Influence::joint)) continue;
      corner.push_back({weight.mWeight, joint});
    }
  }
  for (std::vector<Influence>& corner : corners) {
    if (corner.empty()) corner.push_back({1, still_joint()});
    std::ranges::sort(corner, {}, [](Influence one) { return std::pair(-one.weight, one.joint); });
    double sum = 0;
    for (const Influence& one : corner) sum += one.weight;
    for (Influence& one : corner) one.weight /= sum;
  }
  return corners;
}

void add_influences(std::vector<Stream>& streams, const aiMesh& mesh, std::span<const std::vector<Influence>> corners) {
  size_t most = 0;
  for (const auto& corner : corners) most = std::max(most, corner.size());
  for (size_t set = 0; set * 4 < most; ++set) {
    const auto add = [&](const char* name, auto member) {
      streams.push_back(make_stream(name + std::to_string(set), mesh, [&](size_t i) {
        std::array<float, 4> four{};
        for (size_t k = 0; k < 4 && set * 4 + k < corners[i].size(); ++k) four[k] = corners[i][set * 4 + k].*member;
        return four;
      }));
    };
    add("JOINTS_", &Influence::joint);
    add("WEIGHTS_", &Influence::weight);
  }
}

// Turns `corners` into vertex numbers, and returns a corner for each vertex.
std::vector<uint32_t> join_corners(std::span<const Stream> streams, std::vector<uint32_t>& corners) {
  const auto bytes_at = [](const Stream& stream, uint32_t corner) {
    return std::string_view(reinterpret_cast<const char*>(&stream.numbers[corner * stream.width]), stream.width * 4);
  };
  std::vector<uint32_t> kept, table(std::bit_ceil(corners.size() + corners.size() / 4 + 1), UINT32_MAX);
  for (uint32_t& corner : corners) {
    size_t slot = 0;
    for (const Stream& stream : streams) slot = slot * 31 + std::hash<std::string_view>()(bytes_at(stream, corner));
    const auto matches = [&](const Stream& s) { return bytes_at(s, corner) == bytes_at(s, kept[table[slot]]); };
    while (table[slot &= table.size() - 1] != UINT32_MAX && !std::ranges::all_of(streams, matches)) ++slot;
    if (table[slot] == UINT32_MAX) {
      table[slot] = kept.size();
      kept.push_back(corner);
    }
    corner = table[slot];
  }
  return kept;
}

size_t write_stream(Glb& glb, const Stream& stream, std::span<const uint32_t> kept) {
  std::vector<float> numbers(kept.size() * stream.width);
  for (size_t i = 0; i < kept.size(); ++i) {
    std::copy_n(&stream.numbers[kept[i] * stream.width], stream.width, &numbers[i * stream.width]);
  }
  if (stream.name.starts_with("JOINTS")) return glb.add_joints(std::vector<uint16_t>(numbers.begin(), numbers.end()));
  return glb.add_accessor(numbers, stream.width, Glb::Use::vertices);
}

}  // namespace

bool has_faces(const aiMesh& mesh) {
  return std::any_of(mesh.mFaces, mesh.mFaces + mesh.mNumFaces, [](const aiFace& f) { return f.mNumIndices > 2; });
}

Json write_primitive(Glb& glb, const aiMesh& mesh, const aiMatrix4x4& geometric, const Skin& skin,
                     const std::function<uint16_t()>& still_joint) {
  std::vector<uint32_t> corners = triangles_of(mesh);
  if (mesh.mNormals) mend_normals(mesh, corners);
  if (geometric.Determinant() < 0) {
    for (size_t i = 0; i < corners.size(); i += 3) std::swap(corners[i + 1], corners[i + 2]);
  }
  std::vector<Stream> streams;
  add_shapes(streams, mesh, geometric);
  add_paint(streams, mesh);
  if (!skin.joints.empty()) add_influences(streams, mesh, influences_of(mesh, skin, still_joint));
  const std::vector<uint32_t> kept = join_corners(streams, corners);
  Json primitive;
  primitive["indices"] = glb.add_indices(corners);
  for (const Stream& stream : streams) {
    Json& attributes = stream.target == none ? primitive["attributes"] : primitive["targets"][stream.target];
    attributes[stream.name] = write_stream(glb, stream, kept);
  }
  return primitive;
}

}  // namespace fbx_to_glb

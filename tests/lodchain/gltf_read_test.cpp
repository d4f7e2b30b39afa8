#include <random>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <sys/resource.h>

#include "lodchain/error.hpp"
#include "lodchain/ownership.hpp"
#include "lodchain/pose.hpp"
#include "lodchain/uncut_parts.hpp"
#include "tests/lodchain/gltf_helpers.hpp"

namespace lodchain {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Model read(const Glb& glb) {
  return load_bytes(glb.bytes(), "test.glb")->model;
}

void expect_torus(const Glb& glb, double scale = 1) {
  const auto source = load_bytes(glb.bytes(), "test.glb");
  const std::string level = source->encode(source->model.shape);
  EXPECT_FALSE(document_of(level).contains("extensionsRequired"));
  const Shape expected{test::torus(8)};
  for (const Shape& shape : {source->model.shape, load_bytes(level, "test.glb")->model.shape}) {
    EXPECT_EQ(count_triangles(shape), count_triangles(expected));
    EXPECT_NEAR(area_of(shape) * scale * scale / area_of(expected), 1, 1e-3);
    EXPECT_EQ(open_edges(shape), 0);
  }
}

void require(Glb& glb, const char* extension) {
  glb.document["extensionsUsed"] = glb.document["extensionsRequired"] = {extension};
}

Glb meshopt_torus() {
  const Mesh mesh = test::torus(8);
  Glb glb(Mesh{.positions = mesh.positions, .indices = mesh.indices});
  glb.buffer.clear();
  const auto compress = [&](size_t view, const char* mode, size_t count, size_t stride, const auto& encode) {
    std::vector<unsigned char> data(1 << 14);
    data.resize(encode(data.data(), data.size()));
    glb.document["bufferViews"][view]["buffer"] = 1;
    glb.document["bufferViews"][view]["extensions"]["EXT_meshopt_compression"] = {{"buffer", 0},
                                                                                  {"byteOffset", glb.buffer.size()},
                                                                                  {"byteLength", data.size()},
                                                                                  {"mode", mode},
                                                                                  {"count", count},
                                                                                  {"byteStride", stride}};
    glb.buffer.append(raw(data)).append(-data.size() % 4, '\0');
  };
  compress(0, "ATTRIBUTES", mesh.positions.size(), 12, [&](unsigned char* out, size_t room) {
    return meshopt_encodeVertexBuffer(out, room, mesh.positions.data(), mesh.positions.size(), 12);
  });
  compress(1, "TRIANGLES", mesh.indices.size(), 4, [&](unsigned char* out, size_t room) {
    return meshopt_encodeIndexBuffer(out, room, mesh.indices.data(), mesh.indices.size());
  });
  glb.document["buffers"][1] = {{"byteLength", 1 << 14}};
  require(glb, "EXT_meshopt_compression");
  return glb;
}

TEST(GltfRead, Meshopt) {
  expect_torus(meshopt_torus());
}

TEST(GltfRead, OtherUvSetsAndMirroredTangentsTellVerticesApart) {
  Glb glb(Mesh{.positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, .indices = {0, 1, 2, 0, 2, 3}});
  EXPECT_TRUE(read(glb).shape[0].variants.empty());
  const size_t uvs = glb.accessor(std::vector<Vec2>{{0, 0}, {-0.0F, 0}, {0, 1}, {0, 0}}, "VEC2");
  const size_t tangents =
      glb.accessor(std::vector<Vec4>{{1, 0, 0, 1}, {0, 1, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, -1}}, "VEC4");
  glb.primitive()["attributes"].update({{"TEXCOORD_1", uvs}, {"TANGENT", tangents}});
  const std::vector<uint32_t> variants = read(glb).shape[0].variants;
  ASSERT_EQ(variants.size(), 4);
  EXPECT_EQ(variants[0], variants[1]);
  EXPECT_NE(variants[0], variants[2]);
  EXPECT_NE(variants[0], variants[3]);
}

TEST(GltfRead, Draco) {
  const Mesh mesh = test::torus(8);
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(static_cast<int>(mesh.triangles()));
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (uint32_t face = 0; face < mesh.triangles(); ++face) {
    const auto corner = [&](size_t k) { return &mesh.positions[mesh.indices[face * 3 + k]]; };
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(face), corner(0), corner(1), corner(2));
  }
  draco::Encoder encoder;
  encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 14);
  draco::EncoderBuffer data;
  // Metadata comes before the count of faces.
  const auto made = builder.Finalize();
  auto metadata = std::make_unique<draco::AttributeMetadata>();
  auto nested = std::make_unique<draco::Metadata>();
  nested->AddEntryString("unit", std::string(200, '\xFF'));
  metadata->AddSubMetadata("scale", std::move(nested));
  made->AddAttributeMetadata(id, std::move(metadata));
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(*made, &data).ok());
  Glb glb;
  glb.document["accessors"][0] = {{"type", "VEC3"}, {"componentType", 5126}, {"count", 64}};
  glb.primitive()["attributes"]["POSITION"] = 0;
  glb.primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", glb.view({data.data(), data.size()})},
                                                                 {"attributes", {{"POSITION", id}}}};
  require(glb, "KHR_draco_mesh_compression");
  expect_torus(glb);
  glb.document["bufferViews"][0]["byteLength"] = data.size() / 2;
  EXPECT_THAT([&] { read(glb); }, ThrowsMessage<MeshError>(HasSubstr("Draco")));

  // Version 2.2 of a mesh, by Edgebreaker, with 3 vertices and 2^28 faces.
  const std::string boast("DRACO\2\2\1\1\0\0\0\3\x80\x80\x80\x80\1", 18);
  glb.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = glb.view(boast);
  EXPECT_THAT([&] { read(glb); }, ThrowsMessage<MeshError>(HasSubstr("268435456 triangles, and the limit is")));
  // The same after that metadata.
  std::string with_metadata(data.data(), data.size());
  with_metadata.replace(with_metadata.rfind(std::string(200, '\xFF')) + 200 + 3, std::string::npos, boast.substr(11));
  glb.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = glb.view(with_metadata);
  EXPECT_THAT([&] { read(glb); }, ThrowsMessage<MeshError>(HasSubstr("268435456 triangles, and the limit is")));
}

TEST(GltfRead, Quantised) {
  const Mesh mesh = test::torus(8);
  std::vector<std::array<int16_t, 4>> positions;
  for (const Vec3 position : mesh.positions) {
    const auto [x, y, z] = (position * 4000).as<int16_t>();
    positions.push_back({x, y, z, 0});
  }
  Glb glb(mesh);
  glb.primitive()["attributes"]["POSITION"] = glb.accessor(positions, "VEC3", 5122);
  glb.document["accessors"].back()["normalized"] = true;
  glb.document["bufferViews"].back()["byteStride"] = 8;
  require(glb, "KHR_mesh_quantization");
  expect_torus(glb, 32767 / 4000.0);
}

TEST(GltfRead, Sparse) {
  Mesh mesh = test::torus(8);
  const std::vector<Vec3> right{std::exchange(mesh.positions[20], {50, 50, 50})};
  Glb glb(mesh);
  glb.document["accessors"][0]["sparse"] = {
      {"count", 1},
      {"indices", {{"bufferView", glb.view(raw(std::vector<uint16_t>{20}))}, {"componentType", 5123}}},
      {"values", {{"bufferView", glb.view(raw(right))}}}};
  expect_torus(glb);
}

TEST(GltfRead, UnindexedVerticesAreJoined) {
  const Mesh mesh = test::torus(8);
  Mesh soup;
  for (const uint32_t index : mesh.indices) soup.positions.push_back(mesh.positions[index]);
  expect_torus(Glb(soup));
  EXPECT_EQ(read(Glb(soup)).shape[0].positions.size(), 64);
}

TEST(GltfRead, StripsAndFansFaceOneWay) {
  const std::vector<Vec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
  for (const auto& [mode, indices] : std::map<int, std::vector<uint32_t>>{{5, {0, 1, 2, 3, 3, 3}}, {6, {0, 1, 3, 2}}}) {
    Glb glb(Mesh{.positions = corners, .indices = indices});
    glb.primitive()["mode"] = mode;
    const Mesh mesh = read(glb).shape[0];
    ASSERT_EQ(mesh.triangles(), 2);
    for (const size_t i : {0, 3}) {
      EXPECT_EQ(area_vector(corners[mesh.indices[i]], corners[mesh.indices[i + 1]], corners[mesh.indices[i + 2]]).z, 1);
    }
  }
}

TEST(GltfRead, AMissingNormalComesFromAFaceWithAnArea) {
  const Glb glb(Mesh{.positions = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}},
                     .normals = std::vector<Vec3>(4),
                     .indices = {0, 1, 2, 0, 1, 3}});
  EXPECT_EQ(read(glb).shape[0].normals[0], (Vec3{0, 0, 1}));
}

TEST(GltfRead, TheBaseColourPicksItsUvs) {
  const Mesh mesh = test::torus(8);
  Glb glb(mesh);
  glb.primitive()["attributes"]["TEXCOORD_1"] = glb.accessor(std::vector(mesh.uvs.size(), Vec2{7, 8}), "VEC2");
  glb.primitive()["material"] = 0;
  glb.document.update(
      json::parse(R"({"images": [{"uri": "lost%20one.png"}], "textures": [{"source": 0}], "materials": [{
    "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0, 0, 1], "diffuseTexture": {
      "index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [1, 2], "scale": [3, 4]}}}}}}]})"));
  Reading reading{"test.glb"};
  const Model model = format_of("test.glb")->load(glb.bytes(), reading)->model;
  EXPECT_EQ(model.shape[0].uvs[0], (Vec2{7, 8}));
  EXPECT_EQ(model.materials[0].colour, (Vec4{1, 0, 0, 1}));
  EXPECT_EQ(model.materials[0].texture.uv_map({1, 1, 0}), (Vec3d{4, 6, 0}));
  EXPECT_THAT(reading.lost_files, testing::ElementsAre(testing::Pair("lost one.png", Loss::missing)));
}

TEST(GltfRead, ANodeOrItsMeshMayBearTheName) {
  for (const char* owner : {"nodes", "meshes"}) {
    Glb glb(test::torus(4));
    glb.document["nodes"][0]["name"] = glb.document["meshes"][0]["name"] = "Cube";
    glb.document[owner][0]["name"] = "Shirt_OuterCage";
    Model model = read(glb);
    mark_uncut_parts(model, {});
    EXPECT_TRUE(model.parts[0].is_kept) << owner;
  }
}

// Where the tube's last vertex is in a pose.
Vec3d tip_of(const Model& model, const Pose& pose) {
  const std::vector<Vec3>& positions = model.shape[0].positions;
  return posed(model, pose, 0, 0, positions.size() - 1, positions.back());
}

TEST(GltfPoses, TheFirstBendsMostWhateverTheBindScale) {
  for (const float factor : {1.0F, 100.0F}) {
    const Model model = read(elbow(factor));
    ASSERT_EQ(model.poses.size(), 3);
    EXPECT_LT(length(model.objects[0].instances[0](model.shape[0].positions.back()) - Vec3d{0.2, 2, 0}), 1e-5);
    EXPECT_LT(length(tip_of(model, model.poses[0]) - Vec3d{-1, 1.2, 0}), 1e-5);
    EXPECT_LT(length(model.joints[1].bind.offset - Vec3d{0, 1, 0}), 1e-5);
    EXPECT_EQ(model.joints[1].parent, 0);
  }
}

TEST(GltfPoses, StepsAndSplinesAreFollowed) {
  Glb glb = elbow();
  glb.document["animations"][0]["samplers"][0]["interpolation"] = "STEP";
  EXPECT_EQ(read(glb).poses.size(), 1);
  // Both keys are at rest, and the tangents lift the joint by 1 half way between them.
  glb.document["animations"][0]["channels"][0]["target"]["path"] = "translation";
  const size_t keys = glb.accessor(std::vector<Vec3>{{}, {0, 1, 0}, {0, 4, 0}, {0, -4, 0}, {0, 1, 0}, {}}, "VEC3");
  glb.document["animations"][0]["samplers"][0].update({{"interpolation", "CUBICSPLINE"}, {"output", keys}});
  const Model model = read(glb);
  EXPECT_NEAR(model.poses.at(0).joints[1]({0, 1, 0}).y, 2, 1e-5);
}

TEST(GltfPoses, WithoutAnimationsComeFromNodesAndTargets) {
  Glb glb = elbow();
  glb.document.erase("animations");
  const Model still = read(glb);
  ASSERT_EQ(still.poses.size(), 3);
  EXPECT_GT(length(tip_of(still, still.poses[0]) - Vec3d{0.2, 2, 0}), 0.5);
  glb.document["nodes"][2]["rotation"] = {0, 0, 1, 0};
  glb.primitive()["targets"][0]["POSITION"] =
      glb.accessor(std::vector(still.shape[0].positions.size(), Vec3{0, 0, 1}), "VEC3");
  const Model model = read(glb);
  ASSERT_EQ(model.poses.size(), 1);
  EXPECT_LT(length(tip_of(model, model.poses[0]) - Vec3d{-0.2, 0, 1}), 1e-5);
}

void add_instanced_node(Glb& glb, json node, size_t copies) {
  node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
      glb.accessor(std::vector<Vec3>(copies), "VEC3");
  glb.document["scenes"][0]["nodes"].push_back(glb.document["nodes"].size());
  glb.document["nodes"].push_back(std::move(node));
}

TEST(GltfPoses, HaveEveryInstanceWhicheverSkinIsReadFirst) {
  Glb glb = elbow();
  for (int mesh = 0; mesh < 2; ++mesh) glb.add_mesh(test::torus(4));
  glb.document["skins"][1] = glb.document["skins"][0];
  add_instanced_node(glb, {{"mesh", 1}, {"skin", 0}}, 1);
  add_instanced_node(glb, {{"mesh", 1}, {"skin", 1}}, 9);
  add_instanced_node(glb, {{"mesh", 2}, {"skin", 1}}, 1);
  const Model model = read(glb);
  EXPECT_EQ(model.poses.at(0).instances.at(1).size(), model.objects.at(1).instances.size());
}

TEST(GltfPoses, ThatAreOnlyTriedTakeNoMemory) {
  const auto peak_megabytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
  };
  Glb glb = elbow();
  for (int i = 1; i < 4; ++i) glb.document["animations"][i] = glb.document["animations"][0];
  glb.add_mesh(test::torus(4));
  add_instanced_node(glb, {{"mesh", 1}}, 100'000);
  const long before = peak_megabytes();
  EXPECT_EQ(read(glb).poses.size(), 3);
  // All 97 would take 890. This leaves room for a sanitizer.
  EXPECT_LT(peak_megabytes() - before, 700);
}

TEST(GltfErrors, NameTheirCause) {
  const std::vector<std::array<const char*, 3>> faults{
      {"/asset/version", "\"1.0\"", "glTF 1.0"},
      {"/accessors/0/count", "4000000000", "runs past the end"},
      {"/accessors/0/count", "-1", "whole number"},
      {"/accessors/0", R"({"type": "VEC3", "componentType": 5126, "count": 4000000000})", "times the memory"},
      {"/nodes/2/children", "[1]", "their own ancestors"},
      {"/nodes/0/mesh", "7", "meshes[7]"},
      {"/skins/0/joints", "[1]", "names joint 1"},
      {"/meshes/0/primitives/0/mode", "0", "no triangles"},
      {"/buffers/0/uri", "\"my%20mesh.bin\"", "cannot find my mesh.bin"}};
  for (const auto& [pointer, value, cause] : faults) {
    Glb glb = elbow();
    glb.document[json::json_pointer(pointer)] = json::parse(value);
    EXPECT_THAT([&] { read(glb); }, ThrowsMessage<MeshError>(HasSubstr(cause)));
  }
  EXPECT_THAT([] { load_bytes(elbow().bytes().substr(0, 999), "a.glb"); },
              ThrowsMessage<MeshError>(HasSubstr("cut off")));
  EXPECT_THAT([] { load_bytes("{\"asset\": {", "a.gltf"); }, ThrowsMessage<MeshError>(HasSubstr("cut off")));
  EXPECT_THROW(load_bytes(std::string(99'999, '[') + std::string(99'999, ']'), "a.gltf"), MeshError);
}

TEST(GltfErrors, AnyValueMayBeWrong) {
  const json wrong =
      json::parse(R"([null, -1, 0, 1, 2, 3, 5121, 4000000000, 1e300, "VEC2", [], {}, [0], [[1]], true])");
  std::mt19937 random(1);
  size_t refused = 0;
  for (const Glb& sound : {elbow(), meshopt_torus()}) {
    const json leaves = sound.document.flatten();
    for (int round = 0; round < 200; ++round) {
      Glb glb = sound;
      const json::json_pointer leaf(std::next(leaves.begin(), static_cast<int>(random() % leaves.size())).key());
      if (leaf.to_string().starts_with("/buffers")) continue;  // Glb::bytes() writes there.
      glb.document[round % 3 == 0 ? leaf.parent_pointer() : leaf] = wrong[random() % wrong.size()];
      glb.buffer[random() % glb.buffer.size()] = static_cast<char>(random());
      try {
        const auto source = load_bytes(glb.bytes(), "test.glb");
        EXPECT_TRUE(is_generated(source->encode(source->model.shape)));
      } catch (const MeshError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace lodchain

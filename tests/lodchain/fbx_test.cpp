#include <random>

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "lodchain/files.hpp"
#include "lodchain/image/decode.hpp"
#include "tests/lodchain/helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A square of 100 units in the XY plane, as the model "Tile" (2) with the geometry 1.
struct Fbx {
  std::string settings, tile, objects, connections;
  int version = 7400;

  std::string text() const {
    return fmt::format(R"(; FBX project file
FBXHeaderExtension: {{
  FBXVersion: {}
}}
GlobalSettings: {{
  Properties70: {{
    {}
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::Square", "Mesh" {{
    Vertices: *12 {{
      a: 0,0,0,100,0,0,100,100,0,0,100,0
    }}
    PolygonVertexIndex: *4 {{
      a: 0,1,2,-4
    }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 {{
        a: 0,0,1,0,1,1,0,1
      }}
    }}
    LayerElementMaterial: 0 {{
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 {{
        a: 0
      }}
    }}
    Layer: 0 {{
      LayerElement: {{
        Type: "LayerElementUV"
        TypedIndex: 0
      }}
      LayerElement: {{
        Type: "LayerElementMaterial"
        TypedIndex: 0
      }}
    }}
  }}
  {}
  {}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",1,2
  {}
}}
)",
                       version, settings, model(2, "Tile", "Mesh", tile), objects, connections);
  }

  static std::string model(int id, const char* name, const char* type, const std::string& properties) {
    return fmt::format("Model: {}, \"Model::{}\", \"{}\" {{\nProperties70: {{\n{}}}\n}}\n", id, name, type, properties);
  }
  void add(const std::string& object, std::initializer_list<const char*> links) {
    objects += object + "\n";
    for (const char* link : links) connections += fmt::format("C: {}\n", link);
  }
  Model load() const { return load_bytes(text(), "test.fbx")->model; }
};

std::string property(const char* name, const char* type, const char* value) {
  return fmt::format("P: \"{}\", \"{}\", \"\", \"\",{}\n", name, type, value);
}

std::string array(const char* name, const std::string& numbers) {
  return fmt::format("{}: *{} {{\na: {}\n}}\n", name, std::ranges::count(numbers, ',') + 1, numbers);
}

void expect_box(const Mesh& mesh, const Transform& place, Vec3d low, Vec3d high) {
  Box box;
  for (const Vec3 position : mesh.positions) box.add(place(position));
  EXPECT_LT(length(box.low - low) + length(box.high - high), 1e-4)
      << box.low.x << " " << box.low.y << " " << box.low.z << " to " << box.high.x << " " << box.high.y;
}

void expect_box(const Model& model, Vec3d low, Vec3d high) {
  expect_box(model.shape.at(0), model.instances_of(0).at(0), low, high);
}

TEST(Fbx, ComesInMetresWithYUp) {
  Fbx file;
  expect_box(file.load(), {0, 0, 0}, {1, 1, 0});
  EXPECT_EQ(file.load().studs_per_unit, 100);
  file.settings = property("UnitScaleFactor", "double", "2.54") + property("UpAxis", "int", "2") +
                  property("FrontAxis", "int", "1") + property("FrontAxisSign", "int", "-1");
  expect_box(file.load(), {0, 0, -2.54}, {2.54, 0, 0});
}

TEST(Fbx, TurnsAboutPivotsAndKeepsGeometricTransformsFromChildren) {
  Fbx file;
  file.tile = property("RotationPivot", "Vector3D", "100,0,0") + property("Lcl Rotation", "Lcl Rotation", "0,0,90") +
              property("GeometricScaling", "Vector3D", "1,2,1");
  file.add(Fbx::model(3, "Child", "Mesh", ""), {R"("OO",3,2)", R"("OO",1,3)"});
  const Model model = file.load();
  expect_box(model, {-1, -1, 0}, {1, 0, 0});
  expect_box(model.shape.at(1), model.instances_of(1).at(0), {0, -1, 0}, {1, 0, 0});
}

TEST(Fbx, KeepsInstancesAndJoinsCorners) {
  Fbx file;
  file.add(Fbx::model(3, "Tile", "Mesh", property("Lcl Translation", "Lcl Translation", "0,0,50")),
           {R"("OO",3,0)", R"("OO",1,3)"});
  const Model model = file.load();
  ASSERT_EQ(model.shape.size(), 1);
  EXPECT_EQ(model.shape[0].positions.size(), 4);
  expect_box(model.shape[0], model.instances_of(0).at(1), {0, 0, 0.5}, {1, 1, 0.5});
}

Fbx with_texture(const std::string& content) {
  Fbx file;
  file.add("Material: 3, \"Material::Paint\", \"\" {\nShadingModel: \"phong\"\n}", {R"("OO",3,2)"});
  file.add("Texture: 4, \"Texture::T\", \"\" {\nRelativeFilename: \"art\\paint.tga\"\n}",
           {R"("OP",4,3,"DiffuseColor")"});
  file.add("Video: 5, \"Video::T\", \"Clip\" {\nRelativeFilename: \"art\\paint.tga\"\n" + content + "}",
           {R"("OO",5,4)"});
  return file;
}

TEST(Fbx, TurnsAnEmbeddedTgaIntoPng) {
  const Model model = with_texture("Content: ,\n\"AAACAAAAAAAAAAAAAQABABgAAAD/\"\n").load();
  EXPECT_EQ(model.materials.at(0).name, "Paint");
  EXPECT_THAT(model.images.at(model.materials[0].texture.image).bytes, testing::StartsWith("\x89PNG"));
}

TEST(Fbx, TurnsAnOpacityMapIntoAlpha) {
  Fbx file = with_texture("Content: ,\n\"AAACAAAAAAAAAAAAAQABABgAAAD/\"\n");
  file.add("Texture: 6, \"Texture::M\", \"\" {\nRelativeFilename: \"mask.tga\"\n}", {R"("OP",6,3,"TransparentColor")"});
  file.add(
      "Video: 7, \"Video::M\", \"Clip\" {\nRelativeFilename: \"mask.tga\"\nContent: "
      ",\n\"AAACAAAAAAAAAAAAAQABABgAQEBA\"\n}",
      {R"("OO",7,6)"});
  const Model model = file.load();
  EXPECT_EQ(model.materials.at(0).alpha, Material::Alpha::blended);
  EXPECT_EQ(decode_image(model.images.at(0).bytes, {64}).value().pixels.at(0), (Rgba{255, 0, 0, 64}));
}

TEST(Fbx, NotesItsUnitUnlessLevelsAreInStuds) {
  for (const std::string extension : {".obj", ".mesh"}) {
    Reading reading{.file = "test.fbx", .level_extension = extension};
    format_of(reading.file)->load(Fbx().text(), reading);
    EXPECT_EQ(reading.notes.size(), extension == ".obj" ? 1 : 0);
  }
}

TEST(Fbx, NamesAMissingTexture) {
  Reading reading{"absent/test.fbx"};
  EXPECT_TRUE(format_of(reading.file)->load(with_texture("").text(), reading)->model.images.empty());
  EXPECT_THAT(reading.notes, Contains(AllOf(HasSubstr("paint.tga"), HasSubstr("missing"))));
  EXPECT_THAT(reading.side_files, Contains("absent/art/paint.tga"));
}

// The bone has the mesh's name and a pre-rotation of 90 degrees, and its take adds 90 more.
Fbx rigged() {
  Fbx file;
  file.add(Fbx::model(3, "Tile", "LimbNode", property("PreRotation", "Vector3D", "0,0,90")), {R"("OO",3,0)"});
  file.add("Deformer: 4, \"Deformer::\", \"Skin\" {\n}", {R"("OO",4,1)"});
  file.add("Deformer: 5, \"SubDeformer::\", \"Cluster\" {\n" + array("Indexes", "2,3") + array("Weights", "1,1") +
               array("Transform", "0,-1,0,0,1,0,0,0,0,0,1,0,0,0,0,1") +
               array("TransformLink", "0,1,0,0,-1,0,0,0,0,0,1,0,0,0,0,1") + "}",
           {R"("OO",5,4)", R"("OO",3,5)"});
  file.add("AnimationStack: 6, \"AnimStack::Turn\", \"\" {\n}", {});
  file.add("AnimationLayer: 7, \"AnimLayer::\", \"\" {\n}", {R"("OO",7,6)"});
  file.add("AnimationCurveNode: 8, \"AnimCurveNode::R\", \"\" {\n}", {R"("OO",8,7)", R"("OP",8,3,"Lcl Rotation")"});
  file.add("AnimationCurve: 9, \"AnimCurve::\", \"\" {\n" + array("KeyTime", "0,46186158000") +
               array("KeyValueFloat", "90,90") + "}",
           {R"("OP",9,8,"d|Z")"});
  return file;
}

TEST(Fbx, PosesASkinWithAPreRotation) {
  const Model model = rigged().load();
  expect_box(model, {0, 0, 0}, {1, 1, 0});
  ASSERT_EQ(model.joints.size(), 2);
  EXPECT_EQ(model.joints[0].name, "Tile");
  EXPECT_EQ(model.joints[1].name, "Tile_unweighted");
  expect_box(model.shape[0], model.poses.at(0).joints.at(0), {-1, 0, 0}, {0, 1, 0});
}

TEST(Fbx, KeepsBlendShapesAndTheirValues) {
  Fbx file;
  file.add("Deformer: 3, \"Deformer::Face\", \"BlendShape\" {\n}", {R"("OO",3,1)"});
  file.add("Deformer: 4, \"SubDeformer::Face.Smile\", \"BlendShapeChannel\" {\nDeformPercent: 25\n}", {R"("OO",4,3)"});
  file.add("Geometry: 5, \"Geometry::Smile\", \"Shape\" {\n" + array("Indexes", "2") + array("Vertices", "0,0,7") +
               array("Normals", "0,0,0") + "}",
           {R"("OO",5,4)"});
  const auto source = load_bytes(file.text(), "test.fbx");
  EXPECT_THAT(source->model.shape.at(0).morphs.at(0), Contains(Vec3{0, 0, 7}));
  EXPECT_THAT(source->encode(source->model.shape), AllOf(HasSubstr("Smile"), HasSubstr("\"weights\":[0.25]")));
}

TEST(Fbx, ReadsTextAsWindowsSavesIt) {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : Fbx().text()) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  expect_box(load_bytes(text, "test.FBX")->model, {0, 0, 0}, {1, 1, 0});
}

TEST(Fbx, RefusesOldCutOffAndCorruptFiles) {
  const auto expect_refusal = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { load_bytes(bytes, "test.fbx"); }, ThrowsMessage<MeshError>(HasSubstr(cause)));
  };
  expect_refusal(Fbx{.version = 6100}.text(), "FBX 6.1 is too old");
  expect_refusal("v 0 0 0\n", "no FBX header");
  std::string text = rigged().text();
  expect_refusal(text.substr(0, text.size() - 30), "cut off");
  expect_refusal(text.replace(text.find("0,1,2,-4"), 8, "0,1,9,-4"), "corrupt");
}

TEST(Fbx, SurvivesDamageToABinaryFile) {
  const auto sample = test::reference_file("meshes/fbx/Revolver.fbx");
  if (!sample) GTEST_SKIP();
  const std::string bytes = read_bytes(*sample);
  EXPECT_EQ(load_bytes(bytes, "test.fbx")->model.joints.size(), 11);
  std::mt19937 random(1);
  for (int turn = 0; turn < 10; ++turn) {
    EXPECT_THROW(load_bytes(bytes.substr(0, random() % (bytes.size() - 400)), "test.fbx"), MeshError);
  }
}

}  // namespace
}  // namespace lodchain

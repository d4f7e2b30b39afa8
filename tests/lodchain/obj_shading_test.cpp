// What an OBJ says about its shading, in the levels of each format.
#include <fmt/core.h>

#include "lodchain/files.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/loading.hpp"
#include "lodchain/roblox_rules.hpp"
#include "tests/lodchain/gltf_helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class ObjShading : public testing::Test {
 protected:
  std::string lod0_of(const std::string& text, const std::string& format) {
    std::filesystem::remove(scratch / "a.obj");
    write_new_file(scratch / "a.obj", text);
    Reading reading{scratch / "a.obj"};
    const LoadedMesh mesh(reading, {.format = format});
    notes = reading.notes;
    lost = reading.lost_files;
    warnings = check_for_roblox(mesh.model(), mesh.model().shape, {}).warnings;
    return mesh.writer().encode(mesh.model().shape);
  }

  // Of a roof whose ridge lies along Z: how far the normals at the ridge lean to a side.
  float lean_at_ridge(double height, const char* left, const char* right, const std::string& format) {
    const std::string level = lod0_of(fmt::format("v 0 {0} 0\nv 0 {0} 1\nv -1 0 0\nv 1 0 0\n"
                                                  "usemtl a\ns {1}\nf 1 3 2\nusemtl b\ns {2}\nf 1 2 4\n",
                                                  height, left, right),
                                      format);
    const auto source = load_bytes(level, "a" + format);
    float lean = 0;
    for (const Mesh& mesh : source->model.shape) {
      for (size_t i = 0; i < mesh.positions.size(); ++i) {
        if (mesh.positions[i].x == 0) lean = std::max(lean, std::abs(mesh.normals.at(i).x));
      }
    }
    return lean;
  }

  void paint(const char* name, size_t width, const std::function<Rgba(size_t x, size_t y)>& colour) const {
    Bitmap image{width, 16};
    for (size_t i = 0; i < width * 16; ++i) image.pixels.push_back(colour(i % width, i / width));
    write_new_file(scratch / name, encode_png(image));
  }
  void paint(const char* name, Rgba colour, size_t width = 16) const {
    paint(name, width, [&](size_t, size_t) { return colour; });
  }

  void convert(const std::string& library) {
    std::filesystem::remove(scratch / "a.mtl");
    write_new_file(scratch / "a.mtl", library);
    glb = lod0_of("mtllib a.mtl\nusemtl m\n" + test::obj_text(test::torus(4)), ".glb");
    material = document_of(glb)["materials"][0];
  }

  Rgba middle_of(const json& use) const {
    const size_t image = document_of(glb)["textures"][use.at("index").get<size_t>()]["source"];
    const Bitmap bitmap = decode_image(load_bytes(glb, "a.glb")->model.images.at(image).bytes, full_size).value();
    return bitmap.pixels[bitmap.height / 2 * bitmap.width + bitmap.width / 2];
  }

  test::Scratch scratch;
  std::vector<std::string> notes, warnings;
  std::map<std::string, Loss> lost;
  std::string glb;
  json material;
};

TEST_F(ObjShading, GroupsMeetInACreaseHoweverShallowAndAGroupIsSmoothHoweverSteep) {
  for (const char* format : {".obj", ".glb", ".mesh"}) {
    EXPECT_NEAR(lean_at_ridge(0.1, "1", "2", format), 0.0995, 1e-3) << format;
    EXPECT_NEAR(lean_at_ridge(0.1, "1", "off", format), 0.0995, 1e-3) << format;
  }
  for (const char* format : {".glb", ".mesh"}) EXPECT_LT(lean_at_ridge(0.9, "7", "7", format), 0.35) << format;
  EXPECT_NEAR(lean_at_ridge(0.1, "off", "0", ".mesh"), 0.0995, 1e-3);
}

TEST_F(ObjShading, OneGroupStaysAStatement) {
  const std::string level = lod0_of("s 4\n" + test::obj_text(test::torus(4)), ".obj");
  EXPECT_THAT(level, testing::AllOf(HasSubstr("\ns 1\n"), testing::Not(HasSubstr("\nvn "))));
}

TEST_F(ObjShading, PolypaintBecomesVertexColours) {
  const std::string points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  EXPECT_THAT(lod0_of(points + "#MRGB ffff0000ff00ff00\n#MRGB 000000ff\nf 1 2 3\n", ".obj"),
              HasSubstr("v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\n"));
  EXPECT_THAT(lod0_of(points + "#MRGB ffffffffffffffffffffffff\nf 1 2 3\n", ".obj"), HasSubstr(points));
}

TEST_F(ObjShading, MapsArePackedAsGltfWantsThem) {
  paint("rough.png", {60, 60, 60, 255});
  paint("metal.png", {200, 200, 200, 255}, 32);
  paint("normal.png", {160, 128, 250, 255});
  paint("glow.png", {9, 8, 7, 255});
  convert("newmtl m\nPm 0\nmap_Pr rough.png\nmap_Pm metal.png\nmap_Bump -bm 0.5 normal.png\nmap_Ke glow.png\n");
  const json& surface = material["pbrMetallicRoughness"];
  EXPECT_THAT(middle_of(surface.at("metallicRoughnessTexture")), ElementsAre(255, 60, 200, 255));
  EXPECT_EQ(surface.at("metallicFactor"), 1);
  EXPECT_THAT(middle_of(material.at("normalTexture")), ElementsAre(160, 128, 250, 255));
  EXPECT_EQ(material["normalTexture"]["scale"], 0.5);
  EXPECT_THAT(middle_of(material.at("emissiveTexture")), ElementsAre(9, 8, 7, 255));
  EXPECT_EQ(material["emissiveFactor"], json({1, 1, 1}));
  EXPECT_THAT(notes, ElementsAre());
  write_new_file(scratch / "a.glb", glb);
  EXPECT_EQ(validator_errors({scratch / "a.glb"}).value_or(""), "");
}

TEST_F(ObjShading, AShininessMapIsRoughnessOnlyFromBlender) {
  paint("a.png", {60, 60, 60, 255});
  convert("# Blender 4.2 MTL File\nnewmtl m\nmap_Ns a.png\nmap_refl a.png\n");
  EXPECT_THAT(middle_of(material["pbrMetallicRoughness"]["metallicRoughnessTexture"]), ElementsAre(60, 60, 60, 255));
  convert("newmtl m\nmap_Ns a.png\nmap_refl a.png\nPc 1\n");
  EXPECT_EQ(middle_of(material["pbrMetallicRoughness"]["metallicRoughnessTexture"])[1], 195);
  EXPECT_EQ(material["pbrMetallicRoughness"]["metallicFactor"], 0);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("without its materials' clearcoat, map_refl;")));
}

TEST_F(ObjShading, AHeightMapBecomesANormalMap) {
  paint("hill.png", 16, [](size_t x, size_t y) {
    const auto height = static_cast<uint8_t>(8 * (x + y));
    return Rgba{height, height, height, 255};
  });
  convert("newmtl m\nbump -bm 2 hill.png\n");
  // It rises to the right and to the bottom, so it faces left and up.
  EXPECT_THAT(middle_of(material.at("normalTexture")), ElementsAre(testing::Lt(128), testing::Ge(128), 255, 255));
}

TEST_F(ObjShading, FactorsAreKept) {
  convert("newmtl m\nPr 0.25\nPm 0.75\nKe 4 2 0\nmap_Pr absent.png\nmap_Ks gone.png\n");
  EXPECT_EQ(material["pbrMetallicRoughness"]["roughnessFactor"], 0.25);
  EXPECT_EQ(material["pbrMetallicRoughness"]["metallicFactor"], 0.75);
  EXPECT_EQ(material["emissiveFactor"], json({1, 0.5, 0}));
  EXPECT_EQ(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4);
  EXPECT_THAT(lost, ElementsAre(testing::Pair("absent.png", Loss::missing)));
  convert("# Blender MTL File\nnewmtl m\nNs 250\nKa 0.5 0.5 0.5\nillum 3\n");
  EXPECT_EQ(material["pbrMetallicRoughness"]["roughnessFactor"], 0.5);
  EXPECT_EQ(material["pbrMetallicRoughness"]["metallicFactor"], 0.5);
}

TEST_F(ObjShading, EveryMapIsCheckedByRobloxsRules) {
  paint("wide.png", {1, 2, 3, 255}, 4097);
  for (const char* keyword : {"norm", "map_Ks"}) {
    convert(fmt::format("newmtl m\n{} wide.png\n", keyword));
    EXPECT_THAT(warnings, Contains(HasSubstr("`wide.png` is 4097 x 16"))) << keyword;
  }
}

TEST_F(ObjShading, LinesAndCurvesAreNamedAsLost) {
  lod0_of(test::obj_text(test::torus(4)) + "l 1 2\ncurv 0 1 1 2 3\nend\n", ".obj");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("lines and points"), HasSubstr("curves")));
}

}  // namespace
}  // namespace lodchain

// Which of the files beside a mesh a new chain replaces.
#include <regex>

#include <fmt/core.h>

#include "lodchain/batch.hpp"
#include "lodchain/files.hpp"
#include "lodchain/formats/marks.hpp"
#include "lodchain/formats/roblox/file.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/ownership.hpp"
#include "tests/lodchain/gltf_helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::string swatch(uint8_t red) {
  return encode_png({1, 1, {{red, 0, 0, 255}}});
}

std::string painted_glb(uint8_t red) {
  Glb glb(test::torus(8));
  glb.document["images"] = {{{"bufferView", glb.view(swatch(red))}, {"mimeType", "image/png"}}};
  glb.document["textures"] = {{{"source", 0}}};
  glb.document["materials"] = json::parse(R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
  glb.primitive()["material"] = 0;
  return glb.bytes();
}

// As ifile's script writes a level.
std::string bare(const Mesh& mesh, size_t triangles) {
  std::string text;
  for (const Vec3 p : mesh.positions) text += fmt::format("v {} {} {}\n", double{p.x}, double{p.y}, double{p.z});
  for (const uint32_t* v = mesh.indices.data(); triangles-- > 0; v += 3) {
    text += fmt::format("f {} {} {}\n", v[0] + 1, v[1] + 1, v[2] + 1);
  }
  return text;
}

// A version 2.00 file, as it was before levels had marks.
std::string without_mark(std::string mesh) {
  for (size_t i = 0; i < 3 * marked_vertices; ++i) mesh[25 + i / 3 * 36 + 12 + i % 3 * 4] &= ~15;
  return mesh;
}

class Files : public testing::Test {
 protected:
  Files() { write("hero.obj", test::obj_text(test::torus(16))); }

  void write(const std::string& name, std::string_view bytes) const {
    fs::remove(scratch / name);
    write_new_file(scratch / name, bytes);
  }
  std::string read(const std::string& name) const { return read_bytes(scratch / name); }
  bool has(const std::string& name) const { return fs::exists(scratch / name); }

  // The names of the files that are left alone.
  std::vector<std::string> cut(const std::string& mesh = "hero.obj") {
    std::vector<std::string> names;
    const std::array jobs{Job{scratch / mesh, !has(mesh), generated}};
    run_jobs(
        jobs, [&](const fs::path&) -> const Settings& { return settings; },
        [&](const Outcome& outcome) {
          EXPECT_FALSE(outcome.error) << outcome.error->what();
          for (const fs::path& file : outcome.left_alone) names.push_back(file.filename());
          notes = outcome.notes;
        });
    return names;
  }

  test::Scratch scratch;
  Settings settings{.floor = 100, .levels = 3, .looks = 0, .surface = 0};
  std::set<fs::path> generated;
  std::vector<std::string> notes;
};

TEST_F(Files, ABareObjIsTheScriptsOnlyIfItsVerticesAreTheSources) {
  Mesh mesh = test::torus(16);
  write("hero.lod1.obj", bare(mesh, 200));
  write("hero.lod8.obj", bare(mesh, 50));
  mesh.positions[5].x += 0.01F;
  write("hero.lod2.obj", bare(mesh, 100));
  write("hero.lod9.obj", bare(mesh, 20));
  EXPECT_THAT(cut(), ElementsAre("hero.lod2.obj", "hero.lod9.obj"));
  EXPECT_TRUE(is_generated(read("hero.lod1.obj")));
  EXPECT_FALSE(has("hero.lod8.obj"));

  fs::remove(scratch / "hero.obj");
  generated = {scratch / "hero.lod9.obj"};
  EXPECT_THAT(cut(), ElementsAre("hero.lod2.obj"));
  EXPECT_FALSE(has("hero.lod9.obj"));
}

TEST_F(Files, AMeshLevelIsKnownByItsMark) {
  settings.format = ".mesh";
  cut();
  roblox::File edited = roblox::parse(read("hero.lod1.mesh"));
  std::string bytes = read("hero.lod1.mesh");
  bytes[25 + 36 * (edited.vertices.size() - 1) + 1] ^= 1;
  write("hero.lod1.mesh", bytes);
  write("hero.lod7.mesh", without_mark(read("hero.lod2.mesh")));
  write("hero.obj", test::obj_text(test::torus(17)));
  EXPECT_THAT(cut(), ElementsAre("hero.lod1.mesh", "hero.lod7.mesh"));
  settings.force = true;
  EXPECT_THAT(cut(), ElementsAre());
  EXPECT_FALSE(has("hero.lod7.mesh"));
}

TEST(Marks, LeaveAMeshAsItWasInEveryEncoding) {
  using roblox::Encoding;
  for (const Encoding encoding : {Encoding::text, Encoding::without_colours, Encoding::with_colours}) {
    const roblox::File file{
        encoding, {{{0, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}}}, {{0, 1, 2}}};
    const std::string bytes = roblox::serialise(file);
    EXPECT_TRUE(is_generated(bytes));
    const roblox::File back = roblox::parse(bytes);
    ASSERT_EQ(back.vertices.size(), 3);
    for (size_t i = 0; i < 3; ++i) EXPECT_LT(length(back.vertices[i].normal - file.vertices[i].normal), 2e-6);
    if (encoding == Encoding::text) {
      EXPECT_TRUE(is_generated(std::regex_replace(bytes, std::regex("\n"), "\r\n")));
      EXPECT_EQ(mark_in(std::regex_replace(bytes, std::regex(R"(\[2,)"), "[3,")), Mark::broken);
    }
  }
}

TEST_F(Files, AChainOfMeshesFromBeforeMarksIsReplaced) {
  settings.format = ".mesh";
  cut();
  for (const char* name : {"hero.lod0.mesh", "hero.lod1.mesh", "hero.lod2.mesh"}) write(name, without_mark(read(name)));
  write("hero.lod3.mesh", read("hero.lod0.mesh"));
  EXPECT_THAT(cut(), ElementsAre("hero.lod3.mesh"));
}

TEST_F(Files, AnUnmarkedChainOfAnotherShapeStays) {
  settings.format = ".mesh";
  cut();
  for (const char* name : {"hero.lod0.mesh", "hero.lod1.mesh", "hero.lod2.mesh"}) write(name, without_mark(read(name)));
  write("hero.obj", test::obj_text(test::torus(17)));
  EXPECT_THAT(cut(), ElementsAre("hero.lod0.mesh", "hero.lod1.mesh", "hero.lod2.mesh"));
}

TEST_F(Files, ALevelWithAFlawIsNeverLost) {
  const std::string flawed = "o Hand\n" + bare(test::torus(4), 9) + "f 1 2 999\n";
  for (const char* copy : {"hero.kept.lod1.obj", "hero.kept2.lod1.obj"}) {
    write("hero.lod1.obj", flawed);
    write("hero.lod7.obj", flawed);
    EXPECT_THAT(cut(), ElementsAre("hero.lod7.obj"));
    EXPECT_EQ(read(copy), flawed);
    EXPECT_TRUE(is_generated(read("hero.lod1.obj")));
  }
}

TEST_F(Files, AnEditThatLooksLikeACutStays) {
  cut();
  const std::string good = read("hero.lod1.obj");
  for (const std::string& edit :
       {good.substr(0, good.find('\n', good.size() * 8 / 10) + 1), good + "o Markers\n" + bare(test::torus(5), 0),
        bare(test::torus(5), 0) + "l 1 2\n"}) {
    write("hero.lod1.obj", edit);
    EXPECT_THAT(cut(), ElementsAre("hero.lod1.obj"));
  }
}

TEST_F(Files, APersonsSheetAndReportStay) {
  write("hero.lods.json", "{\"switch_at\": [10, 50]}\n");
  write("hero.lods.png", swatch(1));
  EXPECT_THAT(cut(), ElementsAre("hero.lods.json", "hero.lods.png"));
  settings.sheet = settings.report = true;
  settings.levels = 1;
  EXPECT_THAT(cut(), UnorderedElementsAre("hero.lods.json", "hero.lods.png"));
  settings.force = true;
  cut();
  settings.force = false;
  EXPECT_TRUE(is_generated(read("hero.lods.png")));
  write("hero.lods.json", std::regex_replace(read("hero.lods.json"), std::regex("null"), "64"));
  fs::remove(scratch / "hero.obj");
  EXPECT_THAT(cut(), ElementsAre("hero.lods.json"));
  EXPECT_FALSE(has("hero.lods.png"));
}

TEST_F(Files, CompanionsFromBeforeMarksAreReplaced) {
  write("pot.glb", painted_glb(1));
  settings = {.levels = 1, .format = ".obj", .sheet = true, .report = true};
  cut("pot.glb");
  const std::string report = read("pot.lods.json"), library = read("pot.lods.mtl");
  write("pot.lods.json", '{' + report.substr(report.find('\n')));
  write("pot.lods.mtl", "# Made by runner lod.\n" + library.substr(library.find("\nnewmtl")));
  write("pot.lods.png", encode_png(decode_image(read("pot.lods.png"), full_size).value()));
  EXPECT_THAT(cut("pot.glb"), ElementsAre());
  for (const char* name : {"pot.lods.json", "pot.lods.mtl", "pot.lods.png"})
    EXPECT_TRUE(is_generated(read(name))) << name;
}

TEST_F(Files, LevelsTakeOtherNamesThanAPersonsLibraryAndTexture) {
  settings.format = ".obj";
  write("pot.glb", painted_glb(1));
  cut("pot.glb");
  write("pot.glb", painted_glb(2));
  EXPECT_THAT(cut("pot.glb"), ElementsAre());
  EXPECT_EQ(read("pot.lods.tex0.png"), swatch(2));

  const std::string library = read("pot.lods.mtl") + "Ns 10\n";
  write("pot.lods.mtl", library);
  write("pot.lods.tex0.png", swatch(9));
  EXPECT_THAT(cut("pot.glb"), ElementsAre("pot.lods.mtl", "pot.lods.tex0.png"));
  EXPECT_THAT(notes,
              Contains(testing::StartsWith("levels use pot.lods.tex1.png, since pot.lods.tex0.png is a person's")));
  EXPECT_THAT(read("pot.lod0.obj"), HasSubstr("\nmtllib pot.lods.2.mtl\n"));
  EXPECT_THAT(read("pot.lods.2.mtl"), HasSubstr("\nmap_Kd pot.lods.tex1.png\n"));
  EXPECT_EQ(read("pot.lods.tex1.png"), swatch(2));
  EXPECT_EQ(read("pot.lods.tex0.png"), swatch(9));
  EXPECT_EQ(read("pot.lods.mtl"), library);

  for (const char* name : {"pot.lods.mtl", "pot.lods.tex0.png"}) fs::remove(scratch / name);
  EXPECT_THAT(cut("pot.glb"), ElementsAre());
  EXPECT_FALSE(has("pot.lods.2.mtl") || has("pot.lods.tex1.png"));
}

TEST_F(Files, ALevelThatBecomesTheSourceKeepsItsMaterials) {
  settings.format = ".obj";
  write("pot.glb", painted_glb(1));
  cut("pot.glb");
  fs::remove(scratch / "pot.glb");
  fs::rename(scratch / "pot.lod0.obj", scratch / "pot.obj");
  cut("pot.obj");
  EXPECT_TRUE(has("pot.lods.mtl") && has("pot.lods.tex0.png"));
}

TEST_F(Files, ADamagedLevelIsCutAgainAndNamed) {
  for (const std::string format : {".obj", ".glb", ".mesh"}) {
    settings.format = format;
    cut();
    const std::string name = "hero.lod1" + format, good = read(name);
    for (const std::string& bad : {"<<<<<<< ours\n" + good + "=======\n>>>>>>> theirs\n",
                                   good.substr(0, good.size() / 4), good.substr(0, good.size() * 9 / 10), std::string(),
                                   std::string(good.size(), '\0'), std::string("not a mesh\n")}) {
      write(name, bad);
      EXPECT_THAT(cut(), ElementsAre()) << name << ' ' << bad.size();
      EXPECT_TRUE(read(name) == good);
      EXPECT_THAT(notes, Contains(HasSubstr(name + " was damaged")));
    }
  }
}

TEST_F(Files, ALevelThatIsSoundButCannotBeReadHereStays) {
  Glb outside(test::torus(4));
  outside.document["extensionsRequired"] = {"EXT_unheard_of"};
  write("hero.lod0.glb", outside.bytes());
  write("hero.lod1.glb", "version https://git-lfs.github.com/spec/v1\n");
  settings.format = ".glb";
  EXPECT_THAT(cut(), ElementsAre("hero.lod0.glb", "hero.lod1.glb"));
}

}  // namespace
}  // namespace lodchain

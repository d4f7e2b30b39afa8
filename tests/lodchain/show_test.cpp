#include <numbers>

#include <nlohmann/json.hpp>

#include "lodchain/image/decode.hpp"
#include "lodchain/show/report.hpp"
#include "lodchain/show/sheet.hpp"
#include "runner/os/os.hpp"
#include "tests/lodchain/helpers.hpp"

namespace lodchain {
namespace {

// A square of side 2, with a peak in its middle.
Mesh tent(int cells, float height) {
  return test::grid_mesh(cells, cells,
                         [=](float u, float v) { return Vec3{2 * u, 2 * v, u == 0.5F && v == 0.5F ? height : 0}; });
}

nlohmann::json report_of(const Mesh& source, const Mesh& level) {
  const std::vector<Level> chain{{.shape = {source}}, {.shape = {level}}};
  const std::vector<std::string> files{"a.lod0.obj", "a.lod1.obj"};
  return nlohmann::json::parse(report_json(model_of(source), chain, "\"\xFF.obj", files));
}

TEST(Report, ErrorIsTheDistanceEitherWayAndGivesTheScreenSize) {
  for (const auto& report : {report_of(tent(8, 0.1F), tent(1, 0)), report_of(tent(1, 0), tent(8, 0.1F))}) {
    EXPECT_EQ(report["levels"][0]["error"], 0);
    EXPECT_TRUE(report["levels"][0]["screen_size"].is_null());
    EXPECT_NEAR(report["levels"][1]["error"], 0.1, 0.001);
    EXPECT_NEAR(report["levels"][1]["screen_size"], 2 * std::numbers::sqrt2 / 0.1, 0.3);
  }
}

TEST(Report, FindsAnErrorThatIsAtNoVertex) {
  Mesh frame = tent(4, 0);
  for (Vec3& p : frame.positions) p.y = p.y == 1 ? 0.5F : p.y;
  // Of the four rows of cells, the third goes: a slot from y = 0.5 to 1.5.
  const auto in_slot = [&](size_t i) {
    const float sum = frame.positions[frame.indices[i]].y + frame.positions[frame.indices[i + 1]].y +
                      frame.positions[frame.indices[i + 2]].y;
    return sum > 1.5F && sum < 4.5F;
  };
  Mesh slotted{frame.positions};
  for (size_t i = 0; i < frame.indices.size(); ++i) {
    if (!in_slot(i / 3 * 3)) slotted.indices.push_back(frame.indices[i]);
  }
  EXPECT_NEAR(report_of(slotted, tent(1, 0))["levels"][1]["error"], 0.5, 0.006);
  EXPECT_NEAR(report_of(tent(7, 0), tent(1, 0))["levels"][1]["error"], 0, 1e-5);
}

TEST(Report, FollowsItsSchema) {
  const auto source = load_bytes(test::obj_text(test::torus(20)));
  const std::vector<Level> chain = make_chain(*source, {.report = true});
  const std::string report = report_json(source->model, chain, "a.obj", std::vector<std::string>(chain.size(), "a"));
  const std::string check =
      "import json, jsonschema, sys; jsonschema.validate(json.loads(sys.argv[1]), json.load(open(sys.argv[2])))";
  const std::string schema = SOURCE_FOLDER "/schemas/lod-report.schema.json";
  EXPECT_TRUE(runner::os::run({.arguments = {"/usr/bin/python3", "-c", check, report, schema}}).ok());
}

TEST(Sheet, GlowsOnlyUnderALevelThatDiffers) {
  const Model model = model_of(test::torus(24));
  const std::vector<Level> chain{{.shape = model.shape}, {.shape = {test::torus(6)}}};
  const Bitmap sheet = decode_image(sheet_png(model, chain, {}), {4096}).value();
  std::array<size_t, 2> glowing{};
  for (size_t i = sheet.pixels.size() * 3 / 4; i < sheet.pixels.size() * 39 / 40; ++i) {
    if (sheet.pixels[i][0] > sheet.pixels[i][2] + 100) ++glowing.at(i % sheet.width * 2 / sheet.width);
  }
  EXPECT_EQ(glowing[0], 0U);
  EXPECT_GT(glowing[1], 1000U);
}

TEST(Report, MeasuresARemadeLevel) {
  const std::vector<Level> chain{{.remade = std::make_shared<Model>(model_of(tent(1, 0)))}};
  const std::vector<std::string> files{"a.lod0.obj"};
  const auto report = nlohmann::json::parse(report_json(model_of(tent(8, 0.1F)), chain, "a.obj", files));
  EXPECT_NEAR(report["levels"][0]["error"], 0.1, 0.001);
}

TEST(Sheet, DrawsARemadeLevelWithItsOwnNormalMap) {
  const Model model = model_of(test::torus(12));
  const auto sheet_with = [&](Rgba normal) {
    Model remade = model;
    remade.images = {{.pixels = std::make_shared<Bitmap>(Bitmap{1, 1, {normal}})}};
    remade.materials = {{.lighting = {.normal_map = {0}}}};
    remade.parts[0].material = 0;
    return sheet_png(model, std::vector<Level>{{.remade = std::make_shared<Model>(remade)}}, {});
  };
  EXPECT_TRUE(sheet_with({128, 128, 255, 255}) != sheet_with({218, 128, 218, 255}));
}

}  // namespace
}  // namespace lodchain

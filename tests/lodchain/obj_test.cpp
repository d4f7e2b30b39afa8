#include <regex>

#include <fmt/core.h>

#include "lodchain/error.hpp"
#include "tests/lodchain/helpers.hpp"

namespace lodchain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string four_corners = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n";
const std::string square = four_corners + "f 1 2 3\nf 1 3 4\n";

std::string replaced(const std::string& from, const std::string& to) {
  return std::regex_replace(square, std::regex(from), to);
}

TEST(Obj, EverySpellingGivesTheSameMesh) {
  const std::string attributes = four_corners + "vt 0 0\nvt -nan(ind) 0\nvn 0 0 1\nvn nan nan nan\n";
  for (const std::string& text : {
           "\xEF\xBB\xBF" + square,
           replaced("\n", "\r\n"),
           replaced("\n", "\r"),
           replaced("\n$", ""),
           replaced(" ", " \t "),
           replaced("\n", " # 1 2\n\n   "),
           replaced(" 3", " \\\n3"),
           replaced("v 2", "v +0.2E1"),
           replaced("(v .*)", "$1 1.0"),
           replaced("(v .*)", "$1 0.5 0.25 1"),
           "f 1 2 3 4\n" + four_corners,
           four_corners + "f -4 -3 -2 -1\n",
           square + "l 1 2\np 3\nvp 0.5\ns off\nv nan 1e999 0\n",
           "o T\xFCr au\xDF"
           "en\ng left half\nmtllib absent.mtl\n" +
               square,
           attributes + "f 1/1 2//1 3/1/1\nf 1 3/2/2 4/1/0\n",
       }) {
    const Shape shape = load_bytes(text)->model.shape;
    EXPECT_EQ(count_triangles(shape), 2) << text;
    EXPECT_EQ(area_of(shape), 2) << text;
    EXPECT_EQ(box_of(shape).high, (Vec3d{2, 1, 0})) << text;
  }
}

TEST(Obj, BadFilesNameTheirLineAndCause) {
  const std::vector<std::tuple<std::string, size_t, std::string>> cases{
      {square + "f 1 2 5\n", 7, "out of range"},
      {square + "f -5 1 2\n", 7, "out of range"},
      {square + "f 1 2 99999999999999999999\n", 7, "index"},
      {square + "f 0 1 2\n", 7, "start at 1"},
      {square + "f 1 2", 7, "truncated"},
      {replaced("v 2 1 0", "v 2 1"), 3, "3 coordinates"},
      {replaced("v 2 1 0", "v nan 1 0"), 3, "NaN"},
      {replaced("v 2 1 0", "v 1e999 1 0"), 3, "not finite"},
      {replaced("v 2 1 0", "v 2,5 1 0"), 3, "commas"},
      {four_corners + "<<<<<<< ours\nf 1 2 3\n=======\n>>>>>>> theirs\n", 5, "conflict"},
      {std::string("\xFF\xFEv\0 \0", 6), 1, "UTF-16"},
      {four_corners, 0, "no faces"},
  };
  for (const auto& [text, line, cause] : cases) {
    try {
      load_bytes(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const MeshError& error) {
      EXPECT_EQ(error.line(), line) << text;
      EXPECT_THAT(error.what(), HasSubstr(cause));
    }
  }
}

TEST(Obj, ConcaveFacesKeepTheirOutline) {
  const std::string corners = "v 0 0 0\nv 4 0 0\nv 4 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
  for (const char* face : {"f 1 2 3 4 5 6", "f 2 3 4 5 6 1", "f 3 4 5 6 1 2", "f 6 5 4 3 2 1"}) {
    EXPECT_EQ(area_of(load_bytes(corners + face)->model.shape), 6) << face;
  }
}

TEST(Obj, LevelsKeepObjectsMaterialsAndAttributes) {
  const std::string ring = test::obj_text(test::torus(30));
  const std::string text = "mtllib set.mtl\no big ring\nusemtl gold\n" + ring +
                           "o stud\nusemtl red\nv 3 0 0 1 0 0\nv 3.01 0 0 1 0 0\nv 3 0.01 0 1 0 0\nvn 0 0 1\n"
                           "f -3//1 -2//1 -1//1\n";
  const auto chain = make_chain(*load_bytes(text), {});
  ASSERT_GE(chain.size(), 3);
  for (const Level& level : chain) {
    const Model model = load_bytes(level.bytes)->model;
    EXPECT_THAT(level.bytes, HasSubstr("mtllib set.mtl\n"));
    EXPECT_THAT(model.objects,
                ElementsAre(testing::Field(&Object::name, "big ring"), testing::Field(&Object::name, "stud")));
    EXPECT_EQ(model.materials.at(model.parts.at(1).material).name, "red");
    EXPECT_FALSE(model.shape[0].uvs.empty());
    EXPECT_EQ(model.shape[1].normals.at(0), (Vec3{0, 0, 1}));
    EXPECT_EQ(model.shape[1].colours.at(0), (Vec4{1, 0, 0, 1}));
  }
}

std::string coloured_triangle(const std::string& colour) {
  return "v 0 0 0 " + colour + "\nv 1 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n";
}

TEST(Obj, VertexColoursAreSrgbAsSharesOrAsBytes) {
  for (const char* colour : {"0.501961 0.25098 1", "128 64 255"}) {
    const std::vector<Vec4> colours = load_bytes(coloured_triangle(colour))->model.shape[0].colours;
    EXPECT_THAT(colours.at(0), testing::Pointwise(testing::FloatNear(1e-3F), Vec4{0.216F, 0.051F, 1, 1})) << colour;
    EXPECT_THAT(colours.at(1), testing::Each(testing::FloatEq(1))) << colour;
  }
}

TEST(Obj, AnUncutVertexKeepsTheNumbersOfItsColour) {
  for (int step = 0; step <= 255; ++step) {
    for (const std::string& colour : {fmt::format("{} 255 0 7", step), fmt::format("{} 1.5 1", step * 3917 / 1e6)}) {
      const auto source = load_bytes(coloured_triangle(colour));
      EXPECT_THAT(source->encode(source->model.shape), HasSubstr("v 0 0 0 " + colour + "\n"));
    }
  }
}

}  // namespace
}  // namespace lodchain

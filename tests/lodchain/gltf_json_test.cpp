#include <random>

#include <gtest/gtest.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/gltf/json.hpp"

namespace lodchain::gltf {
namespace {

TEST(GltfJson, ParsingInPiecesAgreesWithParsingWhole) {
  constexpr std::string_view letters = "{}[],:\"\\ 1a";
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    std::string text = R"({"a":[1,{"b":"},\""}], "c\\":{}, "a":"[", "d":null} )";
    for (int edits = i % 3; edits > 0; --edits) {
      const size_t at = random() % text.size(), removed = random() % 2, added = random() % 2;
      text.replace(at, removed, added, letters[random() % letters.size()]);
    }
    if (Json::accept(text)) {
      EXPECT_EQ(parse_json(text), Json::parse(text)) << text;
    } else {
      EXPECT_THROW(parse_json(text), MeshError) << text;
    }
  }
}

}  // namespace
}  // namespace lodchain::gltf

#include <random>

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include "tests/lodchain/helpers.hpp"
#include "tests/lodchain/instruction_sets.hpp"

namespace lodchain {
namespace {

using test::obj_text;
using test::torus;

std::vector<size_t> sizes_of(const std::vector<Model>& chain) {
  std::vector<size_t> sizes;
  sizes.reserve(chain.size());
  for (const Model& level : chain) sizes.push_back(count_triangles(level.shape));
  return sizes;
}

Mesh without_uvs(Mesh mesh) {
  mesh.uvs.clear();
  return mesh;
}

Mesh unwelded(const Mesh& mesh) {
  Mesh soup;
  for (const uint32_t vertex : mesh.indices) {
    soup.indices.push_back(soup.positions.size());
    soup.positions.push_back(mesh.positions[vertex]);
  }
  return soup;
}

std::string scattered_triangles(int count) {
  std::mt19937 random(7);
  std::uniform_real_distribution<float> any(-1, 1);
  Mesh mesh;
  Vec3 centre{};
  for (int corner = 0; corner < 3 * count; ++corner) {
    const Vec3 offset{any(random), any(random), any(random)};
    if (corner % 3 == 0) centre = {any(random), any(random), any(random)};
    mesh.indices.push_back(corner);
    mesh.positions.push_back(centre + offset * 0.1F);
  }
  return obj_text(mesh);
}

TEST(Chain, HalvesFromTheCapToTheFloorWithoutCracks) {
  const auto chain = chain_of(obj_text(torus(60)), {.cap = 4000});
  EXPECT_THAT(sizes_of(chain), testing::Pointwise(testing::DoubleNear(10), std::vector<double>{4000, 2000, 1000, 500}));
  for (const Model& level : chain) EXPECT_EQ(open_edges(level.shape), 0);
}

TEST(Chain, AMeshThatFitsIsNotCut) {
  const Shape source = load_bytes(obj_text(torus(8)))->model.shape;
  const auto chain = chain_of(obj_text(torus(8)));
  ASSERT_EQ(chain.size(), 1);
  EXPECT_EQ(chain[0].shape[0].positions, source[0].positions);
  EXPECT_EQ(chain[0].shape[0].indices, source[0].indices);
}

TEST(Chain, TheCapHoldsWhateverItCosts) {
  for (const size_t cap : {1, 7, 500}) {
    for (const std::string& text : {scattered_triangles(2000), obj_text(torus(30))}) {
      const auto chain = make_chain(*load_bytes(text), {.cap = cap});
      EXPECT_THAT(chain.at(0).triangles, testing::AllOf(testing::Gt(0), testing::Le(cap)));
      EXPECT_LT(chain[0].scores.looks, 1);
    }
  }
}

TEST(Chain, ALevelThatFailsIsCutMoreGentlyOrEndsTheChain) {
  const auto source = load_bytes(obj_text(torus(40)));
  const auto easy = make_chain(*source, {.floor = 50});
  const double looks = easy.at(3).scores.looks + 0.001;
  const auto strict = make_chain(*source, {.floor = 50, .looks = looks});
  EXPECT_LT(strict.size(), easy.size());
  EXPECT_GT(strict.at(3).cuts, 1);
  for (size_t i = 1; i < strict.size(); ++i) {
    EXPECT_GE(strict[i].scores.looks, looks);
    EXPECT_LE(strict[i].triangles, strict[i - 1].triangles * 4 / 5);
  }
  EXPECT_EQ(make_chain(*source, {.surface = 1}).size(), 1);
  EXPECT_EQ(make_chain(*source, {.levels = 2}).size(), 2);
}

TEST(Chain, AwkwardMeshesAreCutAsWellAsCleanOnes) {
  const Mesh clean = without_uvs(torus(50));
  const auto expected = make_chain(*load_bytes(obj_text(clean)), {});
  Mesh tiny = clean;
  for (Vec3& position : tiny.positions) position = position * 1e-9F;
  std::string far, flat = obj_text({.positions = clean.positions});
  for (const auto [x, y, z] : clean.positions) {
    far += fmt::format("v {:.6f} {:.6f} {:.6f}\n", x + 2e6, y - 3e6, z + 0.0);
  }
  for (size_t i = 0; i < clean.indices.size(); i += 3) {
    const uint32_t* v = &clean.indices[i];
    const Vec3 n = unit_or(area_vector(clean.positions[v[0]], clean.positions[v[1]], clean.positions[v[2]]), {});
    far += fmt::format("f {} {} {}\n", v[0] + 1, v[1] + 1, v[2] + 1);
    flat += fmt::format("vn {} {} {}\nf {}//-1 {}//-1 {}//-1\n", n.x, n.y, n.z, v[0] + 1, v[1] + 1, v[2] + 1);
  }

  for (const std::string& text :
       {obj_text(unwelded(clean)), obj_text(tiny), far, flat, obj_text(clean) + "v 9e3 0 0\n"}) {
    const auto chain = make_chain(*load_bytes(text), {});
    ASSERT_EQ(chain.size(), expected.size()) << text.substr(0, 40);
    EXPECT_NEAR(chain.back().scores.looks, expected.back().scores.looks, 0.03) << text.substr(0, 40);
    EXPECT_EQ(open_edges(load_bytes(chain.back().bytes)->model.shape), 0) << text.substr(0, 40);
  }
}

TEST(Chain, AnOpenStripHalvesAndKeepsItsLength) {
  const Mesh strip = test::grid_mesh(1000, 2, [](float u, float v) { return Vec3{30 * u, std::sin(20 * u), v}; });
  const auto chain = chain_of(obj_text(strip));
  ASSERT_EQ(chain.size(), 4);
  EXPECT_NEAR(box_of(chain.back().shape).extent(), 30, 0.1);
}

TEST(Chain, BytesDependOnNeitherThreadsNorInstructionSet) {
  const std::array texts{obj_text(torus(60)), obj_text(without_uvs(torus(60)))};
  const auto all_bytes = [&] {
    std::string bytes;
    for (const std::string& text : texts) {
      for (const Level& level : make_chain(*load_bytes(text), {.cap = 5000})) {
        bytes += fmt::format("{} {} {}", level.scores.looks, level.scores.surface, level.bytes);
      }
    }
    return bytes;
  };
  const std::string expected = all_bytes();
  EXPECT_TRUE(tbb::task_arena(1).execute(all_bytes) == expected);
  with_each_instruction_set([&] { EXPECT_TRUE(all_bytes() == expected); });
}

}  // namespace
}  // namespace lodchain

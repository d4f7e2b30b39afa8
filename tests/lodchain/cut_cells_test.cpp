#include "lodchain/cut/cut.hpp"
#include "lodchain/cut/join.hpp"
#include "tests/lodchain/cut_helpers.hpp"

namespace lodchain {

namespace {

TEST(Cells, LeaveNoneOfTheSourcesTrianglesAlongTheirBorders) {
  Mesh dense = test::torus(160);
  dense.uvs.clear();
  const Model model = model_of(dense);
  constexpr std::array parts{0U};
  Shape level(1);
  split(cut_to_cap(join(model, model.shape, parts), 2000, 0.05), model, parts, level);
  const double uncut = area_of(model.shape) / dense.triangles();
  size_t tiny = 0;
  for (size_t i = 0; i < level[0].triangles(); ++i) {
    const auto [a, b, c] = corners_of(level[0], level[0].positions, i);
    tiny += length(area_vector(a, b, c)) / 2 < 4 * uncut ? 1 : 0;
  }
  EXPECT_LT(tiny, 40);
}

}  // namespace

}  // namespace lodchain

#include <unistd.h>

#include "runner/os/os.hpp"
#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

using runner::os::read_file;

TEST_P(Sandbox, IfilesActionGivesWhatItsScriptGivesOutside) {
  const auto ifile = reference_file("ifile");
  const auto mesh = reference_file("meshes/plain/spot.obj");
  if (!ifile || !mesh) GTEST_SKIP() << "no reference material";
  const Folder outside = world_.user("outside");
  for (const Folder& folder : {project_, outside}) {
    folder.write(".interlinked/actions/try.yml", read_file(*ifile / "meshes.yml"));
    folder.write(".interlinked/actions/lod-chain.mjs", read_file(*ifile / "lod-chain.mjs"));
    folder.write(".interlinked/actions/measure.mjs", read_file(*ifile / "measure.mjs"));
    folder.write("Characters/spot.obj", read_file(*mesh));
  }
  const auto installed =
      outside.run({"npm", "install", "--prefix=.", "--no-audit", "--fetch-retries=0", "meshoptimizer@1.0.1"});
  if (!installed.ok()) GTEST_SKIP() << "npm cannot install here\n" << installed;
  ASSERT_THAT(outside.run({"env", "FILE=Characters/spot.obj", "IFILE_OUTPUT=values", "node",
                           ".interlinked/actions/lod-chain.mjs"}),
              Ends(0, "lod0"));
  const std::string values = outside.read("values");
  const std::string score = values.substr(values.find('=') + 1, values.find('\n') - values.find('=') - 1);

  const bool has_tun = GetParam() == std::string("self") && access("/dev/net/tun", W_OK) == 0;
  const auto result = try_action(has_tun ? Words{} : Words{"--share-network"});
  ASSERT_THAT(result, Ends(0, "\"LOD chain for 1 meshes, worst score " + score + "\""));
  for (const auto& file : std::filesystem::directory_iterator(outside / "Characters")) {
    const std::string path = "Characters" / file.path().filename();
    if (path.contains(".lod")) {
      EXPECT_TRUE(copy_of(result, path) == outside.read(path)) << path;
    }
  }
}

}  // namespace
}  // namespace test

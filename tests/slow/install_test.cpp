// The build that the tests already have, installed in each way, and used as a library.
#include <unistd.h>

#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* walkthrough = R"sh(
test "$(id -u)" != 0
test ! -e "$1/CMakeLists.txt"
runner init my-game --template roblox
runner link my-game
runner save my-game -m "the action"
runner push my-game
# The trap does not run if this shell is killed.
setpriv --pdeathsig KILL runner start --in my-game --name desk &
machine=$!
setpriv --pdeathsig KILL runner ui --in my-game >address &
page=$!
trap 'kill $machine $page; wait' EXIT
until runner machines --in my-game | grep -q desk && grep -q ^http address; do
  kill -0 $machine $page
  sleep 0.05
done
cp hero.obj my-game/Characters/
runner save my-game -m "the hero mesh"
runner push my-game --wait
test -f my-game/Characters/hero.lod1.obj
runner doctor --in my-game
curl --silent --fail "$(grep ^http address)" | grep -i '<title>'
echo "not a mesh" >odd.fbx
runner lod odd.fbx 2>&1 || true
)sh";

fs::path build_folder() {
  return fs::path(RUNNER_PROGRAM).parent_path().parent_path();
}

class Installed : public testing::Test {
 protected:
  std::string run(const Words& words) const {
    const Result result = desk.run(words);
    if (!result.ok()) throw std::runtime_error(words[0] + " failed\n" + result.text());
    return result.text();
  }

  fs::path install() const {
    run({"cmake", "--install", build_folder(), "--prefix", desk / "first"});
    fs::rename(desk / "first", desk / "moved prefix");
    return desk / "moved prefix";
  }

  fs::path package(const char* generator) const {
    run({"cpack", "--config", build_folder() / "CPackConfig.cmake", "-G", generator, "-B", desk / "packages"});
    for (const auto& entry : fs::directory_iterator(desk / "packages")) {
      if (entry.is_regular_file()) return entry;
    }
    throw std::runtime_error("cpack made no package");
  }

  static void expect_complete(const fs::path& prefix) {
    for (const char* folder : {"bin", "lib/runner", "share"}) {
      for (const auto& built : fs::recursive_directory_iterator(build_folder() / folder)) {
        EXPECT_TRUE(fs::exists(prefix / built.path().lexically_relative(build_folder()))) << built;
      }
    }
    for (const char* name : {"README.md", "docs/install.md", "schemas/action.schema.json", "notices/DejaVu.txt",
                             "notices/meshoptimizer.txt", "examples/upload/.interlinked/actions/upload.yml"}) {
      EXPECT_TRUE(fs::exists(prefix / "share/doc/runner" / name)) << name;
    }
  }

  // As a user who is not root and cannot see the checkout.
  void expect_to_work(const fs::path& prefix) const {
    expect_complete(prefix);
    const Folder home = desk.folder("home");
    home.write("hero.obj", obj_text(torus(40)));
    Words words{"bwrap",   "--die-with-parent", "--dev-bind", "/",          "/",
                "--tmpfs", build_folder(),      "--tmpfs",    SOURCE_FOLDER};
    if (getuid() == 0) {
      fs::permissions(desk.path(), fs::perms::others_exec, fs::perm_options::add);
      run({"chown", "-R", "65534:65534", home.path()});
      words.insert(words.end(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep"});
    }
    words.insert(words.end(),
                 {"env", "-i", "-C", home.path(), "HOME=" + home.path().string(),
                  "PATH=" + (prefix / "bin:/usr/bin:/bin").string(), "sh", "-exc", walkthrough, "sh", SOURCE_FOLDER});
    EXPECT_THAT(run(words), AllOf(HasSubstr("Characters/hero.obj: 3200 triangles -> lod0 3200"), HasSubstr("odd.fbx: "),
                                  HasSubstr("no FBX header")));
  }

  Scratch scratch;
  Folder desk{scratch.path(), scratch.path()};
};

TEST_F(Installed, ByCmakeAndMoved) {
  const fs::path prefix = install();
  expect_to_work(prefix);
  for (const char* folder : {"bin", "lib/runner"}) {
    for (const auto& file : fs::directory_iterator(prefix / folder)) {
      EXPECT_THAT(run({"readelf", "--dynamic", file.path()}), Not(ContainsRegex("path: \\[(/|:|[^\n]*(::|:]))")));
    }
  }
}

TEST_F(Installed, FromTheDeb) {
  const fs::path deb = package("DEB");
  EXPECT_THAT(run({"dpkg-deb", "--field", deb, "Depends"}),
              AllOf(HasSubstr("bubblewrap, git, "), HasSubstr("libgit2"), Not(HasSubstr("-dev")),
                    Not(HasSubstr("meshoptimizer"))));
  EXPECT_THAT(run({"dpkg-deb", "--field", deb, "Recommends"}), HasSubstr("git-lfs"));
  run({"dpkg-deb", "--extract", deb, "root"});
  expect_to_work(desk / "root/usr");
}

TEST_F(Installed, FromTheArchive) {
  fs::create_directory(desk / "anywhere");
  run({"tar", "-xf", package("TGZ"), "-C", "anywhere", "--strip-components=1"});
  expect_to_work(desk / "anywhere");
  EXPECT_THAT(run({"readelf", "--sections", "anywhere/bin/runner"}), Not(HasSubstr(".symtab")));
}

TEST_F(Installed, LibraryIsFoundAndCuts) {
  const fs::path prefix = install();
  run({"cmake", "-S", prefix / "share/doc/runner/examples/library", "-B", "app/bin", "-G", "Ninja",
       "-DCMAKE_PREFIX_PATH=" + prefix.string()});
  run({"cmake", "--build", "app/bin"});
  desk.write("hero.obj", obj_text(torus(60)));
  EXPECT_THAT(run({"app/bin/cut", "hero.obj"}), ContainsRegex("hero.lod0.obj: (4000|39[0-9][0-9]) triangles"));
  EXPECT_TRUE(desk.has("hero.lod1.obj"));

  desk.write("odd.fbx", "not a mesh");
  EXPECT_THAT(desk.run({"app/bin/cut", "odd.fbx"}).errors, AllOf(HasSubstr("odd.fbx: "), HasSubstr("no FBX header")));
}

TEST_F(Installed, SubprojectIsTheLibraryAloneAndLeaksNoFlags) {
  const fs::path source = SOURCE_FOLDER;
  Words words{"cmake",
              "-S",
              source / "examples/library",
              "-B",
              "app",
              "-G",
              "Ninja",
              "-DRUNNER_SOURCE=unused",
              "-DFETCHCONTENT_SOURCE_DIR_LODCHAIN=" + source.string()};
  if (const auto fetched = build_folder() / "_deps/meshoptimizer-src"; fs::exists(fetched)) {
    words.push_back("-DFETCHCONTENT_SOURCE_DIR_MESHOPTIMIZER=" + fetched.string());
  }
  for (const std::string package : {"Boost", "CLI11", "GTest", "PkgConfig", "yaml-cpp"}) {
    words.push_back("-DCMAKE_DISABLE_FIND_PACKAGE_" + package + "=ON");
  }
  run(words);
  EXPECT_THAT(run({"ninja", "-C", "app", "-t", "targets", "all"}),
              AllOf(HasSubstr("liblodchain.a"), Not(HasSubstr("runner-project")), Not(HasSubstr("libactions"))));
  EXPECT_THAT(run({"ninja", "-C", "app", "-t", "commands", "CMakeFiles/cut.dir/cut.cpp.o"}),
              AllOf(HasSubstr("++20"), Not(ContainsRegex(" -[DWOf]"))));
}

}  // namespace
}  // namespace test

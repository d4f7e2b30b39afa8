#include <gmock/gmock.h>

#include "tests/support/world.hpp"

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Saving : testing::Test {
  test::World world;
  test::Folder ann = world.clone("ann");

  std::string refusal() const {
    const test::Result result = ann.try_runner({"save", "-m", "a"});
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_EQ(ann.git({"ls-files"}), "");
    return result.errors;
  }
};

TEST_F(Saving, OddNamesStayAsTheyAre) {
  const test::Words names{"héros 勇者.obj", "$(touch x).obj", "a;b.obj", "-rf.obj",
                          ":(glob)*.obj",   "'\".obj",        "a\nb.obj"};
  for (const std::string& name : names) ann.write(name, name);
  EXPECT_THAT(ann.runner({"save", "-m", "$(touch y)"}), HasSubstr("Saved 7 files"));
  EXPECT_THAT(ann.saved_files(), testing::UnorderedElementsAreArray(names));
  EXPECT_THAT(ann.runner({"save", "-m", "again"}), HasSubstr("Nothing has changed"));
  EXPECT_EQ(ann.git({"log", "--format=%s"}), "$(touch y)");
}

TEST_F(Saving, NamesAMeshThatACompilersRuleHides) {
  ann.write(".gitignore", "Drafts/\n*.obj\n");
  ann.write("Drafts/old.obj", "v 0 0 0\n");
  ann.write("main.obj", std::string("d\x86\0\0", 4));
  ann.write(":(glob)hero.obj", "v 0 0 0\n");
  EXPECT_THAT(refusal(), AllOf(HasSubstr(":(glob)hero.obj"), HasSubstr("`*.obj` (.gitignore, line 2)"),
                               HasSubstr("!*.obj"), Not(HasSubstr("old.obj")), Not(HasSubstr("main.obj"))));
  ann.write(".gitignore", "Drafts/\n*.obj\n!*hero.obj\n");
  ann.runner({"save", "-m", "a"});
  EXPECT_THAT(ann.saved_files(), ElementsAre(".gitignore", ":(glob)hero.obj"));
}

TEST_F(Saving, NamesAnActionInAnIgnoredFolder) {
  ann.write(".gitignore", ".*/\n");
  ann.write(".interlinked/actions/meshes.yml", "");
  EXPECT_THAT(refusal(), HasSubstr(".interlinked/actions/meshes.yml would be left out by the ignore rule `.*/`"));
}

TEST_F(Saving, NamesAFileThatHostsRefuse) {
  ann.write("scan.obj", "");
  std::filesystem::resize_file(ann / "scan.obj", (100 << 20) + 1);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("scan.obj has 101 MB"), HasSubstr("LFS")));
}

TEST_F(Saving, NamesAFolderWhoseFilesGitWouldSkip) {
  ann.write("Pack/a.obj", "v 0 0 0\n");
  ann.folder("Pack").git({"init"});
  EXPECT_THAT(refusal(), HasSubstr("Pack/ is a Git repository of its own"));
}

TEST_F(Saving, TakesASubmodulesUpdateThatDiffsHide) {
  ann.git({"init", "--quiet", "Pack"});
  ann.folder("Pack").commit();
  ann.commit();
  ann.git({"config", "diff.ignoreSubmodules", "all"});
  const std::string update = ann.folder("Pack").commit("an update");
  ann.runner({"save", "-m", "a"});
  EXPECT_EQ(ann.git({"rev-parse", "HEAD:Pack"}), update);
}

TEST_F(Saving, IgnoresTheRepositoryOfACallingHook) {
  ann.write("a.txt", "a");
  auto command = ann.command({RUNNER_PROGRAM, "save", "-m", "a"});
  command.environment["GIT_DIR"] = world.hub().path().string();
  command.environment["GIT_INDEX_FILE"] = (ann.home() / "index").string();
  EXPECT_TRUE(runner::os::run(command).ok());
  EXPECT_THAT(ann.saved_files(), ElementsAre("a.txt"));
  EXPECT_EQ(ann.git({"status", "--porcelain"}), "");
}

}  // namespace

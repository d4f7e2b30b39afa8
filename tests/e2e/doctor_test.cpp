#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Doctor : public Studio {
 protected:
  std::string complaints() const {
    const Result examined = maker.try_runner({"doctor"});
    EXPECT_EQ(examined.status, 1) << examined;
    return examined.output;
  }
};

TEST_F(Doctor, PassesASoundProjectAndChangesNothing) {
  push("in/a", "a");
  const std::string refs = hub.git({"for-each-ref"});
  EXPECT_THAT(maker.runner({"doctor"}), AllOf(HasSubstr("a trial step ran"), HasSubstr("lets you push"),
                                              HasSubstr("Action copy.yml"), HasSubstr("runner start --in")));
  EXPECT_EQ(hub.git({"for-each-ref"}), refs);
  EXPECT_EQ(maker.git({"status", "--porcelain"}), "");
}

TEST_F(Doctor, WorksOutsideAProject) {
  EXPECT_THAT(world.user("new").runner({"doctor"}),
              AllOf(HasSubstr("Sandbox"), HasSubstr("runner init"), Not(HasSubstr("Hub"))));
}

TEST_F(Doctor, NamesEveryFaultWithItsCure) {
  maker.git({"config", "core.logAllRefUpdates", "false"});
  maker.git({"config", "remote.origin.receivepack", "echo read-only key >&2; false"});
  maker.write(".gitattributes", "*.fbx filter=lfs\n");
  maker.write(".interlinked/actions/broken.yml", "steps: 1\n");
  maker.write(".interlinked/actions/needy.yml",
              "on: {push: {paths: [a]}}\nneeds: {tools: [no-such-tool], secrets: [API_KEY]}\nsteps: [{run: 'true'}]\n");
  EXPECT_THAT(complaints(), AllOf(HasSubstr("config core.logAllRefUpdates true"), HasSubstr("not push: read-only key"),
                                  HasSubstr("broken.yml:1:"), HasSubstr("Install no-such-tool"),
                                  HasSubstr("runner secret set API_KEY")));
}

TEST_F(Doctor, NamesAHubThatIsGoneOrWasNeverSet) {
  maker.git({"remote", "set-url", "origin", maker / "gone.git"});
  EXPECT_THAT(complaints(), HasSubstr("cannot reach the hub"));
  maker.git({"remote", "remove", "origin"});
  EXPECT_THAT(complaints(), HasSubstr("runner link"));
}

TEST_F(Doctor, NamesAMissingPartAndAMissingGit) {
  fs::create_directories(maker / "lib/runner");
  fs::copy_file(fs::path(RUNNER_PROGRAM).parent_path() / "../lib/runner/runner-project",
                maker / "lib/runner/runner-project");
  auto command = maker.command({maker / "lib/runner/runner-project", "doctor"});
  command.environment["PATH"] = maker / "empty";
  command.environment["LD_LIBRARY_PATH"] = fs::path(RUNNER_PROGRAM).parent_path() / "../lib/runner";
  const auto examined = runner::os::run(command);
  EXPECT_EQ(examined.status, 1);
  EXPECT_THAT(examined.output, AllOf(HasSubstr("bin/runner is missing"), HasSubstr("apt install git")));
}

}  // namespace
}  // namespace test

#include "tests/e2e/sandbox_fixture.hpp"

#include <unistd.h>
#include <nlohmann/json.hpp>

#include "runner/os/files.hpp"

namespace test {

namespace fs = std::filesystem;

INSTANTIATE_TEST_SUITE_P(As, Sandbox, testing::Values("self", "nobody"), [](const auto& user) { return user.param; });

void Sandbox::SetUp() {
  if (GetParam() != std::string("self") && getuid() != 0) GTEST_SKIP() << "only root can change its user";
  project_.write("in/a.txt", "a\n");
  project_.write("private.txt", "private\n");
}

void Sandbox::write_action(const std::string& steps, const std::string& needs) const {
  project_.write(".interlinked/actions/try.yml",
                 "on: {push: {paths: ['in/**/*.{txt,obj}']}}\nsave: {message: '{count} files, {score}'}\n"
                 "needs:\n  read: [in/**]\n  write: [out/**, in/*.lod*.obj]\n  " +
                     needs + "\nsteps:\n" + steps + "\n");
}

void Sandbox::write_script(const std::string& script, const std::string& needs) const {
  write_action("- name: Script\n  run: " + nlohmann::json(script).dump(), needs);
}

runner::os::Command Sandbox::command(const Words& more, Words wrapper) const {
  fs::path program = RUNNER_PROGRAM;
  if (GetParam() == std::string("nobody")) {
    // The build folder may be closed to other users.
    const auto world = project_.path().parent_path();
    const auto build = program.parent_path().parent_path();
    project_.run({"cp", "-rn", build / "bin", build / "lib", world});
    project_.run({"chown", "-hR", "65534:65534", world});
    program = world / "bin/runner";
    wrapper.insert(wrapper.end(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
  }
  wrapper.insert(wrapper.end(), {program, "run", "try"});
  wrapper.insert(wrapper.end(), more.begin(), more.end());
  return project_.command(wrapper);
}

Result Sandbox::try_action(const Words& more) const {
  return {runner::os::run(command(more))};
}

Result Sandbox::try_script(const std::string& script) const {
  write_script(script);
  return try_action();
}

std::string Sandbox::copy_of(const Result& result, const std::string& path) const {
  const std::string heading = "Copies are in ";
  const auto line = result.output.rfind(heading);
  if (line == std::string::npos) throw std::runtime_error("no copies:\n" + result.text());
  const auto start = line + heading.size();
  return runner::os::read_file(fs::path(result.output.substr(start, result.output.find('\n', start) - start)) / path);
}

}  // namespace test

#include "tests/e2e/sandbox_fixture.hpp"

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include "runner/os/os.hpp"

namespace test {

namespace fs = std::filesystem;

namespace {

fs::path build_folder() {
  return fs::path(RUNNER_PROGRAM).parent_path().parent_path();
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(As, Sandbox, testing::Values("self", "nobody", "landlock", "landlock_2_nobody"),
                         [](const auto& user) { return user.param; });

void Sandbox::SetUp() {
  if (is_nobody() && getuid() != 0) GTEST_SKIP() << "only root can change its user";
  if (is_landlock() && syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 2) {
    GTEST_SKIP() << "the kernel lacks Landlock";
  }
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

Words Sandbox::as_the_user(Words command) {
  if (is_nobody()) command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
  return command;
}

// The build folder may be closed to other users.
fs::path Sandbox::installation() const {
  return is_nobody() ? project_.path().parent_path() : build_folder();
}

void Sandbox::preload_old_kernel(runner::os::Command& command, int landlock_version) const {
  command.environment["LD_PRELOAD"] = installation() / "lib/libold_kernel.so";
  command.environment["OLD_LANDLOCK"] = std::to_string(landlock_version);
}

runner::os::Command Sandbox::command(const Words& more, Words wrapper) const {
  if (is_nobody()) {
    project_.run({"cp", "-rn", build_folder() / "bin", build_folder() / "lib", installation()});
    project_.run({"chown", "-hR", "65534:65534", installation()});
  }
  if (is_landlock()) wrapper.insert(wrapper.end(), {"/usr/bin/python3", "-S", container, "landlock"});
  std::ranges::copy(as_the_user({installation() / "bin/runner", "run", "try"}), std::back_inserter(wrapper));
  wrapper.insert(wrapper.end(), more.begin(), more.end());
  auto tried = project_.command(wrapper);
  if (std::string_view(GetParam()).contains("landlock_2")) preload_old_kernel(tried, 2);
  return tried;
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

#include "tests/support/studio.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/os/os.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

runner::os::Command start_command(const Folder& project, Words options) {
  options.insert(options.begin(), {RUNNER_PROGRAM, "start"});
  return project.command(options);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

}  // namespace

std::vector<RunRecord> runs_of(const Folder& project) {
  std::vector<RunRecord> runs;
  for (const auto& run : nlohmann::json::parse(project.runner({"runs", "--json"}))) {
    const auto text = [&](const char* key) { return run.at(key).is_null() ? "" : run.at(key).get<std::string>(); };
    runs.insert(runs.begin(),
                {run.at("number").is_null() ? 0 : run.at("number").get<int>(), text("action"), text("status"),
                 text("machine"), text("branch"), run.at("count"), text("save"), text("message"), text("reason")});
  }
  return runs;
}

Words statuses_of(const Folder& project) {
  Words statuses;
  for (const RunRecord& run : runs_of(project)) statuses.push_back(run.status);
  return statuses;
}

void wait_until(const std::function<bool()>& condition) {
  for (const auto end = std::chrono::steady_clock::now() + 1min; !condition(); std::this_thread::sleep_for(20ms)) {
    if (std::chrono::steady_clock::now() > end) throw std::runtime_error("waited in vain");
  }
}

Machine::Machine(const Folder& project, const Words& options)
    : project_(project),
      child_(start_command(project, options)),
      finished_(std::async([this] { return child_.wait(); })) {}

Machine::~Machine() {
  if (finished_.valid()) signal(SIGTERM);
}

void Machine::signal(int number) {
  if (finished_.wait_for(0s) != std::future_status::ready) kill(child_.id(), number);
}

Result Machine::wait() {
  return {finished_.get()};
}

fs::path Machine::held_workspace() const {
  for (const fs::path& project : entries_of(project_.home() / ".cache/runner/projects")) {
    for (const fs::path& run : entries_of(project / "runs")) {
      if (fs::exists(run / "workspace/held") && !fs::exists(run / "workspace/go")) return run / "workspace";
    }
  }
  return {};
}

void Machine::wait_until_held() const {
  wait_until([&] { return !held_workspace().empty(); });
}

void Machine::release() const {
  wait_until_held();
  runner::os::write_file(held_workspace() / "go", "");
}

std::string copy_action(std::string_view runs_on, std::string_view kinds) {
  return fmt::format(R"(name: Copy
on:
  push:
    paths: [in/**]
    kinds: [{}]
runs-on: {}
needs:
  read: [in/**, out/**]
  write: [out/**]
  network: false
steps:
  - each: changed
    run: |
      output="out/${{FILE#in/}}"
      echo "took $FILE $FILE_KIND"
      if [ "$FILE_KIND" = deleted ]; then rm -f "$output"; exit; fi
      if grep -q bad "$FILE"; then exit 3; fi
      if grep -q slow "$FILE"; then touch held; until [ -e go ]; do sleep 0.02; done; fi
      mkdir -p out
      {{ cat "$FILE"; echo; od -An -N8 -tx8 /dev/urandom; }} > "$output"
save:
  message: "Copied {{count}}"
)",
                     kinds, runs_on);
}

Studio::Studio() {
  maker.write(copy_file, copy_action());
}

void Studio::work(const Folder& project, int expected_status) const {
  const Result result = project.try_runner({"start", "--once"});
  EXPECT_EQ(result.status, expected_status) << result;
}

std::string Studio::push(std::string_view name, std::string_view text) const {
  maker.write(name, text);
  return maker.commit_and_push();
}

void Studio::settle(std::string_view name, std::string_view text) const {
  push(name, text);
  work();
  maker.pull();
}

std::string Studio::source_of(const std::string& name, const std::string& branch) const {
  const Result output = hub.try_git({"cat-file", "blob", branch + ":out/" + name});
  return output.ok() ? output.output.substr(0, output.output.find('\n')) : "none";
}

std::string Studio::log_of_push(std::string_view write, std::string_view settings) const {
  maker.write(".interlinked/actions/toys.yml",
              "on: {push: {paths: [Toys/*.obj]}}\nneeds: {read: [Toys/**], write: [" + std::string(write) +
                  "]}\nsteps: [{uses: lod-chain, each: changed, with: {" + std::string(settings) + "}}]\n");
  settle("README", "words");
  EXPECT_EQ(runs_of(maker).back().reason, "");
  return maker.runner({"runs", "log", "1"});
}

void Studio::expect_settled() const {
  const std::string before = hub.git({"for-each-ref"});
  work();
  EXPECT_EQ(hub.git({"for-each-ref"}), before) << maker.runner({"runs"});
  EXPECT_THAT(statuses_of(maker), testing::Each(testing::Not(testing::AnyOf("queued", "running"))));
}

}  // namespace test

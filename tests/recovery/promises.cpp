#include "tests/recovery/promises.hpp"

#include <csignal>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

#include <fmt/ranges.h>

#include "runner/os/os.hpp"

namespace test {

namespace fs = std::filesystem;
namespace os = runner::os;

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void make_distant(const Folder& clone, const Folder& hub) {
  clone.git({"config", "core.sshCommand", R"(far() { exec env -u LD_PRELOAD sh -c "$2"; }; far)"});
  clone.git({"config", "ssh.variant", "simple"});
  clone.git({"remote", "set-url", "origin", "far.invalid:" + hub.path().string()});
}

int run_until_killed(const Folder& clone, Words arguments, int moment, bool with_children) {
  const fs::path tally = clone.home() / "tally";
  os::write_file(tally, std::string(64, '\0'));
  arguments.insert(arguments.begin(), RUNNER_PROGRAM);
  os::Command command = clone.command(std::move(arguments));
  command.environment["LD_PRELOAD"] = fs::path(RUNNER_PROGRAM).parent_path() / "../lib/libcrash.so";
  command.environment["CRASH_TALLY"] = tally;
  command.environment["CRASH_AT"] = std::to_string(moment);
  if (with_children) command.environment["CRASH_CHILDREN"] = "1";
  const Result result{os::run(command)};
  EXPECT_THAT(result.status, testing::AnyOf(0, 128 + SIGKILL)) << result;
  int moments = 0;
  std::memcpy(&moments, os::read_file(tally).data(), sizeof moments);
  return moments;
}

int work_until_killed(const Folder& clone, int moment, bool with_children) {
  return run_until_killed(clone, {"start", "--once"}, moment, with_children);
}

std::string fingerprint_of(const Folder& folder) {
  std::set<std::string> files;
  for (const auto& file : fs::recursive_directory_iterator(folder.path())) {
    files.insert(fmt::format("{} {}", file.path().string(), file.last_write_time().time_since_epoch().count()));
  }
  return fmt::format("{}", fmt::join(files, "\n"));
}

void expect_outputs_current(const Folder& hub, const std::string& branch) {
  std::map<std::string, std::map<std::string, std::string>> texts;  // By folder and name.
  for (const std::string& line : lines_of(hub.try_git({"grep", "-e", "", branch, "--", "in", "out"}).output)) {
    const auto folder = branch.size() + 1, name = line.find('/', folder) + 1, text = line.find(':', name) + 1;
    texts[line.substr(folder, name - folder)][line.substr(name, text - name - 1)] += line.substr(text);
  }
  constexpr std::size_t random_line = 17;
  for (const auto& [name, input] : texts["in/"]) {
    const std::string& output = texts["out/"][name];
    EXPECT_TRUE(output.starts_with(input) && output.size() == input.size() + random_line)
        << fmt::format("{} on {} is {:.20}, and its output {:.20}", name, branch, input, output);
  }
}

void expect_runs_sound(const Folder& clone, const Words& saves) {
  // Two branches can get the very same save within a second.
  std::set<std::string> recorded;
  for (const RunRecord& run : runs_of(clone)) {
    EXPECT_EQ(run.action, "Copy") << "run " << run.number;
    EXPECT_THAT(run.status, testing::AnyOf("succeeded", "superseded", "cancelled")) << run.reason;
    recorded.insert(run.save);
  }
  for (const std::string& save : saves) EXPECT_TRUE(recorded.contains(save)) << save;
}

Recovery::Recovery() {
  if (is_distant()) make_distant(maker, hub);
  maker.write(echo_file, echo_action);
  settle("in/old", "old");
}

fs::path Recovery::mirror() const {
  for (const auto& entry : fs::recursive_directory_iterator(cache())) {
    if (entry.path().filename().string().starts_with("hub-")) return entry;
  }
  throw std::runtime_error("there is no mirror");
}

void Recovery::push_a_change(int files, std::size_t padding) {
  maker.pull();
  ++changes_;
  for (int file = 0; file < files; ++file) {
    maker.write(fmt::format("in/{}", file), fmt::format("v{}.{}{}", changes_, file, std::string(padding, '.')));
  }
  pushed_ = maker.commit_and_push();
  clone_as_left_ = fingerprint_of(maker);
}

void Recovery::wait_for_the_save() const {
  wait_until([&] { return hub.tip() != pushed_; });
}

void Recovery::expect_promises_kept() const {
  expect_outputs_current(hub, "main");
  EXPECT_EQ(hub.tip("main^"), pushed_) << "there is one save, on top of the person's";
  expect_runs_sound(maker, {hub.tip()});
  EXPECT_EQ(fingerprint_of(maker), clone_as_left_);
}

void Recovery::expect_no_leftovers() const {
  // A draft that was written a moment ago may be in use.
  for (const auto& entry : fs::recursive_directory_iterator(cache())) {
    if (!entry.is_symlink()) fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::minutes(1));
  }
  // A quarantine that may be another push's gets a day.
  for (const auto& entry : fs::directory_iterator(hub / "objects")) {
    fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::hours(25));
  }
  work();
  for (const fs::path& folder : {maker.home(), hub.path()}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      EXPECT_THAT(entry.path().lexically_relative(folder).string(),
                  testing::Not(testing::ContainsRegex(R"(tmp|\.lock$|\.keep$|runner-push|/runs/.)")));
    }
  }
  const Result checked = hub.try_git({"fsck"});
  EXPECT_TRUE(checked.ok()) << checked;
}

std::string name_of_hub(const testing::TestParamInfo<bool>& is_distant) {
  return is_distant.param ? "DistantHub" : "LocalHub";
}

}  // namespace test

// Several machines, and several projects on one.
#include <csignal>

#include <nlohmann/json.hpp>

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Team : public Studio {
 protected:
  Team() { maker.write(copy_file, copy_action("team")); }

  Words machines_on() const {
    Words names;
    for (const auto& machine : nlohmann::json::parse(maker.runner({"machines", "--json"}))) {
      if (machine.at("on")) names.push_back(machine.at("name"));
    }
    return names;
  }
};

TEST_F(Team, PausedMachineLosesItsLeaseAndCannotSave) {
  const std::string pushed = push("in/a", "slow");
  Machine first(maker, {"--once", "--lease", "1", "--name", "first"});
  first.wait_until_held();
  first.signal(SIGSTOP);
  const Machine second(world.clone("other"), {"--name", "second"});
  second.wait_until_held();
  first.release();
  first.signal(SIGCONT);
  first.wait();
  EXPECT_EQ(hub.tip(), pushed);

  second.release();
  wait_until([&] { return source_of("a") == "slow"; });
  EXPECT_EQ(hub.tip("main~1"), pushed);
  EXPECT_THAT(statuses_of(maker), ElementsAre("superseded", "succeeded"));
  EXPECT_THAT(runs_of(maker).front().reason, HasSubstr("first gave no sign of life"));
}

TEST_F(Team, LeaseIsRenewedAndCarriesTheLog) {
  push("in/a", "slow");
  const Machine machine(maker, {"--lease", "1"});
  machine.wait_until_held();
  const Folder other = world.clone("other");
  wait_until([&] { return other.runner({"runs", "log", "1"}).contains("took in/a"); });
  EXPECT_THAT(other.runner({"machines"}), testing::ContainsRegex(" on .* 1\n"));
}

TEST_F(Team, MachinesAreListedWhileTheyAreOn) {
  push("README", "words");
  Machine desk(maker, {"--name", "desk"});
  Machine box(world.clone("other"), {"--name", "box"});
  wait_until([&] { return machines_on() == Words{"box", "desk"}; });
  box.signal(SIGTERM);
  box.wait();
  EXPECT_THAT(machines_on(), ElementsAre("desk"));
  desk.signal(SIGKILL);
  desk.wait();
  EXPECT_THAT(machines_on(), ElementsAre());
}

TEST_F(Team, RunsSaysWhatAMachineLacks) {
  std::string action = copy_action("team");
  action.insert(action.find("  network:"), "  tools: [no-such-tool]\n");
  maker.write(copy_file, action);
  push("in/a", "one");
  const Machine box(world.clone("other"), {"--name", "box"});
  wait_until([&] { return runs_of(maker).at(0).reason.starts_with("box says"); });
  EXPECT_THAT(runs_of(maker).at(0).reason, HasSubstr("no-such-tool"));
}

TEST_F(Team, SplitDividesFilesAmongRunsThatAnyMachineTakes) {
  maker.write(copy_file, copy_action("team") + "split: 3\n");
  for (const char* name : {"b", "c", "d", "e", "f", "g"}) maker.write(std::string("in/") + name, "one");
  push("in/a", "slow");
  Machine first(maker, {"--once"});
  first.wait_until_held();
  work(world.clone("other"));
  EXPECT_THAT(statuses_of(maker), ElementsAre("running", "succeeded", "succeeded"));
  first.release();
  first.wait();

  Words messages;
  for (const RunRecord& run : runs_of(maker)) messages.push_back(run.message);
  EXPECT_THAT(messages, ElementsAre("Copied 3", "Copied 2", "Copied 2"));
  expect_settled();
  maker.runner({"runs", "add", "copy", "in/b", "in/c"});
  EXPECT_EQ(runs_of(maker).size(), 5);
}

TEST_F(Team, OneStartServesSeveralProjectsWithinItsJobs) {
  const World second_world;
  const Folder second = second_world.clone("maker");
  second.write(copy_file, copy_action("team"));
  second.write("in/a", "one");
  second.commit_and_push();
  push("in/a", "one");
  const std::string said = maker.runner({"start", "--once", "--in", ".", "--in", second.path()});
  EXPECT_THAT(said, testing::MatchesRegex("(maker: Run 1 began[^\n]*\nmaker: Run 1 succeeded[^\n]*\n){2}"));
  EXPECT_EQ(source_of("a"), "one");
  EXPECT_THAT(second_world.hub().saved("out/a"), testing::StartsWith("one"));
}

TEST_F(Team, ServiceUnitStartsTheMachineAsAsked) {
  const Folder odd = world.clone("100% $odd name");
  odd.write("bin/systemctl", "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\n");
  std::filesystem::permissions(odd / "bin/systemctl", std::filesystem::perms::owner_all);
  const Result installed =
      odd.run({"sh", "-c", "PATH=\"$PWD/bin:$PATH\" " RUNNER_PROGRAM " service install --jobs 2 --max-memory 2GB"});
  ASSERT_TRUE(installed.ok()) << installed;

  const Folder home(odd.home(), odd.home());
  EXPECT_THAT(home.read(".config/systemd/user/runner.service"),
              testing::AllOf(HasSubstr("\"start\" \"--jobs=2\""),
                             HasSubstr("/100%% $$odd name\" \"--max-memory=2147483648\"\n")));
  EXPECT_THAT(home.read("calls"), HasSubstr("--user enable runner.service\n--user restart"));
}

}  // namespace
}  // namespace test

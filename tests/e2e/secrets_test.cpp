#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr const char* secret_value = "tok/en+7Qx9-Zk2";

class Secrets : public Studio {
 protected:
  void set_script(const std::string& script, const std::string& file = "copy") const {
    maker.write(".interlinked/actions/" + file + ".yml",
                "on: {push: {paths: in/*}}\nruns-on: team\n"
                "needs: {read: in/*, write: out/**, secrets: KEY, network: false}\n"
                "save: {message: 'made {word}'}\nsteps:\n  - run: |\n      mkdir -p out; " +
                    script + '\n');
  }

  Result grant(const std::string& value = secret_value, const Words& more = {}) const {
    runner::os::Command command = maker.command({RUNNER_PROGRAM, "secret", "set", "KEY", "--action", "copy"});
    command.arguments.insert(command.arguments.end(), more.begin(), more.end());
    command.input = value + "\r\n";
    return {runner::os::run(command)};
  }

  static std::string objects_of(const Folder& repository) {
    return repository.git({"--git-dir=.", "cat-file", "--batch-all-objects", "--batch"});
  }

  Folder mirror() const {
    for (const auto& entry : fs::recursive_directory_iterator(maker.home())) {
      if (entry.path().filename().string().starts_with("hub-")) return {entry.path(), maker.home()};
    }
    throw std::runtime_error("no mirror");
  }
};

TEST_F(Secrets, RunWaitsForItsGrantAndTheHubNeverSeesTheValue) {
  set_script(R"(printf %s "$KEY" | wc -c > out/size; echo "is $KEY"; echo "me:$KEY" | base64 -w8; )"
             R"(echo "word=$KEY" > $IFILE_OUTPUT; touch `echo $KEY | base64`)");
  push("in/a", "one");
  const Machine machine(maker);
  wait_until([&] { return maker.runner({"runs"}).contains("says that"); });
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("`runner secret set KEY --action copy.yml`"));
  ASSERT_TRUE(grant().ok());
  wait_until([&] { return statuses_of(maker) == Words{"succeeded"}; });

  EXPECT_EQ(hub.saved("out/size"), "15\n");
  EXPECT_EQ(runs_of(maker).back().message, "made ***");
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), HasSubstr("is ***\nbWU6***"));
  EXPECT_THAT(objects_of(hub), Not(testing::AnyOf(HasSubstr(secret_value), HasSubstr("dG9rL2Vu"))));
  EXPECT_THAT(maker.runner({"run", "copy"}), testing::AllOf(HasSubstr("is ***"), Not(HasSubstr(secret_value))));
}

TEST_F(Secrets, GrantIsForOneActionAndItsBranches) {
  set_script("true");
  set_script("true", "other");
  ASSERT_TRUE(grant().ok());
  push("in/a", "one");
  maker.git({"checkout", "-b", "topic"});
  maker.write("in/b", "two");
  maker.commit();
  maker.git({"push", "origin", "topic"});
  work();
  for (const RunRecord& run : runs_of(maker)) {
    EXPECT_EQ(run.status, run.action == "copy" && run.branch == "main" ? "succeeded" : "queued");
  }
  EXPECT_THAT(maker.try_runner({"run", "copy"}).errors, HasSubstr("--action copy.yml --branches main topic`"));
  ASSERT_TRUE(grant(secret_value, {"--branches", "main", "t*"}).ok());
  EXPECT_TRUE(maker.try_runner({"run", "copy"}).ok());
  EXPECT_EQ(maker.runner({"secret", "list"}), "KEY for copy.yml on main, t*\n");
  maker.runner({"secret", "remove", "KEY"});
  EXPECT_FALSE(maker.try_runner({"run", "copy"}).ok());
}

TEST_F(Secrets, ValueStaysOffTheCommandLineAndInAPrivateFile) {
  set_script("true");
  const Result typed = grant(secret_value, {secret_value});
  EXPECT_EQ(typed.status, 2);
  EXPECT_THAT(typed.text(), Not(HasSubstr(secret_value)));
  EXPECT_THAT(grant("").errors, HasSubstr("at least 4"));
  ASSERT_TRUE(grant().ok());
  const std::string name = maker.git({"config", "runner.grants"}) + ".json";
  const auto file =
      std::ranges::find(fs::recursive_directory_iterator(maker.home()), fs::recursive_directory_iterator(), name,
                        [](const auto& entry) { return entry.path().filename().string(); });
  ASSERT_NE(file, fs::recursive_directory_iterator());
  EXPECT_EQ(file->status().permissions(), fs::perms(0600));
}

TEST_F(Secrets, OutputThatHoldsOneFailsTheRun) {
  for (const char* script : {"echo $KEY > out/b", "mkdir out/tok; touch out/$KEY"}) {
    set_script(std::string("echo 1 > out/a; ") + script);
    ASSERT_TRUE(grant().ok());
    const std::string pushed = push("in/a", script);
    work(maker, 1);
    EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("holds the secret KEY"));
    EXPECT_EQ(hub.tip(), pushed);
    EXPECT_THAT(objects_of(mirror()), Not(HasSubstr(secret_value)));
  }
}

TEST_F(Secrets, ForgetPurgesOneLogFromTheLedgerAndTheMirror) {
  maker.git({"remote", "set-url", "origin", "ext::git %s " + hub.path().string()});
  maker.git({"config", "--global", "protocol.ext.allow", "always"});
  set_script("echo $KEY | tr a-z A-Z; false");
  ASSERT_TRUE(grant().ok());
  push("in/a", "one");
  work(maker, 1);
  set_script("echo kept");
  push("in/a", "two");
  work();
  ASSERT_THAT(objects_of(mirror()), HasSubstr("TOK/EN"));

  EXPECT_THAT(maker.runner({"runs", "forget", "1"}), HasSubstr("unreferenced objects"));
  EXPECT_THAT(objects_of(mirror()), Not(testing::AnyOf(HasSubstr("TOK/EN"), HasSubstr("exit status"))));
  hub.git({"gc", "--quiet", "--prune=now"});
  EXPECT_THAT(objects_of(hub), Not(HasSubstr("TOK/EN")));
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), HasSubstr("kept"));
  EXPECT_EQ(statuses_of(maker), (Words{"failed", "succeeded"}));
  expect_settled();
}

}  // namespace
}  // namespace test

#include "runner/os/os.hpp"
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

  fs::path grants_file(const char* extension = ".json") const {
    return maker.home() / ".local/state/runner/secrets" / (maker.git({"config", "runner.grants"}) + extension);
  }

  // Returns the text of their file.
  std::string grant_to_two_actions() const {
    set_script("true");
    set_script("true", "other");
    grant(secret_value, {"--branches", "main"});
    auto second = maker.command({RUNNER_PROGRAM, "secret", "set", "KEY", "--action", "other"});
    second.input = "{\"second\": \"value\"}";
    runner::os::run(second);
    return runner::os::read_file(grants_file());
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
  for (const char* extension : {".json", ".copy"}) {
    EXPECT_EQ(fs::status(grants_file(extension)).permissions(), fs::perms(0600));
  }
}

TEST_F(Secrets, DamagedFileComesBackFromItsCopy) {
  const std::string text = grant_to_two_actions();
  for (const std::string& damaged : {std::string(), std::string(text.size(), '\0'), text.substr(0, text.size() / 2),
                                     std::string(text).replace(text.find("main"), 4, "[ain")}) {
    runner::os::write_file(grants_file(), damaged);
    const Result listed = maker.try_runner({"secret", "list"});
    EXPECT_THAT(listed.errors, HasSubstr("mended with 2 grants"));
    EXPECT_THAT(listed.text(), Not(HasSubstr(secret_value)));
    EXPECT_EQ(runner::os::read_file(grants_file()), text);
  }
  maker.runner({"secret", "remove", "KEY", "--action", "copy"});
  runner::os::write_file(grants_file(), "");
  EXPECT_EQ(maker.runner({"secret", "list"}), "KEY for other.yml on the default branch\n");
  fs::remove(grants_file());
  EXPECT_THAT(maker.runner({"secret", "list"}), HasSubstr("No secrets"));
  EXPECT_FALSE(fs::exists(grants_file(".copy")));
}

TEST_F(Secrets, DamagedFileWithoutACopyKeepsEveryWholeGrant) {
  std::string text = grant_to_two_actions();
  fs::remove(grants_file(".copy"));
  runner::os::write_file(grants_file(), text.replace(text.find("branches"), 3, 3, '\0'));
  push("in/a", "one");
  const Result worked = maker.try_runner({"start", "--once"});
  EXPECT_THAT(worked.errors, HasSubstr(grants_file(".damaged").string()));
  EXPECT_THAT(worked.text() + maker.runner({"runs"}) + objects_of(hub), Not(HasSubstr(secret_value)));
  for (const RunRecord& run : runs_of(maker)) EXPECT_EQ(run.status, run.action == "other" ? "succeeded" : "queued");
  EXPECT_THAT(runner::os::read_file(grants_file(".damaged")),
              testing::AllOf(HasSubstr(secret_value), Not(HasSubstr("second"))));
  EXPECT_EQ(fs::status(grants_file(".damaged")).permissions(), fs::perms(0600));
  EXPECT_TRUE(grant().ok());
}

TEST_F(Secrets, ProxysLoginStaysOutOfLogsAndSaves) {
  maker.write(copy_file,
              "on: {push: {paths: in/*}}\nneeds: {write: out, network: false}\n"
              "steps: [run: 'env; printf me:pa@ss | base64; env > out']\n");
  const std::string pushed = push("in/a", "one");
  auto start = maker.command({RUNNER_PROGRAM, "start", "--once"});
  start.environment["ALL_PROXY"] = "me:pa%40ss@proxy.test:3128";
  EXPECT_THAT(runner::os::run(start).output, HasSubstr("out holds the secret in ALL_PROXY"));
  EXPECT_EQ(hub.tip(), pushed);
  EXPECT_THAT(maker.runner({"runs", "log", "1"}),
              testing::AllOf(HasSubstr("ALL_PROXY=***@proxy.test"), Not(HasSubstr("decoded"))));
  EXPECT_THAT(objects_of(hub), Not(testing::AnyOf(HasSubstr("pa%40ss"), HasSubstr("bWU6cGFA"))));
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

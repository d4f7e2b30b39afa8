#include <map>

#include <fmt/core.h>

#include "tests/support/gitea.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

fs::path example(const char* name) {
  return fs::path(SOURCE_FOLDER) / "examples" / name;
}

class CiExamples : public Studio {
 protected:
  // runner's source as a repository, and a warm cache for it: the build that the tests already have.
  CiExamples() {
    for (const char* name :
         {"action.yml", "CMakeLists.txt", "actions", "cmake", "examples", "lodchain", "runner", "schemas", "scripts"}) {
      fs::copy(fs::path(SOURCE_FOLDER) / name, source / name, fs::copy_options::recursive);
    }
    source.git({"init", "--quiet", "--initial-branch=main"});
    source.commit();
    const fs::path build = fs::path(RUNNER_PROGRAM).parent_path().parent_path();
    for (const char* name : {"bin", "lib"}) fs::copy(build / name, cached / name, fs::copy_options::recursive);
    cached.write("key", source.run({"scripts/ci-build", "--key"}).output);
  }

  // act calls a public address whatever its options, so it gets a network of nothing but loopback.
  Result act(const char* event, const Words& options) const {
    const Folder cache = world.user("cache");
    constexpr const char* stand_in =
        "inputs: {{key: {{}}, path: {{}}}}\nruns: {{using: composite, steps: [{{shell: sh, run: '{}'}}]}}\n";
    cache.write("restore/action.yml", fmt::format(stand_in, "cp -R " + cached.path().string() + " ${{ inputs.path }}"));
    cache.write("save/action.yml", fmt::format(stand_in, "test -x ${{ inputs.path }}/bin/runner"));
    Words words{"unshare",
                "--map-root-user",
                "--net",
                installed_program("act", "act"),
                event,
                "--platform=ubuntu-latest=-self-hosted",
                "--no-cache-server",
                "--container-daemon-socket=-",
                "--local-repository=studio/runner@main=" + source.path().string(),
                "--local-repository=actions/cache@v6=" + cache.path().string()};
    words.insert(words.end(), options.begin(), options.end());
    return maker.run(words);
  }

  // Runs the shell text that the Python expression `script` takes from the example `y`.
  static Result run_script(const Folder& job, const char* name, const std::string& script,
                           const std::map<std::string, std::string>& variables) {
    const Result text =
        job.run({"/usr/bin/python3", "-c",
                 "import sys, yaml; y = yaml.safe_load(open(sys.argv[1])); print(" + script + ")", example(name)});
    EXPECT_TRUE(text.ok()) << text;
    runner::os::Command command = job.command({"sh", "-euc", text.output});
    command.environment["GITHUB_ACTIONS"].reset();
    command.environment["TMPDIR"] = job.home().string();
    for (const auto& [variable, value] : variables) command.environment[variable] = value;
    return {runner::os::run(command)};
  }

  // Moves the maker to a private repository, and pushes one file there.
  std::string publish(const Gitea& gitea) const {
    std::string url = gitea.create("game");
    gitea.sign_in(maker);
    maker.git({"remote", "set-url", "origin", url});
    push("in/a", "a");
    // Gitea takes note of a push in the background, and until then refuses pull requests.
    wait_until(
        [&] { return gitea.api("GET", fmt::format("repos/{}/game", Gitea::user_name)).contains("\"empty\":false"); });
    return url;
  }

  Folder source = world.user("source");
  Folder cached = world.user("cached");
};

TEST_F(CiExamples, PassActionlint) {
  const fs::path actionlint = installed_program("actionlint", "actionlint");
  if (!fs::exists(actionlint)) GTEST_SKIP() << "actionlint is missing: `scripts/setup --all` installs it";
  const Result result =
      maker.run({actionlint, example("github/runner.yml"), example("github/matrix.yml"), example("gitea/runner.yml")});
  EXPECT_TRUE(result.ok()) << result;
}

TEST_F(CiExamples, GithubChecksARequestAndSavesAPushUnderAct) {
  if (!fs::exists(installed_program("act", "act"))) GTEST_SKIP() << "act is missing: `scripts/setup --all` installs it";
  if (!maker.run({"unshare", "--map-root-user", "--net", "true"}).ok()) GTEST_SKIP() << "no network namespaces";
  maker.runner({"init", "--ci", "github", "--source", "studio/runner"});
  maker.commit_and_push();
  maker.write("in/a", "a");
  maker.commit();

  const Folder events = world.user("events");
  events.write("request.json", R"({"number": 1, "pull_request": {"base": {"ref": "main"}, "head": {"ref": "topic"}}})");
  const Result checked = act("pull_request", {"--eventpath", events / "request.json"});
  EXPECT_FALSE(checked.ok());
  EXPECT_THAT(checked.text(), HasSubstr("would add out/a")) << checked;

  maker.push();
  const Result pushed = act("push", {});
  EXPECT_TRUE(pushed.ok()) << pushed;
  EXPECT_EQ(source_of("a"), "a");
}

TEST_F(CiExamples, GitlabsScriptPushesWithItsToken) {
  if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
  const Gitea gitea;
  const std::string url = publish(gitea);
  const std::string made = gitea.api("POST", fmt::format("users/{}/tokens", Gitea::user_name),
                                     R"({"name": "ci", "scopes": ["write:repository"]})");
  const std::string token = made.substr(made.find("\"sha1\":\"") + 8, 40);
  const Folder job = world.user("job");
  job.git({"clone", "--quiet", "--depth=1", "file://" + maker.path().string(), "."});
  fs::copy(cached.path(), job / ".runner-build", fs::copy_options::recursive);
  // GitLab Runner can supply the job token by a helper for the host, which comes late in the checkout's config.
  job.git({"config", "credential.interactive", "never"});
  job.git({"config", "--add", "credential." + gitea.address() + ".helper", ""});
  job.git({"config", "--add", "credential." + gitea.address() + ".helper", "!echo password=of-the-job; true"});

  const Result result =
      run_script(job, "gitlab/runner.yml", R"("\n".join(y["runner"]["before_script"] + y["runner"]["script"]))",
                 {{"GITLAB_CI", "true"},
                  {"CI_COMMIT_BRANCH", "main"},
                  {"CI_SERVER_PROTOCOL", "http"},
                  {"CI_PROJECT_URL", url.substr(0, url.rfind(".git"))},
                  {"RUNNER_SOURCE", "file://" + source.path().string()},
                  {"RUNNER_SOURCE_REF", "main"},
                  {"RUNNER_PUSH_TOKEN", token}});
  EXPECT_TRUE(result.ok()) << result;
  EXPECT_THAT(result.text() + job.read(".git/config"), testing::Not(HasSubstr(token)));
  maker.pull();
  EXPECT_TRUE(maker.has("out/a"));
}

TEST_F(CiExamples, GitlabsParallelJobIsTheIncludedOne) {
  const Result job = run_script(maker, "gitlab/parallel.yml", R"("echo", y["runner"]["parallel"], *y)", {});
  EXPECT_EQ(job.output, "4 include runner\n");
}

// The checkout is the one that actions/checkout makes, with its credentials in an included file.
TEST_F(CiExamples, ARequestOnGiteaIsCheckedWithItsLfsFiles) {
  if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
  const Gitea gitea;
  const std::string url = publish(gitea);
  maker.git({"lfs", "install", "--local"});
  maker.write(".gitattributes", "*.big filter=lfs -text\n");
  maker.write(copy_file, copy_action() + "split: 2\n");
  maker.write("in/b.big", "b");
  maker.write("in/c.big", "bad");
  maker.commit();
  maker.git({"push", "--quiet", "origin", "HEAD:refs/for/main/topic"});

  const Folder job = world.user("job");
  job.write("login", fmt::format("{}:{}", Gitea::user_name, Gitea::password));
  job.git({"init", "--quiet"});
  job.write(".git/token.config", fmt::format("[http \"{}/\"]\nextraheader = AUTHORIZATION: basic {}", gitea.address(),
                                             job.run({"base64", "login"}).output));
  job.git({"config", "includeIf.gitdir:" + (job / ".git").string() + ".path", "token.config"});
  job.git({"remote", "add", "origin", url});
  job.git({"fetch", "--quiet", "--depth=1", "origin", "refs/pull/1/head"});
  job.git({"checkout", "--quiet", "--detach", "FETCH_HEAD"});

  const std::string refs = job.git({"ls-remote"});
  const Result checked = job.run(
      {"env", "GITEA_ACTIONS=true", "GITHUB_REF=refs/pull/1/head", "GITHUB_BASE_REF=main", RUNNER_PROGRAM, "ci"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.output, HasSubstr("error: Copy, 1 file:\n| would add out/b.big\n"));
  EXPECT_THAT(checked.output, HasSubstr("failed on in/c.big"));
  EXPECT_EQ(job.git({"ls-remote"}), refs);
}

TEST_F(CiExamples, KubernetesScriptClonesAndSaves) {
  if (!Gitea::is_installed()) GTEST_SKIP() << Gitea::missing;
  const Gitea gitea;
  const Folder pod = world.user("pod");
  fs::copy(cached.path(), pod / "runner", fs::copy_options::recursive);
  const Result result =
      run_script(pod, "kubernetes/job.yml", R"(y["spec"]["template"]["spec"]["containers"][0]["args"][0])",
                 {{"RUNNER_SOURCE", "file://" + source.path().string()},
                  {"PROJECT", publish(gitea)},
                  {"BRANCH", "main"},
                  {"HUB_username", Gitea::user_name},
                  {"HUB_password", Gitea::password}});
  EXPECT_TRUE(result.ok()) << result;
  maker.pull();
  EXPECT_TRUE(maker.has("out/a"));
}

}  // namespace
}  // namespace test

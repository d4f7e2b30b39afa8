#include <cstdlib>

#include <unistd.h>

#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

void install(const Folder& folder, const std::string& path, const std::string& text) {
  folder.write(path, text);
  fs::permissions(folder / path, fs::perms(0755));
}

TEST_P(Sandbox, StepsSeeOnlyTheirFilesAndTheSystem) {
  home_.write(".ssh/key", "secret");
  // Landlock refuses to open what bubblewrap leaves out.
  const std::string others = is_landlock() ? R"sh(
    for path in "$(cat in/a.txt)" /etc/shadow /etc /root /var /proc /tmp ..; do if (: <"$path"); then exit 1; fi; done
    echo >closed; chmod 0 closed; if cat closed; then exit 1; fi; rm -f closed)sh"
                                           : R"sh(
    for path in "$(cat in/a.txt)"/* /etc/shadow /etc/ssh /root /var /proc/1/fd/1; do test ! -e "$path"; done
    for path in /usr/bin /etc / /proc/sys/kernel/core_pattern "$(command -v runner)"; do test ! -w "$path"; done
    grep -q 'CapEff:.0*$' /proc/self/status)sh";
  write_script(others + R"sh(
    find . -type f | sort | xargs echo given
    test -z "$(ls -A "$HOME")$(ls -A "$TMPDIR")$(cat)"
    touch "$HOME/x" "$TMPDIR/x"
    env)sh");
  project_.write("in/a.txt", project_.path().parent_path().string());
  auto tried = command();
  tried.environment.insert({{"API_TOKEN", "secret"}, {"LC_TIME", "C"}, {"https_proxy", "http://me:secret@proxy.test"}});
  tried.input = "typed";
  const Result result{runner::os::run(tried)};
  EXPECT_THAT(result, Ends(0, "given ./.interlinked/actions/try.yml ./in/a.txt\n"));
  EXPECT_THAT(result.output, HasSubstr("LC_TIME=C\n"));
  EXPECT_THAT(result.output, HasSubstr("https_proxy=http://***@proxy.test\n"));
  EXPECT_THAT(result.output, Not(HasSubstr("secret")));
}

TEST_P(Sandbox, ToolsWorkFromTheHomeFolderWithoutExposingIt) {
  // A version manager's package, whose interpreter is not named in `tools`.
  install(home_, ".nvm/versions/v1/bin/lang", "#!/bin/sh\nexec sh \"$@\"\n");
  install(home_, ".nvm/versions/v1/lib/node_modules/pack/cli",
          "#!/usr/bin/env lang\ncat \"$(dirname \"$(readlink -f \"$0\")\")/data\"\n");
  home_.write(".nvm/versions/v1/lib/node_modules/pack/data", "one\n");
  fs::create_symlink("../lib/node_modules/pack/cli", home_ / ".nvm/versions/v1/bin/pack");
  fs::create_symlink("versions/v1", home_ / ".nvm/current");
  // A lone script, and a link to an unpacked download.
  install(home_, ".local/bin/lone", "#!/bin/sh\necho two\n");
  install(home_, "Downloads/Paint-4.2/paint", "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/4.2/data\"\n");
  home_.write("Downloads/Paint-4.2/4.2/data", "three\n");
  fs::create_symlink(home_ / "Downloads/Paint-4.2/paint", home_ / ".local/bin/paint");
  install(home_, ".cargo/bin/crab", "#!/bin/sh\necho four\n");
  std::string secrets;
  for (const char* path : {".local/share/keyring", ".local/bin/deploy", ".cargo/credentials.toml", ".npmrc",
                           ".nvm/versions/v1/etc/npmrc", "Downloads/taxes"}) {
    home_.write(path, "secret\n");
    secrets += (home_ / path).string() + " ";
  }

  const std::string home = home_.path();
  write_script("echo $(pack) $(lone) $(paint) $(crab); (: >>$(command -v lone)) && exit 1; ! grep -rhs secret " + home +
                   " " + secrets,
               "network: false\n  tools: [pack, lone, paint, crab]");
  auto tried = command();
  tried.environment["PATH"] =
      home + "/.nvm/current/bin:" + home + "/.local/bin:" + home + "/.cargo/bin:" + std::getenv("PATH");
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, "one two three four\n"));
}

TEST_P(Sandbox, AToolInTheProjectDoesNotExposeIt) {
  install(project_, "bin/own", "#!/bin/sh\necho ran\n");
  project_.write("lib/plans.txt", "plans");
  const std::string root = project_.path();
  write_script("own; cd " + root + "; cat lib/plans.txt 2>/dev/null || echo *", "network: false\n  tools: [own]");
  auto tried = command();
  tried.environment["PATH"] = root + "/bin:" + std::getenv("PATH");
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, is_landlock() ? "ran\n*\n\n" : "ran\nbin\n\n"));
}

TEST_P(Sandbox, AProjectInASystemFolderIsHidden) {
  if (getuid() != 0) GTEST_SKIP() << "only root can mount it there";
  write_script("echo seen: $(ls -A /usr/src; cat /usr/src/private.txt)");
  const auto tried =
      command({}, {"unshare", "--mount", "sh", "-ec", "mount --bind . /usr/src; cd /usr/src; \"$@\"", "-"});
  EXPECT_THAT(Result{runner::os::run(tried)}, Ends(0, "\nseen:\n"));
}

TEST_P(Sandbox, AMissingToolIsNamed) {
  write_script("true", "tools: [no-such-tool]");
  EXPECT_THAT(try_action(), Ends(failed, "PATH: no-such-tool"));
}

TEST_P(Sandbox, NoSandboxMeansNoRun) {
  write_script("true");
  const Result result{runner::os::run(command({}, {"/usr/bin/python3", "-S", container, "no-landlock"}))};
  EXPECT_THAT(result, Ends(failed, "neither bubblewrap (bwrap: "));
  EXPECT_THAT(result.errors, HasSubstr("nor Landlock (the kernel does not offer it"));
  EXPECT_THAT(result.errors, HasSubstr("sysctl"));
}

}  // namespace
}  // namespace test

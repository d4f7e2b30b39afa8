// Whose scripts a machine runs.
#include <nlohmann/json.hpp>

#include "runner/os/os.hpp"
#include "runner/text.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* script_file = ".interlinked/actions/say.sh";
constexpr const char* note_file = ".interlinked/actions/note.txt";

// The maker has the machine. The action saves a word, which tells whose script ran.
class Trust : public Studio {
 protected:
  Trust() {
    maker.write(copy_file,
                "on: {push: {paths: in/*}}\nruns-on: team\nneeds: {write: word, network: false}\n"
                "steps: [run: sh .interlinked/actions/say.sh > word]\n");
    maker.write(script_file, "echo main\n");
    maker.commit_and_push();
    guest.pull();
  }

  static void save_script(const Folder& clone, const std::string& word) {
    clone.write(script_file, "echo " + word + '\n');
    clone.write("in/" + word, word);
    clone.commit();
  }

  void push_as_guest(const std::string& branch = "side", const std::string& word = "guest") const {
    guest.git({"checkout", "-qB", branch});
    save_script(guest, word);
    guest.push();
  }

  // The word on the branch once the machine has done all that it will.
  std::string word_on(const std::string& branch, const Folder& machine) const {
    work(machine);
    const Result word = hub.try_git({"cat-file", "blob", branch + ":word"});
    return word.ok() ? runner::first_line(word.output) : "none";
  }
  std::string word_on(const std::string& branch) const { return word_on(branch, maker); }

  // Of the maker's HEAD, pushed as a new branch with a change that sets the action off.
  std::string word_as(const std::string& branch) const {
    maker.write("in/" + branch, branch);
    maker.commit();
    maker.git({"push", "-q", "origin", "HEAD:refs/heads/" + branch});
    return word_on(branch);
  }

  fs::path approvals_file() const { return runner::os::entries_of(maker.home() / ".local/state/runner/trust").at(0); }

  // `runner trust` on a terminal, which gets `answer` once the question is there and `meanwhile` has run.
  Result ask(const std::string& answer, const std::string& meanwhile = ":") const {
    return maker.run({"sh", "-c",
                      "{ until grep -qs 'y/N' $1; do sleep 0.02; done; (" + meanwhile + ") >&2; echo " + answer +
                          "; } | script -qefc \"'$0' trust\" $1; status=$?; rm $1; exit $status",
                      RUNNER_PROGRAM, "../screen"});
  }

  Folder guest = world.clone("guest");
};

TEST_F(Trust, SideBranchWaitsUntilApprovedAndThenRunsAtOnce) {
  push_as_guest();
  const Machine machine(maker, {"--name", "desk"});
  wait_until([&] { return guest.runner({"runs"}).contains("says that"); });
  guest.write("in/more", "more");
  guest.commit();
  const Result waited = guest.try_runner({"push", "--wait"});
  EXPECT_EQ(waited.status, 1);
  EXPECT_THAT(waited.output, HasSubstr("the owner of desk can review them with `runner trust side`"));
  EXPECT_THAT(statuses_of(maker), testing::Each("queued"));

  EXPECT_THAT(maker.runner({"trust", "--yes"}), AllOf(HasSubstr("-echo main\n+echo guest\n"), HasSubstr("Approved")));
  wait_until([&] { return hub.try_git({"cat-file", "-e", "side:word"}).ok(); });
  EXPECT_EQ(hub.saved("word", "side"), "guest\n");
  EXPECT_EQ(hub.git({"log", "--all", "--format=%h", "-S", "approvals"}), "");
}

TEST_F(Trust, DefaultBranchsScriptsRunOnAnyBranchWhoeverPushedThem) {
  push_as_guest("main", "reviewed");
  guest.git({"checkout", "-qb", "side"});
  guest.write("in/a", "a");
  guest.commit_and_push();
  EXPECT_EQ(word_on("main"), "reviewed");
  EXPECT_EQ(word_on("side"), "reviewed");

  // A version that the default branch has left behind may have been replaced for a reason.
  guest.git({"checkout", "-q", "main"});
  guest.pull();
  push_as_guest("main", "newer");
  guest.git({"push", "-q", "origin", "side:refs/heads/stale"});
  EXPECT_EQ(word_on("stale"), "none");
}

TEST_F(Trust, AnyFileOfTheFolderAndItsModeCount) {
  guest.write("in/a", "a");
  guest.write(".interlinked/actions/deep/er/helper", "");
  guest.commit();
  guest.git({"push", "-q", "origin", "HEAD:refs/heads/added"});
  guest.remove(".interlinked/actions/deep");
  fs::permissions(guest / script_file, fs::perms(0755));
  guest.commit();
  guest.git({"push", "-q", "origin", "HEAD:refs/heads/mode"});
  work();
  guest.write("in/b", "b");
  guest.commit();
  guest.git({"push", "-q", "origin", "HEAD:refs/heads/later"});
  for (const char* branch : {"added", "mode", "later"}) EXPECT_EQ(word_on(branch), "none");
  EXPECT_THAT(maker.try_runner({"trust", "mode"}).output, HasSubstr("say.sh (executable)"));
}

TEST_F(Trust, OwnScriptsRunAlsoWhenAmendedRebasedMergedOrBuiltUpon) {
  maker.git({"checkout", "-qb", "mine"});
  save_script(maker, "draft");
  maker.write(script_file, "echo mine\n");
  maker.git({"commit", "-qa", "--amend", "--no-edit"});
  EXPECT_EQ(word_as("amended"), "mine");

  guest.write(note_file, "news");
  guest.commit_and_push();
  maker.git({"pull", "-q", "--rebase", "origin", "main"});
  EXPECT_EQ(word_as("rebased"), "mine");
  guest.write(note_file, "more news");
  guest.commit_and_push();
  maker.git({"pull", "-q", "--no-rebase", "--no-edit", "origin", "main"});
  maker.push();
  guest.git({"fetch", "-q"});
  guest.git({"checkout", "-qb", "theirs", "origin/mine"});
  guest.write("in/theirs", "theirs");
  guest.commit_and_push();
  EXPECT_EQ(word_on("theirs"), "mine");
}

TEST_F(Trust, OwnRevertRuns) {
  for (const char* word : {"second", "third"}) push_as_guest("main", word);
  maker.pull();
  maker.git({"checkout", "-qb", "mine"});
  maker.git({"revert", "--no-edit", "HEAD"});
  EXPECT_EQ(word_as("reverted"), "second");
}

TEST_F(Trust, PushingSomebodysScriptsDoesNotSaveThem) {
  guest.git({"checkout", "-qb", "laptop"});
  save_script(guest, "laptop");
  maker.git({"pull", "-q", guest.path(), "laptop"});
  EXPECT_EQ(word_as("carried"), "none");

  push_as_guest();
  maker.git({"fetch", "-q"});
  maker.git({"checkout", "-q", "side"});
  maker.git({"push", "-q", "origin", "side:renamed", ":side"});
  EXPECT_EQ(word_as("pruned"), "none");
}

TEST_F(Trust, CommitInTheMiddleOfARebaseSavesNoScript) {
  guest.write("clash", "guest");
  push_as_guest();
  maker.write("clash", "maker");
  const std::string own = maker.commit();
  maker.git({"fetch", "-q"});
  for (const std::string way : {"--all", "--amend"}) {
    maker.git({"checkout", "-qB", "work", "origin/side"});
    ASSERT_FALSE(maker.try_git({"rebase", own}).ok());
    maker.git({"add", "clash"});
    maker.git({"commit", "-qm", "resolved", way});
    EXPECT_EQ(word_as("unfinished" + way), "none");
    maker.git({"rebase", "--continue"});
    EXPECT_EQ(word_as("finished" + way), "none");
  }
  ASSERT_TRUE(maker.run({"sed", "-i", "/(start)/d", ".git/logs/HEAD"}).ok());
  EXPECT_EQ(word_as("expired"), "none");

  maker.git({"checkout", "-q", "--detach"});
  save_script(maker, "mine");
  EXPECT_EQ(word_as("afterwards"), "mine");
}

TEST_F(Trust, BranchThatIsMerelyBehindIsToldToMerge) {
  guest.write(script_file, "echo newer\n");
  guest.commit_and_push("Say more");
  const Folder artist = world.clone("artist");
  artist.git({"checkout", "-qb", "art", "HEAD~"});
  artist.write("in/a", "a");
  artist.commit();
  const auto advises = AllOf(HasSubstr("those on main have changed since. Merging main in needs no approval"),
                             HasSubstr("`git pull --no-rebase --no-edit origin main`"));
  EXPECT_THAT(artist.try_runner({"push", "--wait"}).output, AllOf(advises, Not(HasSubstr("switch this one on"))));
  EXPECT_THAT(artist.runner({"runs"}), advises);
  EXPECT_THAT(artist.try_runner({"trust"}).output, AllOf(advises, HasSubstr("guest <guest@example.com>: Say more")));
  artist.git({"pull", "--no-rebase", "--no-edit", "origin", "main"});
  artist.push();
  EXPECT_EQ(word_on("art", artist), "newer");
}

// As after a plain `git init --bare`. The team works on `trunk`.
class TrustWithoutHead : public Trust {
 protected:
  TrustWithoutHead() {
    guest.git({"checkout", "-qb", "trunk"});
    guest.write(copy_file,
                "on: {push: {paths: in/*}}\nruns-on: team\nneeds: {write: word, network: false, secrets: [KEY]}\n"
                "steps: [run: sh .interlinked/actions/say.sh > word]\n");
    push_as_guest("trunk", "trunk");
    hub.git({"symbolic-ref", "HEAD", "refs/heads/master"});
    hub.git({"branch", "-D", "main"});
    maker.git({"fetch", "-q", "--prune"});
    maker.git({"checkout", "-q", "--detach", "origin/trunk"});
    maker.git({"branch", "-D", "main"});
    maker.run({"sh", "-c", "echo hidden-value | \"$0\" secret set KEY --action copy", RUNNER_PROGRAM});
  }
};

TEST_F(TrustWithoutHead, OnlyBranchIsTheDefaultWhateverIsPushedLater) {
  EXPECT_EQ(word_on("trunk"), "trunk");
  for (const char* branch : {"aaa", "main", "master"}) {
    guest.git({"checkout", "-q", "trunk"});
    push_as_guest(branch, branch);
    EXPECT_NE(word_on(branch), branch);
  }
  maker.runner({"trust", "main", "--yes"});
  EXPECT_EQ(word_on("main"), "none");
  maker.git({"fetch", "-q"});
  maker.git({"checkout", "-q", "main"});
  EXPECT_THAT(maker.try_runner({"run", "copy", "in/main"}).errors, HasSubstr("the secret KEY"));

  guest.git({"push", "-q", "origin", ":trunk", "+aaa:refs/heads/left"});
  hub.git({"branch", "-D", "master", "main", "aaa"});
  EXPECT_EQ(word_on("left"), "none");
  hub.git({"symbolic-ref", "HEAD", "refs/heads/left"});
  EXPECT_EQ(word_on("left"), "aaa");
}

TEST_F(TrustWithoutHead, AmongSeveralItIsTheUsualOneThatTheCloneFollows) {
  push_as_guest("main", "guest");
  push_as_guest("side", "side");
  maker.git({"fetch", "-q"});
  maker.git({"checkout", "-q", "side"});
  EXPECT_EQ(word_on("side"), "none");
  EXPECT_THAT(maker.runner({"runs"}), HasSubstr("git symbolic-ref HEAD"));
  EXPECT_THAT(maker.try_runner({"trust", "side"}).output, HasSubstr("+echo side"));

  maker.git({"checkout", "-q", "trunk"});
  EXPECT_EQ(word_on("trunk"), "trunk");
  EXPECT_EQ(word_on("main"), "none");
}

TEST_F(Trust, HandlingSomebodysBranchDoesNotSaveItsScripts) {
  push_as_guest();
  maker.git({"fetch", "-q"});
  maker.write(note_file, "mine");
  const std::string own = maker.commit();
  const std::vector<std::pair<std::string, std::vector<Words>>> ways{
      {"on-top", {{"reset", "--hard", "origin/side"}}},
      {"merged", {{"merge", "--no-edit", "origin/side"}}},
      {"picked", {{"cherry-pick", "origin/side"}}},
      {"rebased", {{"reset", "--hard", "origin/side"}, {"rebase", own}}},
      {"amended", {{"reset", "--hard", "origin/side"}, {"commit", "--amend", "--reset-author", "-m", "mine"}}},
      {"beside", {{"reset", "--hard", "origin/side"}, {"checkout", own, "--", note_file}}}};
  for (const auto& [branch, commands] : ways) {
    maker.git({"checkout", "-qb", branch, own});
    for (const Words& command : commands) maker.git(command);
    EXPECT_EQ(word_as(branch), "none") << branch;
  }
  save_script(maker, "mine");
  EXPECT_EQ(word_as("rewritten"), "mine");
}

TEST_F(Trust, NorDoesPushingToABranchThatCameWithTheClone) {
  push_as_guest();
  const Folder late = world.clone("late");
  late.git({"checkout", "-q", "side"});
  late.write("in/late", "late");
  late.commit_and_push();
  late.git({"push", "-q", "origin", "HEAD:refs/heads/copy"});
  EXPECT_EQ(word_on("side", late), "none");
  EXPECT_EQ(word_on("copy", late), "none");
}

TEST_F(Trust, QueuedRetriedAndTakenOverRunsWaitToo) {
  guest.git({"checkout", "-qb", "side"});
  guest.write(script_file, "touch held; until [ -e go ]; do sleep 0.02; done");
  guest.write("in/a", "a");
  guest.commit_and_push();
  {
    Machine doomed(guest, {"--lease", "1"});
    doomed.wait_until_held();
    doomed.signal(SIGKILL);
  }
  {
    const Machine machine(maker);
    wait_until([&] { return statuses_of(maker) == Words{"superseded", "queued"}; });
  }
  maker.runner({"runs", "retry", "1"});
  maker.git({"fetch", "-q"});
  maker.git({"checkout", "-q", "side"});
  maker.runner({"runs", "add", "copy"});
  work();
  EXPECT_EQ(statuses_of(maker), (Words{"superseded", "queued", "queued"}));
}

TEST_F(Trust, MadeUpPendingSaveDoesNotReachTheDefaultBranch) {
  settle("in/a", "a");
  guest.pull();
  save_script(guest, "guest");
  guest.git({"fetch", "-q", "origin", "refs/runner/ledger:refs/ledger"});
  const std::string after = guest.git({"commit-tree", "refs/ledger^{tree}", "-p", "refs/ledger", "-m", "after"});
  const std::string pending = guest.git(
      {"commit-tree", "refs/ledger^{tree}", "-p", "refs/ledger", "-p", after, "-p", "HEAD", "-m", "Saving to main"});
  guest.git({"push", "-q", "origin", pending + ":refs/runner/ledger"});
  maker.runner({"runs", "add", "copy"});
  EXPECT_EQ(word_on("main"), "main");
  EXPECT_EQ(hub.saved(script_file), "echo main\n");
}

TEST_F(Trust, TreeThatNamesTheFolderTwiceIsRefused) {
  save_script(guest, "guest");
  const std::string forged = guest
                                 .run({"sh", "-ec", R"sh(
    inner=$({ git ls-tree HEAD:.interlinked; git ls-tree HEAD~:.interlinked; } | git mktree)
    root=$(git ls-tree HEAD | sed "s/$(git rev-parse HEAD:.interlinked)/$inner/" | git mktree)
    git commit-tree -p HEAD~ -m twice $root)sh"})
                                 .output;
  guest.git({"push", "-q", "origin", runner::first_line(forged) + ":refs/heads/side"});
  EXPECT_EQ(word_on("side"), "none");
  EXPECT_THAT(maker.try_runner({"trust", "side", "--yes"}).errors, HasSubstr("two files of one name"));
}

TEST_F(Trust, CiJobAndTrustAllNeedNoApproval) {
  push_as_guest("job", "job");
  maker.runner({"ci", "--branch", "job"});
  EXPECT_EQ(hub.saved("word", "job"), "job\n");
  push_as_guest("side", "all");
  maker.runner({"start", "--once", "--trust", "all"});
  EXPECT_EQ(hub.saved("word", "side"), "all\n");

  auto install = maker.command({RUNNER_PROGRAM, "service", "install", "--trust", "all"});
  maker.write("../bin/systemctl", "#!/bin/sh\n");
  fs::permissions(maker / "../bin/systemctl", fs::perms(0755));
  install.environment["PATH"] = (maker / "../bin").string() + ':' + std::getenv("PATH");
  ASSERT_TRUE(runner::os::run(install).ok());
  EXPECT_THAT(runner::os::read_file(maker.home() / ".config/systemd/user/runner.service"), HasSubstr("--trust=all"));
}

TEST_F(Trust, BuiltInStepNeedsNoApprovalAndGetsNoEnv) {
  guest.git({"checkout", "-qb", "side"});
  // The loader names a library that it is told to load and cannot.
  guest.write(copy_file,
              "on: {push: {paths: in/*.obj}}\nruns-on: team\nneeds: {read: in/*, write: in/*.lod*.obj, tools: git}\n"
              "env: {LD_PRELOAD: .interlinked/actions/say.sh}\n"
              "steps: [{uses: lod-chain, env: {LD_AUDIT: .interlinked/actions/say.sh}}]\n");
  guest.write("in/ring.obj", obj_text(torus(10)));
  guest.commit_and_push();
  work();
  EXPECT_THAT(hub.saved_files("side"), testing::Contains("in/ring.lod0.obj"));
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), Not(HasSubstr("say.sh")));
}

TEST_F(Trust, ReviewIsInertAndNamesWhatItCannotShow) {
  guest.write(".interlinked/actions/a\033[2J\nb", "one\033[8m two\rthree \u202efour\u200b \xc2\x9b\xff é \"q\" \\n\n");
  guest.write(".interlinked/actions/zero.sh", std::string("\0\necho hidden\n", 14));
  guest.write(".interlinked/actions/tool.bin", std::string(1000, '\0'));
  guest.git({"config", "user.name", "Eve\033[1A"});
  guest.commit("Tidy\033[2K up");
  push_as_guest();
  const Result shown = maker.try_runner({"trust"});
  EXPECT_EQ(shown.status, 1);
  EXPECT_THAT(shown.output, AllOf(HasSubstr(R"(+one\x1b[8m two\rthree \u202efour\u200b \x9b\xff é "q" \n)"),
                                  HasSubstr(R"(a\x1b[2J\nb")"), HasSubstr("+echo hidden\n"),
                                  HasSubstr(R"(Eve\x1b[1A <guest@example.com>: Tidy\x1b[2K up)"),
                                  HasSubstr("tool.bin: NOT SHOWN, as it is binary"), Not(HasSubstr("\033"))));
  EXPECT_EQ(word_on("side"), "none");
}

TEST_F(Trust, TerminalApprovesOnlyOnYesAndOnlyWhatItShowed) {
  push_as_guest();
  EXPECT_EQ(ask("").status, 1);
  EXPECT_THAT(maker.runner({"trust", "--list"}), HasSubstr("No approvals"));

  save_script(guest, "swapped");
  const Result approved = ask("y", "git -C ../guest push -q");
  EXPECT_TRUE(approved.ok()) << approved;
  EXPECT_THAT(approved.output, Not(HasSubstr("swapped")));
  EXPECT_EQ(word_on("side"), "none");
  guest.git({"push", "-qf", "origin", "HEAD~:side"});
  EXPECT_EQ(word_on("side"), "guest");
}

TEST_F(Trust, ApprovalsCanBePinnedListedAndWithdrawn) {
  push_as_guest();
  const std::string shown = maker.try_runner({"trust"}).output;
  const std::string version = shown.substr(shown.find("--expect ") + 9, 32);
  push_as_guest("other", "other");
  EXPECT_EQ(maker.try_runner({"trust", "--yes"}).status, 2);
  EXPECT_EQ(maker.try_runner({"trust", "other", "--yes", "--expect", version}).status, 1);
  EXPECT_THAT(maker.try_runner({"trust", "missing"}).errors, HasSubstr("no branch missing"));
  maker.runner({"trust", "side", "--yes", "--expect", version});
  maker.runner({"trust", "other", "--yes"});
  EXPECT_THAT(maker.runner({"trust", "--list"}), HasSubstr(version + "  side"));

  maker.runner({"trust", "--withdraw", "other"});
  EXPECT_EQ(word_on("other"), "none");
  EXPECT_EQ(word_on("side"), "guest");
  maker.runner({"trust", "--withdraw", version});
  EXPECT_EQ(maker.try_runner({"trust", "--withdraw", version}).status, 1);
}

TEST_F(Trust, ApprovalsOfFormat1StillHold) {
  push_as_guest("other", "other");
  maker.runner({"trust", "--yes"});
  runner::os::write_file(approvals_file(), runner::os::read_file(SOURCE_FOLDER "/tests/fixtures/approvals/1.json"));
  push_as_guest();
  EXPECT_EQ(word_on("side"), "guest");
}

TEST_F(Trust, DamagedOrNewerApprovalsApproveNothing) {
  push_as_guest();
  maker.runner({"trust", "--yes"});
  auto stored = nlohmann::json::parse(runner::os::read_file(approvals_file()));
  EXPECT_EQ(stored.at("version"), 1);
  stored["version"] = 2;
  runner::os::write_file(approvals_file(), stored.dump());
  EXPECT_EQ(word_on("side"), "none");
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("a newer runner wrote"));

  runner::os::write_file(approvals_file(), "{\"appro");
  EXPECT_EQ(word_on("side"), "none");
  maker.runner({"trust", "--yes"});
  EXPECT_EQ(word_on("side"), "guest");
}

}  // namespace
}  // namespace test

// What a run takes from a commit and what it saves, when it works and when it fails.
#include <fmt/core.h>

#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Saves : public Studio {
 protected:
  void set_script(std::string_view script, std::string_view message = "Done") const {
    maker.write(copy_file, fmt::format(R"(on: {{push: {{paths: [in/**]}}}}
runs-on: maker
needs: {{read: [in/**, out/**], write: [out/**], network: false}}
steps:
  - run: |
      mkdir -p out; {}
save: {{message: "{}"}}
)",
                                       script, message));
  }
};

TEST_F(Saves, FilesThatFailedTogetherRunAgainTogether) {
  maker.write("in/a", "good");
  const std::string pushed = push("in/b", "bad");
  work(maker, 1);
  EXPECT_EQ(hub.tip(), pushed);
  expect_settled();

  settle("in/c", "other");
  EXPECT_EQ(source_of("a"), "none");
  settle("in/b", "mended");
  EXPECT_EQ(source_of("a"), "good");
  EXPECT_EQ(source_of("b"), "mended");
}

TEST_F(Saves, MendedActionTakesTheFilesThatFailed) {
  set_script("false");
  push("in/a", "one");
  work(maker, 1);
  settle(copy_file, copy_action());
  EXPECT_EQ(source_of("a"), "one");
}

TEST_F(Saves, BrokenActionFailsAloneAndMissesNothing) {
  settle("in/a", "one");
  maker.write(".interlinked/actions/typo.yml", "on:\n  push:\n    pahts: [x]\n");
  push("in/b", "two");
  work(maker, 1);
  EXPECT_EQ(source_of("b"), "two");
  EXPECT_THAT(maker.runner({"runs", "log", "2"}), HasSubstr("typo.yml:3:5"));
  expect_settled();

  maker.pull();
  maker.write(copy_file, "on: [");
  push("in/c", "three");
  work(maker, 1);
  settle(copy_file, copy_action());
  EXPECT_EQ(source_of("c"), "three");
  EXPECT_EQ(runs_of(maker).back().count, 1);
}

TEST_F(Saves, NoChangeNoSave) {
  set_script("true");
  const std::string pushed = push("in/a", "one");
  work();
  EXPECT_EQ(hub.tip(), pushed);
  EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
  expect_settled();
}

TEST_F(Saves, NamesAreOnlyNames) {
  const Words names{"héros 勇者", "$(touch x)", "a;b", "-rf", ":(glob)*", "it's \"so\"", "two\nlines", "latin\xE9"};
  for (const std::string& name : names) maker.write("in/" + name, "one");
  maker.git({"switch", "-qc", "größe/100%"});
  maker.commit_and_push();
  work();
  for (const std::string& name : names) EXPECT_EQ(source_of(name, "größe/100%"), "one") << name;
  EXPECT_EQ(hub.saved_files("größe/100%").size(), 2 * names.size() + 1);
  expect_settled();
}

TEST_F(Saves, FiveThousandFiles) {
  set_script("ls in | wc -l > out/count", "{count} files");
  for (int i = 0; i < 5000; ++i) maker.write(fmt::format("assets/{}", i), "same");
  settle("in/last", "one");
  EXPECT_EQ(runs_of(maker).back().message, "1 files");

  maker.remove("in");
  std::filesystem::rename(maker / "assets", maker / "in");
  maker.commit_and_push();
  work();
  EXPECT_EQ(hub.saved("out/count"), "5000\n");
  EXPECT_EQ(runs_of(maker).back().message, "5000 files");
}

TEST_F(Saves, OutputValuesAreOnlyText) {
  set_script(R"(echo 1 > out/a; printf 'count=9\nnote={score}\rSigned-off-by: nobody\nscore=1\n' > "$IFILE_OUTPUT")",
             "{count} {note} {unset}");
  settle("in/a", "one");
  EXPECT_THAT(hub.git({"log", "-1", "--format=%B"}), testing::MatchesRegex("1 \\{score\\}[^\r\n]* \\{unset\\}\n"));
  EXPECT_EQ(hub.git({"log", "-1", "--format=%(trailers)"}), "");
}

TEST_F(Saves, SameTextWithOtherLineEndsIsNoChange) {
  set_script(R"(printf 'a\r\nb\r\n' | tee in/a > out/text)");
  maker.write("out/text", "a\nb\n");
  const std::string pushed = push("in/a", "a\nb\n");
  work();
  EXPECT_EQ(hub.tip(), pushed);
}

TEST_F(Saves, AttributesDecideLineEnds) {
  set_script(R"(printf 'a\r\n' | tee out/auto out/raw.bin > out/forced.txt; printf '\0\r\n' > out/binary)");
  maker.write(".gitattributes", "* text=auto\n*.bin binary\n");
  maker.write("out/.gitattributes", "*.txt text\n");
  settle("in/a", "one");
  EXPECT_EQ(hub.saved("out/auto"), "a\n");
  EXPECT_EQ(hub.saved("out/forced.txt"), "a\n");
  EXPECT_EQ(hub.saved("out/raw.bin"), "a\r\n");
  EXPECT_EQ(hub.saved("out/binary"), std::string("\0\r\n", 3));
}

TEST_F(Saves, LinkIsNamedAndNeverFollowed) {
  maker.write("in/a", "one");
  std::filesystem::create_symlink(maker.home() / ".gitconfig", maker / "in/link");
  maker.commit_and_push();
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("in/link is a link"));
  EXPECT_EQ(source_of("link"), "none");
}

TEST_F(Saves, StepsSeeOnlyWhatTheyReadAndSaveOnlyWhatTheyWrite) {
  set_script("find . -type f | sort > out/seen; echo x > scratch; rm out/old; cp in/a out/tool; chmod +x out/tool");
  maker.write("secret", "words");
  maker.write("out/old", "stale");
  settle("in/a", "one");
  EXPECT_THAT(hub.saved("out/seen"), testing::Not(HasSubstr("secret")));
  EXPECT_THAT(hub.saved_files(), ElementsAre(copy_file, "in/a", "out/seen", "out/tool", "secret"));
  EXPECT_THAT(hub.git({"ls-tree", "main", "out/tool"}), testing::StartsWith("100755"));
  EXPECT_THAT(maker.runner({"runs", "log", "1"}), HasSubstr("scratch"));
}

TEST_F(Saves, ChangeOutsideWriteFailsTheRun) {
  set_script("echo 1 > out/a; echo more >> in/a");
  const std::string pushed = push("in/a", "one");
  work(maker, 1);
  EXPECT_EQ(hub.tip(), pushed);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("in/a"));
}

TEST_F(Saves, LedgerHoldsNoCredentialsOrHomePath) {
  set_script("cat in/a; false");
  push("in/a", "https://me:hunter2@example.com/x " + maker.home().string() + "/notes");
  work(maker, 1);
  const std::string ledger = hub.git({"grep", "-e", "", "refs/runner/ledger"});
  EXPECT_THAT(ledger, HasSubstr("example.com/x"));
  EXPECT_THAT(ledger, testing::Not(testing::AnyOf(HasSubstr("hunter2"), HasSubstr(maker.home().string()))));
}

}  // namespace
}  // namespace test

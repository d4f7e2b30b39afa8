#include <gmock/gmock.h>

#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/workspace/workspace.hpp"
#include "tests/support/scratch.hpp"

namespace runner::workspace {
namespace {

using actions::Kind;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class WorkspaceTest : public testing::Test {
 protected:
  WorkspaceTest() {
    workspace_.add("art/a.obj", "mesh", false);
    workspace_.add("art/a.lod0.obj", "level", false);
  }

  Survey after(const std::string& script, const InProject& in_project = [](const ProjectPath&) { return false; }) {
    EXPECT_TRUE(os::run({.arguments = {"sh", "-ec", script}, .folder = workspace_.folder()}).ok());
    return workspace_.survey(action_, in_project, {}, secrets::Mask(actions::Variables()));
  }

  Survey judged(Survey survey) const {
    survey.refuse_unwritable(action_);
    return survey;
  }

  test::Scratch scratch_;
  Workspace workspace_{scratch_ / "workspace"};
  actions::Action action_{.write = actions::GlobList({"**/*.lod*.obj"}), .steps = {{.run = "a script"}}};
};

TEST_F(WorkspaceTest, RefusesPathsThatLeadElsewhere) {
  for (const char* path : {"", "/etc/a", "../a", "a/../../b", ".git/config", "a/.GIT/b", "a//b"}) {
    EXPECT_THROW(workspace_.add(path, "", false), Error) << path;
  }
}

TEST_F(WorkspaceTest, RewritingTheSameBytesIsNoChange) {
  EXPECT_THAT(after("rm art/a.obj; printf mesh >art/a.obj; touch art/*").differences, IsEmpty());
}

TEST_F(WorkspaceTest, SeesAChangeThatKeepsSizeAndTime) {
  EXPECT_THAT(
      after("cp -p art/a.obj t; printf MESH >art/a.obj; touch -r t art/a.obj; chmod +x art/a.l*").differences,
      ElementsAre(FieldsAre("art/a.lod0.obj", Kind::changed, true), FieldsAre("art/a.obj", Kind::changed, false)));
}

TEST_F(WorkspaceTest, ScratchIsNamedByItsTopAndMayHoldLinks) {
  const auto survey = after("mkdir -p venv/bin new; ln -s /bin/sh venv/bin; touch venv/x new/b.lod0.obj new/b.tmp");
  EXPECT_THAT(survey.scratch, ElementsAre("new/b.tmp", "venv"));
  EXPECT_THAT(survey.differences, ElementsAre(FieldsAre("new/b.lod0.obj", Kind::added, false)));
  EXPECT_THAT(survey.faults, IsEmpty());
}

TEST_F(WorkspaceTest, AFolderSwappedForALinkIsOneFault) {
  const auto survey = after("mv art ../art; ln -s ../art art");
  EXPECT_THAT(judged(survey).faults, ElementsAre(HasSubstr("art is a link")));
  EXPECT_THROW(workspace_.read("art/a.obj"), Error);
}

TEST_F(WorkspaceTest, OnlyWhatMatchesWriteIsAnOutput) {
  const auto in_project = [](std::string_view path) { return path == "docs" || path == "docs/unread"; };
  const auto verdict = judged(after("rm art/*; mkdir docs; touch docs/unread docs/new", in_project));
  EXPECT_THAT(verdict.differences, testing::Contains(FieldsAre("art/a.lod0.obj", Kind::deleted, false)));
  EXPECT_THAT(verdict.faults, ElementsAre(HasSubstr("deleted art/a.obj"), HasSubstr("changed docs/unread")));
}

TEST_F(WorkspaceTest, ProtectedPathsAreNeverOutputs) {
  action_.write = actions::GlobList({"**"});
  const auto survey =
      after("mkdir -p .git .github/workflows; touch .git/config .github/workflows/a.yml .gitattributes");
  EXPECT_THAT(judged(survey).differences, IsEmpty());
  EXPECT_THAT(survey.notes, testing::Contains(HasSubstr("No run may write")));
}

TEST_F(WorkspaceTest, AHugeOutputIsRefusedUnread) {
  EXPECT_THAT(after("truncate -s 100G art/a.lod0.obj").faults, ElementsAre(HasSubstr("larger than 2 GB")));
  EXPECT_THAT(after("for i in $(seq 9); do truncate -s 2G art/$i.lod0.obj; done").faults,
              ElementsAre(HasSubstr("outputs are over 16 GB")));
}

}  // namespace
}  // namespace runner::workspace

#include <gmock/gmock.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/files.hpp"
#include "runner/os/process.hpp"
#include "runner/worker/protocol.hpp"
#include "tests/support/scratch.hpp"

namespace runner::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// Runs a built-in step, played by `script`, and then a `run:` step that sets a value.
Result run_built_in(const std::string& script) {
  const test::Scratch scratch;
  os::write_file(scratch / "program", "#!/bin/sh -e\n" + script);
  std::filesystem::permissions(scratch / "program", std::filesystem::perms::owner_all);
  const Plan plan{.steps = {{.uses = "lod-chain", .with = {"--cap=9"}}, {.run = "echo later=1 >>$IFILE_OUTPUT"}},
                  .files = {{"a\n\xff.obj", actions::Kind::added}, {"b.obj", actions::Kind::deleted}},
                  .environment = {{"PATH", "/usr/bin:/bin"}},
                  .time_limit = std::chrono::minutes(1),
                  .program = scratch / "program",
                  .folder = scratch.path()};
  const auto control = os::make_pipe();
  os::write_all(control.writer.get(), "G");
  const auto finished = os::run({
      .arguments = {"bwrap", "--unshare-all", "--as-pid-1", "--dev-bind", "/", "/", RUNNER_PROGRAM, "worker"},
      .input = encode(plan),
      .descriptors = {control.reader.get()},
  });
  return decode_result(finished.output.substr(ready_signal.size()));
}

TEST(BuiltInStep, GetsItsSettingsAndEveryFile) {
  const auto result = run_built_in(R"({ echo "$@"; tr '\0' '|'; } >$IFILE_OUTPUT)");
  EXPECT_EQ(result.values, "lod --step --cap=9\nadded|a\n\xff.obj|deleted|b.obj|later=1\n");
}

TEST(BuiltInStep, AFailedMeshLetsLaterStepsRun) {
  const auto result = run_built_in(
      R"(printf '%s\0' skipped c '' failed b.obj 'no faces' side a.obj a.mtl >$RUNNER_STEP_REPORT; exit 1)");
  EXPECT_EQ(result.failure, "");
  EXPECT_THAT(result.failed_files, ElementsAre(Pair("b.obj", "no faces")));
  EXPECT_THAT(result.side_files, ElementsAre(Pair("a.obj", ElementsAre("a.mtl"))));
  EXPECT_EQ(result.values, "later=1\n");
}

TEST(BuiltInStep, AnyOtherFailureEndsTheRun) {
  EXPECT_THAT(run_built_in("exit 1").failure, HasSubstr("exit status 1"));
  EXPECT_THAT(run_built_in(R"(printf '%s\0' failed b.obj cause >$RUNNER_STEP_REPORT; kill -KILL $$)").failure,
              HasSubstr("signal"));
}

TEST(BuiltInStep, CannotOpenASocket) {
  EXPECT_THAT(run_built_in("python3 -S -c 'import socket; socket.socket()' 2>$IFILE_OUTPUT || true").values,
              HasSubstr("Permission denied"));
}

TEST(Worker, RefusesToRunOutsideASandbox) {
  EXPECT_THAT(os::run({.arguments = {RUNNER_PROGRAM, "worker"}}).errors, HasSubstr("inside the sandbox"));
}

}  // namespace
}  // namespace runner::worker

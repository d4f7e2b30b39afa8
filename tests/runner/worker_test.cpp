#include <gmock/gmock.h>
#include <sys/socket.h>

#include "runner/os/os.hpp"
#include "runner/sandbox/init.hpp"
#include "runner/worker/protocol.hpp"

namespace runner::worker {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

TEST(Worker, MessagesHoldAnyBytes) {
  const steps::Task task{{"a\n\xff.obj", actions::Kind::deleted}, {{{"cap", {9}}}}, actions::GlobList({"**"}), 3};
  EXPECT_THAT(std::get<steps::Task>(decode(encode(task))), FieldsAre(task.file, task.with, task.write, 3));
  EXPECT_ANY_THROW(decode(encode(task).substr(0, 20)));
}

TEST(Worker, BuiltInStepCannotOpenASocket) {
  const auto try_socket = [] {
    sandbox::forbid_network();
    std::_Exit(socket(AF_INET, SOCK_STREAM, 0) < 0 ? errno : 0);
  };
  EXPECT_EXIT(try_socket(), testing::ExitedWithCode(EACCES), "");
}

TEST(Worker, RefusesToRunOutsideASandbox) {
  EXPECT_THAT(os::run({.arguments = {RUNNER_PROGRAM, "worker"}}).errors, HasSubstr("inside the sandbox"));
}

}  // namespace
}  // namespace runner::worker

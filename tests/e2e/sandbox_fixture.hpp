#pragma once

#include <string>

#include <gmock/gmock.h>

#include "tests/support/world.hpp"

namespace test {

// A project with in/a.txt and private.txt, whose action `try` is tried by the tests' own user or by nobody.
// With `landlock` in the parameter, namespaces are forbidden. With `landlock_2`, the kernel seems to be Linux 5.19.
class Sandbox : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;

  static bool is_nobody() { return std::string_view(GetParam()).contains("nobody"); }
  static bool is_landlock() { return std::string_view(GetParam()).contains("landlock"); }
  static Words as_the_user(Words command);
  void preload_old_kernel(runner::os::Command& command, int landlock_version) const;

  // The action watches and reads in/, and writes out/. `needs` holds further lines for that block.
  void write_action(const std::string& steps, const std::string& needs = "network: false") const;
  void write_script(const std::string& script, const std::string& needs = "network: false") const;

  // `runner run try`, started through `wrapper`, which keeps the tests' own rights.
  runner::os::Command command(const Words& more = {}, Words wrapper = {}) const;
  Result try_action(const Words& more = {}) const;
  Result try_script(const std::string& script) const;
  // The copy of an output, in the folder that `result` names.
  std::string copy_of(const Result& result, const std::string& path) const;

  // The folder with bin/runner, which the user can read.
  std::filesystem::path installation() const;

  World world_;
  Folder project_ = world_.clone("maker");
  Folder home_{project_.home(), project_.home()};
};

inline constexpr int failed = 1;
inline constexpr const char* container = SOURCE_FOLDER "/tests/e2e/sandbox_container.py";

MATCHER_P2(Ends, status, text, "") {
  return arg.status == status && arg.text().contains(text);
}

}  // namespace test

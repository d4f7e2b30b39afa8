#include <unistd.h>

#include "runner/os/os.hpp"
#include "tests/e2e/sandbox_fixture.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* machine = SOURCE_FOLDER "/tests/e2e/sandbox_machine.py";
constexpr const char* probe = "python3 -S in/machine.py probe";

class SandboxNetwork : public Sandbox {
 protected:
  void SetUp() override {
    if (getuid() != 0 || access("/dev/net/tun", W_OK) != 0) GTEST_SKIP() << "needs root and /dev/net/tun";
    Sandbox::SetUp();
    project_.write("in/machine.py", runner::os::read_file(machine));
    write_script(probe, "network: true");
  }

  Result try_on_machine(const std::string& tun, const Words& more = {}) const {
    return {runner::os::run(command(more, {"unshare", "--mount", "--net", "/usr/bin/python3", "-S", machine, tun}))};
  }
};

INSTANTIATE_TEST_SUITE_P(As, SandboxNetwork, testing::Values("self", "nobody", "landlock"),
                         [](const auto& user) { return user.param; });

TEST_P(SandboxNetwork, ReachesOtherHostsByNameButNotThisMachine) {
  if (is_landlock()) GTEST_SKIP() << "it cannot keep them apart";
  EXPECT_THAT(try_on_machine("tun"), Ends(0, "reached: outside name\n"));
}

TEST_P(SandboxNetwork, ClosesLinkLocalAddressesButStillAsksAResolverThere) {
  if (is_landlock()) GTEST_SKIP() << "it gives no network of its own";
  write_script("python3 -S in/machine.py probe-cloud", "network: true");
  EXPECT_THAT(try_on_machine("cloud"), Ends(0, "reached: name\nroutes are fixed\n"));
  EXPECT_THAT(try_on_machine("cloud", {"--share-network"}),
              Ends(0, "reached: name link-local mapped by-device ipv6\n"));
}

TEST_P(SandboxNetwork, CanBeSwitchedOff) {
  write_script(probe, "network: false");
  const auto result = try_on_machine("tun", {"--share-network"});
  EXPECT_THAT(result, Ends(0, "reached:\n"));
  EXPECT_THAT(result.output, Not(HasSubstr("no network")));
}

TEST_P(SandboxNetwork, IsOffWithAReasonWhereItCannotBeKeptApart) {
  const auto result = try_on_machine("no-tun");
  EXPECT_THAT(result, Ends(0, "reached:\n"));
  EXPECT_THAT(result.output, HasSubstr(is_landlock() ? "Pass --share-network" : "cannot use /dev/net/tun"));
}

TEST_P(SandboxNetwork, IsSharedOnRequest) {
  EXPECT_THAT(
      try_on_machine("no-tun", {"--share-network"}),
      Ends(0, is_landlock() ? "reached: outside loopback name\n" : "reached: outside loopback abstract name\n"));
}

}  // namespace
}  // namespace test

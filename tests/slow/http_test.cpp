#include <fmt/core.h>

#include "tests/support/server.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OverHttp : public Studio {
 protected:
  OverHttp() {
    host.write("trouble", "");
    maker.git({"remote", "set-url", "origin", fmt::format("http://127.0.0.1:{}/hub.git", port)});
    push("in/a", "one");
    host.write("requests", "");
  }

  void expect_to_outlast(const std::string& status) const {
    host.write("trouble", status + " refs/heads/main");
    const Machine machine(maker);
    // More often than one push is tried.
    const int times = status == "429" ? 1 : 6;
    wait_until([&] { return count_of(status + " /") >= times; });
    host.write("trouble", "");
    wait_until([&] { return source_of("a") == "one"; });
    EXPECT_THAT(statuses_of(maker), ElementsAre("succeeded"));
  }

  int count_of(const std::string& words) const {
    const std::string requests = host.read("requests");
    int count = 0;
    for (auto at = requests.find(words); at != std::string::npos; at = requests.find(words, at + 1)) ++count;
    return count;
  }

  Folder host = hub.folder("..");
  int port = free_port();
  Server server{host.command({"/usr/bin/python3", SOURCE_FOLDER "/tests/slow/http_hub.py", std::to_string(port)}),
                port};
};

TEST_F(OverHttp, SaveOutlastsAnOverloadedHost) {
  expect_to_outlast("503");
}

TEST_F(OverHttp, SaveOutlastsARateLimit) {
  expect_to_outlast("429");
}

TEST_F(OverHttp, SaveThatAProxyFindsTooLargeFailsTheRun) {
  host.write("trouble", "413 refs/heads/main");
  work(maker, 1);
  EXPECT_THAT(runs_of(maker).back().reason, HasSubstr("413"));
}

TEST_F(OverHttp, ProxyThatAllowsOnlyBranchesGetsTheLedgerOnOne) {
  host.write("trouble", "403 refs/runner/");
  work();
  EXPECT_EQ(source_of("a"), "one");
  EXPECT_THAT(hub.saved_files("runner-ledger"), testing::Contains("ledger.json"));
}

TEST_F(OverHttp, LookIsOneRequestWithEachHeaderOnce) {
  work();
  const Folder home(maker.home(), maker.home());
  home.git({"config", "--global", "http.extraHeader", "X-Team: global"});
  home.git({"config", "--file", "work", "http.extraHeader", "X-Team: included"});
  home.git({"config", "--global", "includeIf.gitdir:" + maker.path().string() + "/.path", "work"});
  maker.git({"config", "http.extraHeader", "X-Team: local"});
  host.write("requests", "");
  maker.runner({"runs"});
  EXPECT_EQ(host.read("requests"), "200 /hub.git/info/refs?service=git-upload-pack global included local\n");
}

}  // namespace
}  // namespace test

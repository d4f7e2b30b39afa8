#include <random>

#include <gmock/gmock.h>

#include "runner/os/os.hpp"
#include "runner/sandbox/log.hpp"
#include "runner/text.hpp"

namespace runner::sandbox {
namespace {

TEST(Masks, CredentialsInUrls) {
  EXPECT_EQ(runner::masked("to https://me:p@ss@host/a@b and ssh://token@host"),
            "to https://***@host/a@b and ssh://***@host");
  EXPECT_EQ(runner::masked("http://host me@example.com"), "http://host me@example.com");
}

TEST(Masks, TheHomePathButNotALongerName) {
  const std::string home = os::home_folder();
  if (home.size() < 2) GTEST_SKIP() << "no home folder";
  EXPECT_EQ(runner::masked("'" + home + "/a' " + home), "'~/a' ~");
  EXPECT_EQ(runner::masked(home + "s Props" + home), home + "s Props" + home);
}

TEST(LogFilter, GivesTheSameTextHoweverItArrives) {
  const std::string raw = "\x1b[1;31m勇者\x1b[0m\r\nbad \xff\a\nhttps://me:secret@host\n1%\r2%";
  std::mt19937 random(1);
  for (int turn = 0; turn < 100; ++turn) {
    std::string text;
    LogFilter filter([&](std::string_view part) { text += part; });
    for (std::size_t at = 0, size = 0; at < raw.size(); at += size) {
      size = 1 + random() % 9;
      filter.write(raw.substr(at, size));
    }
    filter.finish();
    ASSERT_EQ(text, "勇者\nbad \uFFFD\nhttps://***@host\n1%\n2%\n");
  }
}

TEST(LogFilter, BoundsAnEndlessLine) {
  std::size_t size = 0;
  LogFilter filter([&](std::string_view part) { size += part.size(); });
  for (int turn = 0; turn < 1000; ++turn) filter.write(std::string(10'000, 'x'));
  filter.finish();
  EXPECT_NEAR(size, LogFilter::head_bytes + LogFilter::tail_bytes, 100'000);
}

}  // namespace
}  // namespace runner::sandbox

#include <random>

#include <gmock/gmock.h>

#include "runner/sandbox/log.hpp"
#include "runner/secrets/mask.hpp"
#include "runner/secrets/secrets.hpp"

namespace runner::secrets {
namespace {

Mask mask_of(const std::string& value) {
  return Mask({{"KEY", value}});
}

std::string logged(const Mask& mask, std::string_view raw, std::size_t piece) {
  std::string log;
  sandbox::LogFilter filter([&](std::string_view text) { log += text; }, mask);
  for (std::size_t at = 0; at < raw.size(); at += piece) filter.write(raw.substr(at, piece));
  filter.finish();
  return log;
}

TEST(Mask, FindsEachSpellingInPiecesOfAnySize) {
  const Mask mask = mask_of("p@ss w/rd>>>\"9");
  for (const std::string spelling :
       {"p@ss w/rd>>>\"9", "p@ss w/\r\n  rd>>>\"9", "p@\x1b[1;31mss\x1b[m\x1b[K w/rd>>>\"9", "p@ss w/rd>>>\\\"9",
        "p%40ss%20w%2Frd%3E%3E%3E%229", "p%40ss+w%2frd%3e%3e%3e%229", "cEBzcyB3L3JkPj4+Ijk",
        "cEBzcyB3\nL3JkPj4-IjkK"}) {
    for (const std::size_t piece : {1, 2, 5, 100}) {
      EXPECT_EQ(logged(mask, "a " + spelling + " p@ss\n", piece), "a *** p@ss\n") << spelling;
    }
    EXPECT_EQ(mask.found_in("\x01" + spelling), "KEY");
  }
  EXPECT_EQ(mask.found_in("p@ss w/rd"), std::nullopt);
}

TEST(Mask, FindsEachLongLineOfAKeyFile) {
  const Mask mask = mask_of("{\n  0123456789abcdef\n  fedcba9876543210\n}\n");
  EXPECT_EQ(mask.conceal("{\n+ 0123456789abcdef\n+ fedcba9876543210\n}"), "{\n+ ***\n+ ***\n}");
}

TEST(Mask, PiecesGiveWhatTheWholeDoes) {
  const Mask mask({{"A", "abab"}, {"B", "babbb"}});
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string raw;
    while (raw.size() < 40) raw += "aabbb\nc"[random() % 7];
    const std::string whole = mask.conceal(raw + ".\n");
    EXPECT_EQ(mask.found_in(whole), std::nullopt);
    EXPECT_EQ(logged(mask, raw + ".\n", 1 + (seed % 7)), whole) << raw;
  }
}

TEST(Mask, SizeCutLeavesNoHalf) {
  std::string raw;
  while (raw.size() < 4 * sandbox::LogFilter::head_bytes) raw += "QZ-1234-ZQ......";
  const std::string log = logged(mask_of("QZ-1234-ZQ"), raw, 4099);
  EXPECT_THAT(log, testing::HasSubstr("left out"));
  EXPECT_EQ(log.find_first_of("QZ"), std::string::npos);
}

TEST(Grant, CoversItsBranchesInTheirOwnCase) {
  EXPECT_TRUE(Grant{}.covers("trunk", "trunk"));
  EXPECT_FALSE(Grant{}.covers("main", "trunk"));
  const Grant grant{.branches = {"main", "Release/*", "été"}};
  for (const char* branch : {"main", "Release/V1", "été"}) EXPECT_TRUE(grant.covers(branch, "trunk")) << branch;
  for (const char* branch : {"Main", "release/1", "Été", "trunk"})
    EXPECT_FALSE(grant.covers(branch, "trunk")) << branch;
}

}  // namespace
}  // namespace runner::secrets

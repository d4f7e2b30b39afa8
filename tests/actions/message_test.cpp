#include "actions/message.hpp"

#include <gtest/gtest.h>

namespace {

using actions::fill_message;
using actions::parse_outputs;

TEST(Message, TheLastValueOfAKeyWins) {
  EXPECT_EQ(parse_outputs("score=1\r\nnoise\n=x\nurl=a=b\nscore=2"),
            (actions::Variables{{"score", "2"}, {"url", "a=b"}}));
}

TEST(Message, IsFilledInOnePassWithTheRunnersOwnCount) {
  const auto values = parse_outputs("count=9\nnote={score}\nscore=0.1\n");
  EXPECT_EQ(fill_message("{count} {note} {{score}} {unset} {} }{", values, 2), "2 {score} {0.1} {unset} {} }{");
}

TEST(Message, AValueStaysOnItsLine) {
  EXPECT_EQ(fill_message("a\n{note}.", {{"note", "é\r\nRun: 1\x1b\xff\u2028"}}, 0), "a\né  Run: 1   .");
}

TEST(Message, ARepeatedKeyDoesNotMultiplyALongValue) {
  std::string message;
  for (int count = 0; count < 100; ++count) message += "{a}";
  const std::string filled = fill_message(message, {{"a", std::string(1 << 20, 'x')}}, 0);
  EXPECT_EQ(filled.find('{'), 2 << 20);
}

}  // namespace

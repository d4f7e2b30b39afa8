#include "lodchain/schedule.hpp"

#include <atomic>
#include <thread>

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

namespace lodchain {
namespace {

TEST(Schedule, StartsWithTheLargest) {
  std::vector<size_t> order;
  tbb::task_arena(1).execute([&] {
    largest_first(std::vector<uintmax_t>{2, 9, 0, 2, 5}, 100, [&](size_t index) { order.push_back(index); });
  });
  EXPECT_THAT(order, testing::ElementsAre(1, 4, 0, 3, 2));
}

TEST(Schedule, KeepsToItsLimitOrRunsOneAlone) {
  const std::vector<uintmax_t> sizes{6, 30, 1, 6, 4, 0, 7, 12, 5, 5};
  std::atomic<uintmax_t> under_way = 0, calls = 0;
  largest_first(sizes, 10, [&](size_t index) {
    EXPECT_LE(under_way += sizes[index], std::max<uintmax_t>(sizes[index], 10));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    under_way -= sizes[index];
    ++calls;
  });
  EXPECT_EQ(calls, sizes.size());
}

}  // namespace
}  // namespace lodchain

#include "lodchain/schedule.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <vector>

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

namespace lodchain {

void largest_first(std::span<const uintmax_t> sizes, uintmax_t most_at_once, const std::function<void(size_t)>& work) {
  if (sizes.size() == 1) return work(0);
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) { return sizes[index]; });

  std::mutex mutex;
  auto next = order.begin();
  int free_cores = tbb::this_task_arena::max_concurrency();
  uintmax_t under_way = 0;
  tbb::task_group tasks;
  const auto next_fits = [&] { return under_way == 0 || under_way + sizes[*next] <= most_at_once; };
  const std::function<void()> start_more = [&] {
    const std::scoped_lock starting(mutex);
    for (; free_cores > 0 && next != order.end() && next_fits(); ++next) {
      --free_cores;
      under_way += sizes[*next];
      tasks.run([&, index = *next] {
        // Isolated, so that a thread which waits inside one does not start another on top of it.
        tbb::this_task_arena::isolate([&] { work(index); });
        {
          const std::scoped_lock ending(mutex);
          ++free_cores;
          under_way -= sizes[index];
        }
        start_more();
      });
    }
  };
  tasks.run_and_wait(start_more);
}

}  // namespace lodchain

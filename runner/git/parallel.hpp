#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "runner/git/repository.hpp"

namespace runner::git {

// Calls `work(repository, item)` on all cores, since inflating and compressing files is most of what a run of many
// costs beside its steps. Each thread has its own handle on the repository.
void in_parallel(Repository& repository, const auto& items, const auto& work) {
  constexpr std::size_t items_for_a_thread = 4;
  std::atomic<std::size_t> next = 0;
  const auto take_items = [&](Repository& own) {
    for (std::size_t i = next++; i < items.size(); i = next++) work(own, items[i]);
  };
  const auto threads = std::min<std::size_t>(std::thread::hardware_concurrency(), items.size() / items_for_a_thread);
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) {
    helpers.push_back(std::async(std::launch::async, [&] {
      Repository own(repository.folder());
      take_items(own);
    }));
  }
  take_items(repository);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace runner::git

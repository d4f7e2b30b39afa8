#include "runner/cli/lod/warm_up.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

namespace runner::cli {
namespace {

// Page faults would take a fifth of a chain's time. So freed memory is kept, and the heap's first stretch asks for huge
// pages. The threads of one mesh share that heap; those of many would wait for its lock.
void prepare_heap([[maybe_unused]] size_t meshes) {
#ifdef __GLIBC__
  constexpr int heap_stretch = 64 << 20;
  if (meshes == 1) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * heap_stretch);
  mallopt(M_TOP_PAD, heap_stretch);
  // One block makes the heap grow, and another fills it up to the first huge page. Neither is touched or freed.
  constexpr size_t block_bytes = 256 << 10, huge_page = 2 << 20;
  static char* volatile const block = static_cast<char*>(std::malloc(block_bytes));
  const size_t gap = huge_page - (reinterpret_cast<uintptr_t>(block) + block_bytes) % huge_page;
  madvise(block + block_bytes + gap, heap_stretch - gap, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile const filler = std::malloc(gap);
#endif
}

// Linux often queues a new thread behind its parent until the next tick, which is half of a small mesh's time.
class ThreadSpreader : public tbb::task_scheduler_observer {
 public:
  void start() {
    observe(true);
    tbb::this_task_arena::enqueue([] {});
    for (int turn = 0; turn < 3 && !has_worker_; ++turn) sched_yield();
  }

  void on_scheduler_entry(bool is_worker) override {
    if (!is_worker) return;
    has_worker_ = true;
    cpu_set_t allowed;
    if (sched_getcpu() != home_ || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(home_, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }

 private:
  int home_ = sched_getcpu();
  std::atomic<bool> has_worker_ = false;
};

}  // namespace

void warm_up(size_t meshes) {
  prepare_heap(meshes);
  static auto* const spreader = new ThreadSpreader;  // It lasts as long as the threads do.
  spreader->start();
}

}  // namespace runner::cli

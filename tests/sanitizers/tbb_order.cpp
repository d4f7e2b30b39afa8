// oneTBB's library is not instrumented, so ThreadSanitizer misses the order that it keeps. The linker routes our calls
// through here, to state that order and no more: a task starts after it was spawned, a wait ends after its tasks, and a
// task's memory is used again only once it was freed. A race between two tasks is still reported.
#include <cstdlib>

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names
extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier)

namespace tbb_order {

using namespace tbb::detail::d1;

class Ordered final : public task {
 public:
  static task& around(task& inner) {
    auto* const ordered = new Ordered(inner);
    return *ordered;
  }

  // Neither is instrumented, since calling them reads the object before they can say that this is in order.
  [[gnu::no_sanitize("thread")]] task* execute(execution_data& data) override {
    __tsan_acquire(this);
    return end(inner_.execute(data));
  }
  [[gnu::no_sanitize("thread")]] task* cancel(execution_data& data) override {
    __tsan_acquire(this);
    return end(inner_.cancel(data));
  }

 private:
  explicit Ordered(task& inner) : inner_(inner) { __tsan_release(this); }

  // Not after an exception, on which oneTBB cancels the same task.
  task* end(task* next) {
    delete this;
    return next;
  }

  task& inner_;
};

// Tasks count down the context's second word, in code that is instrumented.
struct AfterTasks {
  wait_context& context;
  ~AfterTasks() { __tsan_acquire(reinterpret_cast<uint64_t*>(&context) + 1); }
};

// CMakeLists.txt reads the symbols from these lines.
#define WRAP(symbol, result, name, parameters)         \
  result real_##name parameters asm("__real_" symbol); \
  result name parameters asm("__wrap_" symbol)

WRAP("_ZN3tbb6detail2r15spawnERNS0_2d14taskERNS2_18task_group_contextE", void, start, (task&, task_group_context&));
void start(task& work, task_group_context& group) {
  real_start(Ordered::around(work), group);
}

WRAP("_ZN3tbb6detail2r17enqueueERNS0_2d14taskEPNS2_15task_arena_baseE", void, queue, (task&, task_arena_base*));
void queue(task& work, task_arena_base* arena) {
  real_queue(Ordered::around(work), arena);
}

WRAP("_ZN3tbb6detail2r14waitERNS0_2d112wait_contextERNS2_18task_group_contextE", void, await,
     (wait_context&, task_group_context&));
void await(wait_context& context, task_group_context& group) {
  const AfterTasks after{context};
  real_await(context, group);
}

WRAP("_ZN3tbb6detail2r116execute_and_waitERNS0_2d14taskERNS2_18task_group_contextERNS2_12wait_contextES6_", void, run,
     (task&, task_group_context&, wait_context&, task_group_context&));
void run(task& work, task_group_context& group, wait_context& context, task_group_context& waiting) {
  const AfterTasks after{context};
  real_run(work, group, context, waiting);
}

// Tasks live on the heap, which the sanitizer understands, in place of oneTBB's pools.
WRAP("_ZN3tbb6detail2r18allocateERPNS0_2d117small_object_poolEm", void*, take, (small_object_pool*&, size_t));
void* take(small_object_pool*& pool, size_t size) {
  static char no_pool;
  pool = reinterpret_cast<small_object_pool*>(&no_pool);
  return ::operator new(size, std::align_val_t{alignof(task)});
}

WRAP("_ZN3tbb6detail2r18allocateERPNS0_2d117small_object_poolEmRKNS2_14execution_dataE", void*, take_in_task,
     (small_object_pool*&, size_t, const execution_data&));
void* take_in_task(small_object_pool*& pool, size_t size, const execution_data&) {
  return take(pool, size);
}

WRAP("_ZN3tbb6detail2r110deallocateERNS0_2d117small_object_poolEPvm", void, give, (small_object_pool&, void*, size_t));
void give(small_object_pool&, void* memory, size_t) {
  ::operator delete(memory, std::align_val_t{alignof(task)});
}

WRAP("_ZN3tbb6detail2r110deallocateERNS0_2d117small_object_poolEPvmRKNS2_14execution_dataE", void, give_in_task,
     (small_object_pool&, void*, size_t, const execution_data&));
void give_in_task(small_object_pool& pool, void* memory, size_t size, const execution_data&) {
  give(pool, memory, size);
}

}  // namespace tbb_order

// What a process that cuts meshes needs from the system, of which the library knows nothing.
#include <atomic>

#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include "lodchain/fbx_to_glb/records.hpp"
#include "lodchain/formats/fbx.hpp"
#include "runner/steps/lod_chain/step.hpp"

namespace runner::steps::lod_chain {
namespace {

namespace fbx = lodchain::fbx_to_glb;
using lodchain::MeshError;

// Linux often queues a new thread behind its parent until the next tick, which is half of a small mesh's time.
class ThreadSpreader : public tbb::task_scheduler_observer {
 public:
  ThreadSpreader() {
    observe(true);
    tbb::this_task_arena::enqueue([] {});
    for (int turn = 0; turn < 3 && !has_worker_; ++turn) std::this_thread::yield();
  }

 private:
  void on_scheduler_entry(bool is_worker) override {
    if (!is_worker) return;
    has_worker_ = true;
    os::leave_processor(home_);
  }

  int home_ = os::current_processor();
  std::atomic<bool> has_worker_ = false;
};

// The converter is sent "studs" or "metres", the file, and each texture that it wants. Its own messages end in one of
// these letters, and the last is the GLB or a refusal.
enum Tag : char { wanted = 'w', note = 'n', unreadable = 'u', glb = 'g', refusal = 'r' };

fbx::Conversion convert_apart(std::string_view file, bool in_studs, const fbx::OpenTexture& open_texture) {
  fbx::Conversion conversion;
  std::optional<os::Child> converter;
  const auto take = [&](std::string_view message) {
    if (message.empty()) return;
    std::string text(message.substr(0, message.size() - 1));
    if (message.back() == wanted) converter->send(open_texture(text));
    if (message.back() == note) conversion.notes.push_back(text);
    if (message.back() == unreadable) conversion.unreadable_textures.push_back(text);
    if (message.back() == refusal) throw MeshError(text);
    if (message.back() == glb) conversion.glb = std::move(text);
  };
  try {
    // Detached, or Ctrl-C would end it first, which reads as a corrupt file.
    converter.emplace(
        os::Command{.arguments = {os::runner_program(), "fbx-to-glb"}, .detached = true, .on_message = take});
  } catch (const Error& failure) {
    throw MeshError(fmt::format("{}; install runner again", failure.what()));
  }
  converter->send(in_studs ? "studs" : "metres");
  converter->send(file);
  using enum os::Finished::Cause;
  const os::Finished::Cause cause = converter->wait().cause;
  if (!conversion.glb.empty()) return conversion;
  if (cause == exit) throw MeshError("the FBX reader cannot run; install runner again");
  if (cause == killed) throw MeshError("the FBX reader was killed, perhaps for lack of memory");
  throw fbx::corrupt(cause == processor_limit ? "reading it never ends" : "its parts do not fit together");
}

}  // namespace

void warm_up(bool for_one_mesh_at_a_time) {
  // The threads of one mesh share a heap; those of many would wait for its lock.
  os::prepare_heap(for_one_mesh_at_a_time);
  [[maybe_unused]] static auto* const spreader = new ThreadSpreader;  // It lasts as long as the threads do.
}

void isolate_fbx() {
  lodchain::fbx::set_converter(convert_apart);
}

void serve_fbx() {
  const bool in_studs = os::receive_from_parent() == "studs";
  const std::string file = os::receive_from_parent().value_or("");
  // Several times what a sound file of this size needs. A sanitizer has already reserved terabytes.
  os::limit_self(std::chrono::seconds(10 + 2 * (file.size() >> 20)),
                 RUNNER_SANITIZED ? 0 : (std::uint64_t{2} << 30) + 200 * file.size());
  const auto tell = [](Tag tag, std::string text) { os::send_to_parent(text += static_cast<char>(tag)); };
  try {
    fbx::Conversion conversion = fbx::convert(file, in_studs, [&](const std::string& name) {
      tell(wanted, name);
      return os::receive_from_parent().value_or("");
    });
    for (const std::string& text : conversion.notes) tell(note, text);
    for (const std::string& name : conversion.unreadable_textures) tell(unreadable, name);
    tell(glb, std::move(conversion.glb));
  } catch (const MeshError& error) {
    tell(refusal, error.what());
  }
}

void SignalGuard::note(const lodchain::Job& job, lodchain::Activity activity) {
  // Outside the lock, since neither its beginning nor its end returns after a signal.
  auto held = activity == lodchain::Activity::replacing ? std::make_unique<os::Uninterrupted>() : nullptr;
  const std::scoped_lock lock(mutex_);
  replacing_[&job].swap(held);
  if (!replacing_[&job]) replacing_.erase(&job);
}

}  // namespace runner::steps::lod_chain

// What the system asks of the processes inside a sandbox.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace runner::sandbox {

// The duties of the sandbox's first process, the worker. It adopts the steps' orphans, and they all end with it.
class Init {
 public:
  // `arguments` are those that its Backend gave the worker. Throws Error outside a sandbox.
  explicit Init(const std::vector<std::string>& arguments);

  // What the kernel enforces between two looks of the monitor. They lie above the limits given, so that the monitor
  // sees a breach and can name it. 0 is no limit.
  static void set_backstops(std::uint64_t disk, int processes);
  void kill_others() const;

 private:
  bool is_confined_;
};

// Takes the network from this process and its children, in a sandbox whose other steps have it. Throws Error.
void forbid_network();

}  // namespace runner::sandbox

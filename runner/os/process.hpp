#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace runner::os {

struct Command {
  std::vector<std::string> arguments;  // The first is the program, looked up on PATH.
  std::filesystem::path folder;        // Empty: the current one.
  // Changes to this process's environment; an absent value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::string input;
  // Puts the program in a session of its own, where it can neither prompt on the terminal nor get its Ctrl-C.
  bool detached = false;
  std::optional<std::chrono::milliseconds> time_limit;
  std::stop_token stop;  // A stop, like the time limit, sends SIGTERM, and SIGKILL a second later.
  // Where set, these get the text as it comes, on the calling thread, and Finished holds none of it.
  std::function<void(std::string_view)> on_output;
  std::function<void(std::string_view)> on_errors;
  std::vector<int> descriptors;  // Open files that the program gets as 3, 4 and so on. It inherits no others.
};

struct Finished {
  int status = 0;  // 128 plus the signal's number, for a signal.
  bool timed_out = false;
  std::string output;
  std::string errors;
  bool ok() const { return status == 0; }
};

// Runs a program to its end, from any thread. Throws Error when it cannot be started.
// What the program's own children write after its end is not waited for.
Finished run(const Command& command);

// A program that runs beside its owner, and is killed with it.
class Child {
 public:
  // Throws Error when it cannot be started. `command` must outlive the constructor only.
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int id() const;
  void signal(int number);  // From any thread.
  // Collects the output, and applies the time limit and the stop, until the program ends. Call it once.
  // A program that writes more than a pipe holds pauses until then.
  Finished wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The executable file that `name` stands for, on `path` (this process's PATH if absent) unless it has a slash.
std::optional<std::filesystem::path> find_program(std::string_view name, std::optional<std::string> path = {});

}  // namespace runner::os

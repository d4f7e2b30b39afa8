#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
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
  std::stop_token stop;
};

struct Finished {
  int status = 0;  // 128 plus the signal's number, for a signal.
  bool timed_out = false;
  std::string output;
  std::string errors;
  bool ok() const { return status == 0; }
};

// Runs a program to its end, from any thread. Throws Error when it cannot be started.
Finished run(const Command& command);

}  // namespace runner::os

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actions/action.hpp"

// The worker reads a Plan on its standard input. On its standard output it writes ready_signal and, at the end, a
// Result. Its standard error is the log. It starts the steps on a byte from control_descriptor, and ends them when that
// pipe closes. Any further text from control_descriptor ends them too, and is the cause of the step's failure.
namespace runner::worker {

inline constexpr int control_descriptor = 3;
// In a PID namespace it keeps this open, for runner's own use.
inline constexpr int lifeline_descriptor = 4;
// Without a PID namespace, it is started as `runner worker confined`, with the list of its children open as
// children_descriptor. It then does nothing until gate_descriptor closes, so that `confine` can trace it first.
inline constexpr const char* confined_word = "confined";
inline constexpr int children_descriptor = 4;
inline constexpr int gate_descriptor = 5;
inline constexpr std::string_view ready_signal = "R";

struct Plan {
  std::vector<actions::Step> steps;
  std::vector<actions::ChangedFile> files;
  actions::Variables environment;  // All that a script gets, before its own `env`.
  // Without any `env`, in which LD_PRELOAD and its kin would run code that nobody has approved.
  actions::Variables built_in_environment;
  std::chrono::milliseconds time_limit{};
  std::string program;         // `runner`, for built-in steps.
  std::string folder;          // For IFILE_OUTPUT and the reports of built-in steps.
  actions::Variables secrets;  // For scripts alone.
  std::uint64_t most_disk = 0;
  int most_processes = 0;
  std::set<std::string> earlier_outputs;
  std::vector<std::string> write;  // The patterns of `needs.write`.
};

struct Result {
  std::string failure;                              // Empty when every step ran.
  std::map<std::string, std::string> failed_files;  // With the cause for each.
  // For each mesh: what the built-in step looked for, its levels, and what the step wrote or removed.
  std::map<std::string, std::vector<std::string>> side_files, levels, changed_files;
  std::set<std::string> skipped_files;  // Not meshes to the built-in step.
  std::string values;                   // The text of IFILE_OUTPUT.
  std::string verdicts;                 // What `runner lod` said of each lod0, in any step.
};

// As CBOR, whose strings hold any bytes. Decoding throws for a message that was cut short.
std::string encode(const Plan& plan);
std::string encode(const Result& result);
Plan decode_plan(std::string_view bytes);
Result decode_result(std::string_view bytes);

}  // namespace runner::worker

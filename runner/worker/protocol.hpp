// The messages between a machine, the worker in its sandbox, and the processes of a built-in step. The worker's
// standard error is the log.
//
//   machine              worker                 built-in step
//             <- Ready
//   Instructions ->
//             <- Began   for each step          Task ->
//             <- Query   <-                     <- Query
//   Reply ->             ->                     <- FileResult
//             <- Ended
#pragma once

#include <chrono>
#include <filesystem>
#include <variant>

#include "runner/steps/built_in_step.hpp"

namespace runner::worker {

using actions::ProjectPath;

// The sandbox stands.
struct Ready {};

struct Instructions {
  std::vector<actions::Step> steps;
  std::vector<actions::ChangedFile> files;
  actions::GlobList write;
  actions::Variables environment;  // All that a script gets, before its own `env`.
  // Without any `env`, in which LD_PRELOAD and its kin would run code that nobody has approved.
  actions::Variables built_in_environment;
  actions::Variables secrets;  // For scripts alone.
  std::chrono::milliseconds time_limit{};
  std::string program;  // `runner`, for built-in steps.
  std::string folder;   // For IFILE_OUTPUT.
  std::uint64_t most_disk = 0;
  int most_processes = 0;
};

struct Began {
  std::size_t step = 0;
  ProjectPath file;  // During `each: changed`.
};

struct Query {
  // `download` fetches, in one go, all the files that were promised for later.
  enum class Kind { file, listing, download };

  Kind kind = Kind::file;
  std::string path;  // For a listing, its prefix.
};

struct Reply {
  enum class Status { absent, given, later, failed };

  Status status = Status::absent;
  ProjectPath path;         // In the project's own letter case.
  std::string cause;        // Of a failure.
  std::uint64_t bytes = 0;  // That were put on disk just now.
  std::vector<steps::ProjectFiles::Entry> entries;
};

// The machine says it during a built-in step, and the worker answers once it has made room.
struct MemoryShort {
  std::string cause;
};
struct MemoryFreed {};

struct Ended {
  std::string failure;                      // Empty when every step ran.
  std::string values;                       // The text of IFILE_OUTPUT.
  std::vector<steps::FileResult> results;   // Of the built-in steps, in path order.
  std::vector<steps::FileResult> reported;  // By `runner lod` in scripts.
  std::vector<ProjectPath> postponed;       // A built-in step ran out of time before their turn.
};

using Message = std::variant<Ready, Instructions, Began, Query, Reply, MemoryShort, MemoryFreed, Ended, steps::Task,
                             steps::FileResult>;

// As CBOR, whose strings hold any bytes. Decoding throws for anything but a message.
std::string encode(const Message& message);
Message decode(std::string_view bytes);

// "step 2 (NAME) CAUSE, on FILE"
std::string failure_in(std::span<const actions::Step> steps, const Began& place, std::string_view cause);

// The text of IFILE_OUTPUT, with a step's scores for these results.
std::string with_scores(std::string_view values, const steps::BuiltInStep& step,
                        std::span<const steps::FileResult> results);

// A script has no way to the worker, so `runner lod` leaves its results in the file that this variable names.
inline constexpr const char* results_variable = "RUNNER_RESULTS";
void append_results(const std::filesystem::path& file, std::span<const steps::FileResult> results);
// Passes over what is damaged.
std::vector<steps::FileResult> results_in(std::string_view bytes);

}  // namespace runner::worker

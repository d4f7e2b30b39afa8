#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runner/ci/job.hpp"

namespace runner::ci {

// The job's log and summary, in its host's syntax. No text given to it can become a command to the host, or markup.
// Use it from any thread.
class Console {
 public:
  explicit Console(JobFacts job) : job_(std::move(job)) {}

  // Output of steps, in whole lines, goes in a fold. Any other call closes the fold.
  void open_fold(std::string_view title);
  void output(std::string_view lines);

  // These go in the summary too.
  void say(std::string_view text);
  void warn(std::string_view text);
  void fail(std::string_view text);

  bool has_failed() const { return failed_; }
  bool has_said_anything() const { return !summary_.empty(); }
  // Where the host has a place for one.
  void write_summary() const;

 private:
  bool takes_workflow_commands() const { return job_.host == Host::github || job_.host == Host::gitea; }
  void close_fold();
  void tell(std::string_view level, std::string_view text);

  JobFacts job_;
  std::mutex mutex_;
  int folds_ = 0;
  bool in_fold_ = false;
  bool failed_ = false;
  std::vector<std::string> summary_;
};

}  // namespace runner::ci

#pragma once

#include <map>
#include <mutex>

#include "lodchain/batch.hpp"
#include "runner/os/status_line.hpp"

namespace runner::cli {

// Says which meshes are being read and cut.
class Progress : public os::StatusLine {
 public:
  explicit Progress(size_t jobs) : jobs_(jobs) {}

  void note(const lodchain::Job& job, lodchain::Activity activity);

 private:
  size_t jobs_, done_ = 0;
  std::map<const lodchain::Job*, lodchain::Activity> under_way_;
  std::mutex mutex_;
};

}  // namespace runner::cli

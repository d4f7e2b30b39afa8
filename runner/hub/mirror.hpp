#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "runner/hub/settings.hpp"

namespace runner::hub {

// The folder of the bare repository that stands for a hub. Several processes share it, and since it holds nothing
// that cannot be had again, any of them may empty it.
class Mirror {
 public:
  // Lays the repository out in `cache`, where it is missing or is not as it was left.
  Mirror(const HubSettings& hub, const std::filesystem::path& cache);

  const std::filesystem::path& folder() const { return folder_; }

  // Whether `hub` is the one that it stands for, with whatever credentials.
  bool stands_for(const HubSettings& hub) const;

  // Removes what killed processes left half written. True if a lock was among it.
  bool sweep() const;
  // Whether a pack is shorter than at the last call. Reading the lost end of a mapped file would end the process.
  bool has_shrunk();
  // Whether it, or a hub that lends to it, has other packs than at the last call.
  bool has_other_packs();
  // The answer to Damage. False if the mirror was made anew too recently to do so again.
  bool mend();
  // Says that the mirror again has all that the hub has.
  void note_filled();

 private:
  using Clock = std::chrono::steady_clock;

  void lay_out();

  std::filesystem::path folder_;
  std::optional<std::filesystem::path> lender_;
  std::string edition_;  // Changes whenever the mirror is emptied.
  std::map<std::filesystem::path, std::uintmax_t> pack_sizes_;
  std::set<std::filesystem::path> packs_;
  std::optional<Clock::time_point> emptied_;
  Clock::time_point keep_until_;
};

}  // namespace runner::hub

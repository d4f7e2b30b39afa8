#pragma once

#include <mutex>
#include <set>

#include "runner/machine/site.hpp"

namespace runner::web {

// What `runner sync` would bring.
struct HubNews {
  std::set<std::string> meshes;  // Their paths.
  std::set<std::string> chains;  // The paths of meshes with new levels, without their extensions.
};

// Asks no network: HubView keeps the mirror of a distant hub fresh. Safe to share between threads.
class HubPeek {
 public:
  explicit HubPeek(const project::Project& project) : project_(project) {}

  // None without a hub; the Flow tab tells what is wrong with one.
  HubNews news();

 private:
  std::vector<git::Change> unsynced_changes();

  const project::Project& project_;
  std::mutex mutex_;
  std::optional<machine::Site> site_;
};

}  // namespace runner::web

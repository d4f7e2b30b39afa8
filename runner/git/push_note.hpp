#pragma once

// Git leaves its locks behind when it is killed, and from then on refuses those refs to everyone. A hub on this disk
// is written by our own child processes, so what they leave there is ours to clear.

#include <filesystem>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"

namespace runner::git {

struct RefMove {
  std::string ref;
  Id from;
  Id to;
};

// A folder in the hub that says what one push is about to do. It is locked while any process of that push lives.
class PushNote {
 public:
  // A hub that takes no note is pushed to all the same.
  PushNote(const std::filesystem::path& hub, const std::vector<RefMove>& moves);

  // For the push to inherit.
  std::vector<int> descriptors() const;
  // The note of a push that did not come to its end stays for `clear_dead_pushes`.
  void close(bool has_ended);

 private:
  std::filesystem::path folder_;
  std::optional<os::FolderLock> lock_;
};

// The folders in which Git holds the objects of pushes that are under way, or that died.
std::vector<std::filesystem::path> quarantines_in(const std::filesystem::path& hub);

// Removes what dead pushes left. One that had moved one of its refs gets the others moved too.
void clear_dead_pushes(const std::filesystem::path& hub);

}  // namespace runner::git

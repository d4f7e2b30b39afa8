#pragma once

#include <string>

#include "runner/os/process.hpp"

namespace runner::git {

// What a failed call to the hub means. Git has no exit status for any of this, so it is read from Git's words.
struct Complaint {
  enum class Kind {
    passing,       // A lock, an overloaded server, a broken connection.
    rate_limit,    // Asking again at once makes it worse.
    stale,         // The hub showed the push a ref other than it expected.
    lacks_atomic,  // Nothing was sent.
    full_disk,     // Here or on the hub, until someone makes room.
    damage,        // In the repository that Git was run in.
    refusal,       // A policy, which the same push would meet again.
  };
  Kind kind = Kind::passing;
  std::string words;  // Without credentials.
  std::string cure;   // Where the words point to one.
};

// Of `git push --porcelain`, or of any other call.
Complaint complaint_of(const os::Finished& finished);

}  // namespace runner::git

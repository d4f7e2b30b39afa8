// Calling the `git` program, and making sense of what it says.
#pragma once

#include <string>
#include <vector>

#include "runner/os/os.hpp"

namespace runner::git {

// `git ARGUMENTS`, with literal pathspecs, untranslated messages, and none of the variables by which a calling hook
// would point it at another repository.
os::Command git_command(std::vector<std::string> arguments);

// What a failed Git said, without its hints, which name Git's commands and not ours.
std::string words_of(const os::Finished& finished);

// Whether Git reads `url` as a path on this disk: it has no colon before its first slash.
bool is_local_path(std::string_view url);
// The Git folder that `url` names, when that is on this disk.
std::optional<std::filesystem::path> git_folder_at(std::string url);

// What a failed call to the hub means. Git has no exit status for any of this, so it is read from Git's words.
struct Failure {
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
Failure failure_of(const os::Finished& finished);

}  // namespace runner::git

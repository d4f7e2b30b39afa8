#pragma once

#include <cstdint>
#include <string>

namespace runner::git {

// An object's name in hexadecimal. Empty stands for "none".
using Id = std::string;

enum class Mode : std::uint32_t { absent = 0, file = 0100644, executable = 0100755, link = 0120000, folder = 0040000 };

// What a commit holds at one path.
struct Entry {
  Id id;
  Mode mode = Mode::absent;

  bool is_file() const { return mode != Mode::absent && mode != Mode::folder; }
  bool operator==(const Entry&) const = default;
};

// A file whose content differs between two commits. Either side may be absent; neither is a folder.
struct Change {
  std::string path;
  Entry before;
  Entry after;
};

// An absent entry removes the path.
struct Edit {
  std::string path;
  Entry entry;
};

struct Person {
  std::string name;
  std::string email;
};

}  // namespace runner::git

#pragma once

#include <optional>
#include <span>

#include <linux/seccomp.h>

#include "runner/confine/rules.hpp"

namespace runner::confine {

// A system call that changes a file in a way that Landlock does not see, and the places of its arguments.
struct AttributeCall {
  enum class Change { mode, owner, size, seconds, microseconds, nanoseconds };  // The last three set times.
  int number;
  Change change;
  bool has_descriptor;  // As its first argument. The path, and then the new value, follow.
  bool has_path;
  std::optional<int> flags;
  bool follows_links = true;
};
std::span<const AttributeCall> attribute_calls();

// Makes the call in the caller's stead if the file is in a writable folder, since a path that was only checked could
// change before its use. Returns an errno, or zero.
int change_attribute(const AttributeCall& call, const seccomp_notif& asked, const Rules& rules);

}  // namespace runner::confine

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/action.hpp"

namespace actions {

struct Diagnostic {
  enum class Severity { error, warning };
  Severity severity = Severity::error;
  std::string file;  // From the project's root.
  int line = 1;      // From 1.
  int column = 1;    // From 1.
  std::string message;
  std::string cure;
};

// "FILE:LINE:COLUMN: error: MESSAGE", then the cure on a line of its own. No final line end.
std::string describe(const Diagnostic& diagnostic);

struct ParsedAction {
  std::string file;              // Its name within the actions folder.
  std::optional<Action> action;  // Absent when any diagnostic is an error.
  std::vector<Diagnostic> diagnostics;
  std::map<std::string, int> lines;  // Of the keys at the top, and under `on` and `needs`.

  // By its name, its file's name or path, or that without `.yml`.
  bool is_called(std::string_view name) const;
};

// `file` is the name within the actions folder.
ParsedAction parse_action(std::string_view file, std::string_view text, BuiltIns built_ins);

inline constexpr std::size_t max_action_bytes = std::size_t{256} * 1024;
inline constexpr std::size_t max_actions = 1000;

// The result for a file that is not worth reading.
ParsedAction refuse_action(std::string_view file, std::string_view message, std::string cure);
ParsedAction refuse_oversized_action(std::string_view file);
// For the first file past max_actions. Those after it are not read.
ParsedAction refuse_surplus_action(std::string_view file);

}  // namespace actions

#pragma once
#include <string>
#include <string_view>

#include "actions/path.hpp"

namespace runner::ci {

// Stands for runner's own repository in examples/. No account on a host can have this name.
inline constexpr std::string_view source_placeholder = "__REPLACE_ME__/runner";

struct Workflow {
  actions::ProjectPath path;  // From the project's root.
  std::string text;
};

// The example for `host` (github, gitlab or gitea), which builds runner from `source` at `ref`. An empty source leaves
// the placeholder. Throws UsageError for one that the host could not use.
Workflow workflow_for(const std::string& host, const std::string& source, const std::string& ref);

}  // namespace runner::ci

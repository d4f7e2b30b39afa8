#pragma once

#include <string>

#include "actions/parse.hpp"
#include "runner/project/project.hpp"

// What `runner doctor` examines. No check changes the project or its hub.
namespace runner::doctor {

struct Finding {
  enum class Verdict { ok, warning, failed };
  Verdict verdict = Verdict::ok;
  std::string text;
  std::string cure;
};

// A check returns what it found, or throws Error for a failure.
Finding check_installation();
Finding check_git();
// `project` may be null.
Finding check_lfs(const project::Project* project);
Finding check_sandbox();
Finding check_network();

Finding check_clone(const project::Project& project);
Finding check_hub(const project::Project& project);
Finding check_machines(const project::Project& project);
Finding check_action(const project::Project& project, const actions::ParsedAction& parsed);

}  // namespace runner::doctor

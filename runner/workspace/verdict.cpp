#include "runner/workspace/verdict.hpp"

#include <fmt/core.h>

#include "runner/os/shown.hpp"

namespace runner::workspace {

Verdict judge(const Survey& survey, const actions::Action& action) {
  Verdict verdict{.outputs = {}, .faults = survey.faults};
  for (const auto& difference : survey.differences) {
    if (action.may_write(difference.path)) {
      verdict.outputs.push_back(difference);
      continue;
    }
    verdict.faults.push_back(
        fmt::format("a step {} {}, which {}", actions::name_of(difference.kind), os::shown(difference.path),
                    actions::is_protected(difference.path) ? "no run may write" : "is outside `needs.write`"));
  }
  return verdict;
}

}  // namespace runner::workspace

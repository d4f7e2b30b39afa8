#include "runner/workspace/verdict.hpp"

#include <fmt/core.h>

#include "runner/os/error.hpp"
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

void keep_secrets_out(Survey& survey, const Workspace& workspace, const secrets::Mask& mask) {
  if (mask.empty()) return;
  for (std::string& note : survey.notes) note = mask.conceal(note);
  for (std::string& fault : survey.faults) fault = mask.conceal(fault);
  for (const Difference& difference : survey.differences) {
    if (difference.kind == actions::Kind::deleted) continue;
    const auto in_path = mask.found_in(difference.path);
    if (const auto name = in_path ? in_path : mask.found_in(workspace.read(difference.path))) {
      throw Error(fmt::format("{}{} holds the secret {}, so nothing is saved", in_path ? "the path " : "",
                              os::shown(mask.conceal(difference.path)), *name),
                  "Keep secrets in files under $TMPDIR, or in none.");
    }
  }
}

}  // namespace runner::workspace

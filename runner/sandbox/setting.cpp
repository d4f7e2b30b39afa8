#include "runner/sandbox/setting.hpp"

#include <fmt/core.h>

#include "runner/os/user_folders.hpp"
#include "runner/sandbox/environment.hpp"
#include "runner/sandbox/tools.hpp"

namespace runner::sandbox {

View view_of(const Job& job) {
  auto hidden = job.hidden;
  hidden.insert(hidden.end(), {job.workspace, job.scratch, os::data_folder().parent_path(), os::state_folder()});
  View view(hidden);
  for (const auto& tool : job.action.tools) show_tool(view, tool);
  return view;
}

worker::Plan plan_of(const Job& job, const Places& places) {
  auto environment = inherited_environment();
  auto& path = environment["PATH"];
  path = fmt::format("{}:{}{}/usr/local/bin:/usr/bin:/bin", places.program.parent_path().string(), path,
                     path.empty() ? "" : ":");
  environment["HOME"] = places.home;
  environment["TMPDIR"] = places.temporary;
  for (const auto& [name, value] : job.action.env) environment[name] = value;
  return {job.action.steps, job.files,   environment,     job.action.timeout,  places.program,
          places.exchange,  job.secrets, job.limits.disk, job.limits.processes};
}

}  // namespace runner::sandbox

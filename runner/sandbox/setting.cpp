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
  if (job.action.has_only_built_in_steps()) return view;
  for (const auto& tool : job.action.tools) show_tool(view, tool);
  return view;
}

worker::Plan plan_of(const Job& job, const Places& places) {
  auto environment = inherited_environment();
  auto& path = environment["PATH"];
  path = fmt::format("{}:{}{}/usr/local/bin:/usr/bin:/bin", places.program.parent_path().string(), path,
                     path.empty() ? "" : ":");
  const actions::Variables folders{{"HOME", places.home}, {"TMPDIR", places.temporary}};
  environment.insert(folders.begin(), folders.end());
  for (const auto& [name, value] : job.action.env) environment[name] = value;
  // The others are only to be masked.
  auto secrets = job.secrets;
  std::erase_if(secrets, [&](const auto& secret) { return !job.action.secrets.contains(secret.first); });
  return {.steps = job.action.steps,
          .files = job.files,
          .environment = environment,
          .built_in_environment = folders,
          .time_limit = job.action.timeout,
          .program = places.program,
          .folder = places.exchange,
          .secrets = secrets,
          .most_disk = job.limits.disk,
          .most_processes = job.limits.processes,
          .earlier_outputs = job.earlier_outputs,
          .write = job.action.write.patterns()};
}

}  // namespace runner::sandbox

#include <cstdlib>

#include <fmt/core.h>

#include "runner/ci/job.hpp"
#include "runner/ci/runs.hpp"
#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/os/os.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::cli {
namespace {

ci::JobFacts job_of(const CiOptions& options) {
  ci::JobFacts job = ci::job_from_environment();
  if (options.branch.empty() && options.base.empty()) return job;
  job.is_request = !options.base.empty();
  job.branch = job.is_request ? options.base : options.branch;
  job.tag = job.base = job.source = "";
  return job;
}

void run_job(const CiOptions& options, ci::JobFacts job, ci::Console& console, const std::stop_token& stop) {
  const bool checks = options.check || job.is_request;
  if (!checks && !job.tag.empty()) {
    return console.say(fmt::format("This job is for the tag {}, and only branches have runs.", job.tag));
  }
  machine::Client client(project::Project::around(options.in), job.machine);
  const bool host_names_branch = !job.branch.empty() && options.branch.empty();
  if (job.branch.empty() && !job.is_request) job.branch = client.project().branch().value_or("");
  if (job.branch.empty() && !checks) {
    throw UsageError("cannot tell which branch this job is for: the checkout is on none", "Name it with --branch.");
  }
  sandbox::require_sandbox();
  client.refresh(stop, job.branch);

  const machine::Options settings{.policy = {.ci_branch = job.branch},
                                  .once = true,
                                  .share_network = options.share_network.value_or(!job.shares_machine),
                                  .limits = options.limits,
                                  .lease = std::chrono::seconds(options.lease)};
  const auto is_on_hub = [&](const std::string& branch) { return !client.hub().tips().of(branch).empty(); };
  const auto warn_of_token = [&](const std::string& branch) {
    if (ci::pushes_with_job_token(client, job)) console.warn(ci::how_to_start_checks(job.host, branch));
  };
  if (checks) {
    // A fork's branch is not on the hub, and no job of ours saves to it.
    if (ci::check(client, job, settings, console, stop) && job.source != job.branch && is_on_hub(job.source)) {
      console.say(fmt::format("The job of the branch {} saves these files.", job.source));
      warn_of_token(job.source);
    }
  } else if (host_names_branch || is_on_hub(job.branch)) {
    // Requests seldom come from the default branch, and one that does gets the warning from its own check.
    if (ci::work(client, settings, console, news_of, stop) && job.branch != client.hub().tips().default_branch) {
      warn_of_token(job.branch);
    }
  } else {
    throw Error(fmt::format("the hub has no branch {}", job.branch), "Push it, or name another with --branch.");
  }
  if (stop.stop_requested()) console.fail("The job was stopped before its end.");
  if (console.has_said_anything()) return;
  console.say(checks ? "Nothing to check: no change needs a run."
                     : fmt::format("Nothing is waiting on {}.", job.branch));
}

}  // namespace

int ci_job(const CiOptions& options) {
  const ci::JobFacts job = job_of(options);
  if (job.host != ci::Host::other || std::getenv("CI") != nullptr) ci::trust_checkout(options.in);
  const std::stop_token stop = os::stop_on_signals();
  ci::Console console(job);
  // An error can quote a file's name or the hub's words, so it too goes through the console.
  try {
    run_job(options, job, console, stop);
  } catch (const UsageError&) {
    throw;
  } catch (const hub::Refusal& refusal) {
    console.fail(fmt::format("{}\n{}", refusal.what(), ci::how_to_allow_pushes(job.host)));
  } catch (const Error& problem) {
    console.fail(fmt::format("{}\n{}", problem.what(), problem.cure()));
  }
  console.write_summary();
  return console.has_failed() ? 1 : 0;
}

}  // namespace runner::cli

#include "runner/ci/job.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "runner/secrets/mask.hpp"
#include "runner/text.hpp"

namespace runner::ci {
namespace {

namespace fs = std::filesystem;
using os::variable;

std::string first_set(const char* name, const char* other) {
  return variable(variable(name).empty() ? other : name);
}

// Empty unless `text` starts with `prefix`.
std::string after(std::string_view prefix, const std::string& text) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : "";
}

JobFacts actions_job(Host host, const char* machine) {
  const std::string ref = variable("GITHUB_REF");
  JobFacts job{.host = host,
               .machine = machine,
               .branch = after("refs/heads/", ref),
               .tag = after("refs/tags/", ref),
               .source = variable("GITHUB_HEAD_REF"),
               .token_mark = variable("RUNNER_JOB_TOKEN"),
               // Gitea's runners are all self-hosted, and give the job a container of its own.
               .shares_machine = host == Host::github && variable("RUNNER_ENVIRONMENT") == "self-hosted",
               .summary_file = variable("GITHUB_STEP_SUMMARY")};
  // An action could name it among its secrets.
  os::set_variable("RUNNER_JOB_TOKEN", std::nullopt);
  // As actions/checkout writes it. GitHub's tokens begin with their kind, and jobs and apps have this one.
  if (job.token_mark.empty() && host == Host::github) job.token_mark = "x-access-token:ghs_";
  if (const std::string target = variable("GITHUB_BASE_REF"); !target.empty() || ref.starts_with("refs/pull/")) {
    job.is_request = true;
    job.branch = target;
  } else if (const std::string queued = after("gh-readonly-queue/", job.branch); !queued.empty()) {
    // A merge queue's branch ends in TARGET/pr-NUMBER-COMMIT.
    job.is_request = true;
    job.branch = queued.substr(0, queued.rfind('/'));
  }
  return job;
}

JobFacts gitlab_job() {
  const std::string target =
      first_set("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME");
  // A fork's pipeline sees only the fork's branches, which may be stale, so the base is taken as a commit.
  return {.host = Host::gitlab,
          .machine = "gitlab-ci",
          .branch = target.empty() ? variable("CI_COMMIT_BRANCH") : target,
          .tag = variable("CI_COMMIT_TAG"),
          .is_request = !target.empty() || !variable("CI_MERGE_REQUEST_IID").empty(),
          .base = first_set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"),
          .source = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
          .token_mark = variable("CI_JOB_TOKEN"),
          .shares_machine = variable("CI_SHARED_ENVIRONMENT") == "true"};
}

constexpr std::chrono::seconds helper_limit{10};

// Text that holds the USER:PASSWORD with which Git pushes to `url`, perhaps in base64. Empty if there is none.
std::string credentials_for(machine::Client& client, const std::string& url) {
  constexpr std::string_view name = "authorization:";
  const project::Config config = client.project().config();
  std::string headers;
  for (const auto& [scope, key, value] : config.entries()) {
    if (key.ends_with(".extraheader") && same_but_for_case(value.substr(0, name.size()), name)) headers += value;
  }
  if (!headers.empty()) return headers;

  // This answers with a password in the URL too.
  os::Command fill =
      hub::hub_command(client.hub().settings(), client.hub().repository().folder(), {"credential", "fill"});
  fill.input = fmt::format("url={}\n", url);
  fill.time_limit = helper_limit;
  return replaced(os::run(fill).output, "\npassword=", ":");
}

}  // namespace

JobFacts job_from_environment() {
  // Gitea sets GitHub's variables too.
  if (variable("GITEA_ACTIONS") == "true") return actions_job(Host::gitea, "gitea-actions");
  if (variable("GITHUB_ACTIONS") == "true") return actions_job(Host::github, "github-actions");
  if (variable("GITLAB_CI") == "true") return gitlab_job();
  return {};
}

void trust_checkout(const fs::path& folder) {
  fs::path root = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder));
  while (!fs::exists(root / ".git") && root.has_relative_path()) root = root.parent_path();
  const long count = std::strtol(variable("GIT_CONFIG_COUNT").c_str(), nullptr, 10);
  os::set_variable(fmt::format("GIT_CONFIG_KEY_{}", count), "safe.directory");
  os::set_variable(fmt::format("GIT_CONFIG_VALUE_{}", count), root.string());
  os::set_variable("GIT_CONFIG_COUNT", std::to_string(count + 1));
}

std::string how_to_allow_pushes(Host host) {
  switch (host) {
    case Host::github:
      return "Give the workflow `permissions: contents: write`, and let the checkout keep its credentials.";
    case Host::gitlab:
      return "GitLab's job token cannot push by default: allow it under Settings > CI/CD > Job token permissions, or "
             "set the variable RUNNER_PUSH_TOKEN that the job of `runner init --ci gitlab` reads.";
    default:
      return "Check the project out with a token that may push.";
  }
}

bool pushes_with_job_token(machine::Client& client, const JobFacts& job) {
  if (job.host == Host::other) return false;
  const std::string url = client.project().git({"remote", "get-url", "--push", "--", client.hub().settings().remote});
  const bool is_ssh = !url.starts_with("http://") && !url.starts_with("https://") && !git::git_folder_at(url);
  if (is_ssh) return false;
  const std::string credentials = credentials_for(client, url);
  return credentials.empty() || job.token_mark.empty() ||
         std::ranges::any_of(secrets::spellings_of(job.token_mark),
                             [&](const std::string& spelling) { return credentials.contains(spelling); });
}

std::string how_to_start_checks(Host host, const std::string& branch) {
  if (host == Host::gitlab) {
    return fmt::format(
        "A save that is pushed with the job token starts no pipeline, which can block a merge request from {}.\n"
        "After the save, press \"Run pipeline\" on the request's Pipelines tab.\n"
        "To have pipelines start by themselves, put an access token with the scope write_repository in the variable "
        "RUNNER_PUSH_TOKEN, which the job of `runner init --ci gitlab` reads.",
        branch);
  }
  return fmt::format(
      "A save that is pushed with the job's own token starts no checks, which can block a pull request from {}.\n"
      "After the save, {}close and reopen the request.\n"
      "To have checks start by themselves, give actions/checkout a personal access token as its `token`. The workflow "
      "of `runner init --ci` takes it from the secret RUNNER_PUSH_TOKEN.",
      branch, host == Host::github ? "press \"Approve workflows to run\" in the request, or " : "");
}

}  // namespace runner::ci

// What a CI host's variables and credentials say about this job.
#pragma once

#include <filesystem>
#include <string>

#include "runner/machine/client.hpp"

namespace runner::ci {

enum class Host { other, github, gitea, gitlab };

// What the host's variables say about this job. Anything that they leave open is empty.
struct JobFacts {
  Host host = Host::other;
  std::string machine;  // Its name among the runs.
  std::string branch;
  std::string tag;
  bool is_request = false;      // A pull or merge request, which goes into `branch`.
  std::string base;             // The commit of `branch` that the request rests on.
  std::string source;           // The branch that the request comes from, which may be a fork's.
  std::string token_mark;       // The job's own token, or else text that credentials hold only along with it.
  bool shares_machine = false;  // Its machine outlives it, and may have other people's services.
  std::filesystem::path summary_file;
};

// Takes action.yml's token out of the environment, so call it before starting any thread.
JobFacts job_from_environment();

// Has Git accept the checkout around `folder` whoever owns it, as a job's container often runs as another user than
// the one who cloned. Changes the environment, so call it before starting any thread.
void trust_checkout(const std::filesystem::path& folder);

// How a job on this host gets the right to push.
std::string how_to_allow_pushes(Host host);

// Hosts start no checks for a push that a job makes with its own token, so a request that needs them cannot merge.
// They set a checkout up with that token, so it is true unless the checkout has an SSH key or another password.
bool pushes_with_job_token(machine::Client& client, const JobFacts& job);

// How a request from `branch` gets its checks after such a save, and how to have no need of that.
std::string how_to_start_checks(Host host, const std::string& branch);

}  // namespace runner::ci

#pragma once
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runner/manual/manual.hpp"
#include "runner/sandbox/sandbox.hpp"

// Each command returns the exit status or throws Error. An empty `in` means the project around the current folder.
namespace runner::cli {

struct InitOptions {
  std::filesystem::path in;
  std::string template_name;
  std::string ci;      // The host to write a workflow for.
  std::string source;  // Where that finds runner's source.
  std::string source_ref = "main";
};
int init(const InitOptions& options);

struct LinkOptions {
  std::filesystem::path in;
  std::string url;
};
int link(const LinkOptions& options);

struct SaveOptions {
  std::filesystem::path in;
  std::string message;
  bool allow_large = false;
};
int save(const SaveOptions& options);

struct ProjectOptions {
  std::filesystem::path in;
};
int sync(const ProjectOptions& options);
int check(const ProjectOptions& options);
int diagnose(const ProjectOptions& options);

struct PushOptions {
  std::filesystem::path in;
  bool wait = false;
};
int push(const PushOptions& options);

struct StartOptions {
  std::vector<std::filesystem::path> projects;
  int lease = 600;                // In seconds.
  std::string name;               // Empty: the default name.
  std::vector<std::string> only;  // Empty: no restriction.
  std::string trust = "approved";
  int jobs = 1;
  bool once = false;
  bool share_network = false;
  sandbox::Limits limits;
};
int start(const StartOptions& options);
int service_install(const StartOptions& options);
int service_remove(const ProjectOptions& options);

struct MachinesOptions {
  std::filesystem::path in;
  bool json = false;
};
int machines(const MachinesOptions& options);

struct UiOptions {
  std::filesystem::path in;
  int port = 0;  // 0: a free one.
};
int ui(const UiOptions& options);

struct CiOptions {
  std::filesystem::path in;
  std::string branch;  // Empty: the job's.
  std::string base;
  bool check = false;
  std::optional<bool> share_network;  // Absent: if the job has its machine to itself.
  sandbox::Limits limits;
  int lease = 60;  // Short, since the next job must wait out a cancelled one's.
};
int ci_job(const CiOptions& options);

struct RunsOptions {
  std::filesystem::path in;
  bool json = false;
  std::size_t limit = 100;
  bool all = false;
};
int runs(const RunsOptions& options);

struct RunsLogOptions {
  std::filesystem::path in;
  int number = 0;
  bool follow = false;
};
int runs_log(const RunsLogOptions& options);

struct RunNumberOptions {
  std::filesystem::path in;
  int number = 0;
};
int runs_retry(const RunNumberOptions& options);
int runs_cancel(const RunNumberOptions& options);
int runs_forget(const RunNumberOptions& options);

struct RunsAddOptions {
  std::filesystem::path in;
  std::string action;
  std::vector<std::string> files;
};
int runs_add(const RunsAddOptions& options);

struct RunsWhyOptions {
  std::filesystem::path in;
  std::string file;
};
int runs_why(const RunsWhyOptions& options);

struct SecretOptions {
  std::filesystem::path in;
  std::string name;
  std::string action;
  std::vector<std::string> branches;  // Empty: the default branch.
  std::vector<std::string> surplus;   // Taken only so that no error message repeats a value.
};
int secret_set(const SecretOptions& options);
int secret_list(const ProjectOptions& options);
int secret_remove(const SecretOptions& options);

struct TrustOptions {
  std::filesystem::path in;
  std::string branch;  // Empty: each that has a run waiting for approval.
  bool yes = false;
  std::string expected;  // A version.
  bool list = false;
  std::optional<std::string> withdrawn;  // A version or a branch.
};
int trust_scripts(const TrustOptions& options);

struct RunOptions {
  std::filesystem::path in;
  std::string action;
  std::vector<std::string> files;
  bool share_network = false;
  sandbox::Limits limits;
};
int run(const RunOptions& options);

struct HelpOptions {
  std::vector<std::string> topic;
};
int help(const HelpOptions& options);

struct ManualOptions {
  std::string format = "man";
};
int print_manual(const ManualOptions& options);

struct CompletionOptions {
  std::string shell;
};
int completion(const CompletionOptions& options);

// Runs the command that the arguments name, and returns its exit status. Throws Error.
int dispatch(int argc, char** argv);

// Of every command, `lod` included.
manual::Usage program_usage();

}  // namespace runner::cli

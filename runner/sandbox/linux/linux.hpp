// The parts of the two Linux back ends.
#pragma once

#include <map>
#include <set>

#include "runner/sandbox/backend.hpp"

namespace runner::sandbox {

// What a sandbox sees of this machine: read-only, and at the same paths as outside.
class VisiblePaths {
 public:
  // The system, without the owner's home and `hidden`.
  explicit VisiblePaths(const std::vector<std::filesystem::path>& hidden);

  // Adds a file or folder and the links that lead to it, but never a private folder. Returns its real path if it
  // exists.
  std::optional<std::filesystem::path> show(const std::filesystem::path& path);
  // Adds the program that PATH finds for `name`, with its installation and its interpreter.
  void show_tool(std::string_view name);
  bool shows(const std::filesystem::path& real_path) const;
  bool shows_any_of(const std::filesystem::path& real_folder) const;
  // Whether a folder is, or holds, the home or a hidden folder.
  bool is_private(const std::filesystem::path& real_path) const;

  std::vector<std::string> bubblewrap_arguments() const;
  // The files and folders that are shown with all they hold. A folder that holds a hidden one gives way to its entries.
  std::vector<std::filesystem::path> whole_parts() const;

 private:
  void add_whole_parts(const std::filesystem::path& path, std::vector<std::filesystem::path>& parts) const;
  std::optional<std::filesystem::path> resolve(const std::filesystem::path& path, int links_left);

  std::set<std::filesystem::path> private_;
  std::map<std::filesystem::path, bool> shown_;  // The innermost entry that holds a path decides.
  std::map<std::filesystem::path, std::filesystem::path> links_;
};

// A sandbox's way out, through slirp4netns, to all of IPv4 but this machine's loopback and link-local addresses.
class Network {
 public:
  // Connects the network namespace of `process`. Throws Error with the reason where that cannot be done.
  explicit Network(int process);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

 private:
  os::Descriptor lifeline_;  // slirp4netns ends when this closes, however we end.
  std::unique_ptr<os::Child> slirp_;
};

// The resolv.conf for such a sandbox, given this machine's.
std::string resolver_settings(std::string_view own);

// It looks at intervals, since cgroups need the administrator's help and no rlimit adds up several processes or files.
std::unique_ptr<Monitor> start_monitor(const Request& request, int process,
                                       std::function<void(const Breach&)> on_breach);

}  // namespace runner::sandbox

// bubblewrap, and Landlock with seccomp for where namespaces are forbidden.
#include <array>
#include <csignal>
#include <ranges>

#include <fcntl.h>
#include <unistd.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "runner/os/posix.hpp"
#include "runner/sandbox/linux/linux.hpp"
#include "runner/sandbox/linux/processes.hpp"
#include "runner/text.hpp"

namespace runner::sandbox {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

void append(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

class LinuxBackend : public Backend {
 public:
  explicit LinuxBackend(const Request& request) : request_(request) {}

  std::unique_ptr<Monitor> monitor(int process, std::function<void(const Breach&)> on_breach) const override {
    return start_monitor(request_, process, std::move(on_breach));
  }

 protected:
  bool wants_network() const { return request_.action.network && request_.action.has_script(); }
  bool shares_network() const { return wants_network() && request_.share_network; }

  VisiblePaths visible_paths() const {
    auto hidden = request_.hidden;
    hidden.insert(hidden.end(),
                  {request_.workspace, request_.scratch, os::data_folder().parent_path(), os::state_folder()});
    VisiblePaths visible(hidden);
    for (const std::string& tool : request_.action.has_script() ? request_.action.tools : Arguments())
      visible.show_tool(tool);
    return visible;
  }

  // As steps see them. `runner` is alone in its folder.
  static void add_places(worker::Instructions& instructions, const fs::path& program, const fs::path& home,
                         const fs::path& temporary, const fs::path& exchange) {
    std::string& path = instructions.environment["PATH"];
    path = fmt::format("{}:{}{}/usr/local/bin:/usr/bin:/bin", program.parent_path().string(), path,
                       path.empty() ? "" : ":");
    instructions.built_in_environment = {{"HOME", home}, {"TMPDIR", temporary}};
    instructions.environment.insert(instructions.built_in_environment.begin(), instructions.built_in_environment.end());
    instructions.program = program;
    instructions.folder = exchange;
  }

  const Request& request_;
};

class Bubblewrap : public LinuxBackend {
 public:
  using LinuxBackend::LinuxBackend;

  static os::Finished try_it() {
    Arguments arguments = isolation();
    append(arguments, VisiblePaths({}).bubblewrap_arguments());
    append(arguments, {"/bin/sh", "-c", ":"});
    return os::run({.arguments = arguments, .detached = true});
  }

  os::Command command(worker::Instructions& instructions) override {
    // They lie where no tool is installed, since tools keep their own paths.
    const fs::path top = "/run/runner", workspace = top / "workspace", program = top / "bin/runner";
    Arguments arguments = isolation();
    if (shares_network()) arguments.emplace_back("--share-net");
    append(arguments, {"--bind", request_.workspace, workspace, "--chdir", workspace});
    for (const fs::path& inside : {fs::path("/tmp"), fs::path("/dev/shm"), top / "home", top / "exchange"}) {
      fs::create_directory(request_.scratch / inside.filename());
      append(arguments, {"--bind", request_.scratch / inside.filename(), inside});
    }
    append(arguments, {"--bind", own_settings(top / "home"), "/etc"});
    append(arguments, visible_paths().bubblewrap_arguments());
    append(arguments,
           {"--ro-bind", os::runner_program(), program, "--ro-bind", os::private_folder(), top / "lib/runner"});
    append(arguments,
           {"--remount-ro", "/dev", "--remount-ro", "/etc", "--remount-ro", "/", "--info-fd", "4", program, "worker"});
    add_places(instructions, program, top / "home", "/tmp", top / "exchange");
    return {.arguments = arguments, .detached = true, .descriptors = {lifeline_.reader.get(), info_.get()}};
  }

  std::optional<Error> connect(int process) override {
    // The kernel signals a pipe's owner when its last writer closes, so bubblewrap and the worker die with us. Until
    // now no step has run, and the worker would have ended by itself.
    const int reader = lifeline_.reader.get();
    if (fcntl(reader, F_SETOWN, process) != 0 || fcntl(reader, F_SETSIG, SIGKILL) != 0 ||
        fcntl(reader, F_SETFL, O_ASYNC) != 0) {
      os::throw_errno("tie the sandbox to runner");
    }
    if (!wants_network() || shares_network()) return std::nullopt;
    try {
      lseek(info_.get(), 0, SEEK_SET);
      network_.emplace(nlohmann::json::parse(os::read_all(info_.get())).at("child-pid").get<int>());
      return std::nullopt;
    } catch (const Error& failure) {
      return Error(
          fmt::format("Steps have no network, since it cannot be kept apart from this machine's own services: {}",
                      failure.what()),
          "Install slirp4netns and allow /dev/net/tun, or pass --share-network to let steps reach those services too.");
    }
  }

 private:
  // Not --die-with-parent: a bubblewrap that dies as it starts leaves its child waiting for good.
  static Arguments isolation() {
    return {"bwrap", "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--as-pid-1", "--new-session",
            "--clearenv", "--hostname", "localhost", "--dev", "/dev", "--proc", "/proc",
            // Root needs no capability to change the kernel's settings.
            "--ro-bind", "/proc/sys", "/proc/sys"};
  }

  // /etc starts with files of our own, in place of those that describe this machine and its users.
  fs::path own_settings(const fs::path& home) const {
    const fs::path folder = request_.scratch / "etc";
    os::write_file(folder / "passwd", fmt::format("runner:x:{}:{}::{}:/bin/sh\n", getuid(), getgid(), home.string()));
    os::write_file(folder / "group", fmt::format("runner:x:{}:\n", getgid()));
    os::write_file(folder / "nsswitch.conf", "hosts: files dns\n");
    if (wants_network()) {
      const std::string own = os::try_read_file("/etc/resolv.conf").value_or("");
      os::write_file(folder / "resolv.conf", shares_network() ? own : resolver_settings(own));
    }
    return folder;
  }

  os::Pipe lifeline_ = os::make_pipe();
  // bubblewrap describes the sandbox here. A pipe would kill it with SIGPIPE once we are gone.
  os::Descriptor info_ = os::memory_file("");
  std::optional<Network> network_;
};

class Confined : public LinuxBackend {
 public:
  using LinuxBackend::LinuxBackend;

  static os::Finished try_it() {
    Arguments arguments = confine(VisiblePaths({}));
    append(arguments, {"--", "/bin/sh", "-c", ":"});
    return os::run({.arguments = arguments, .detached = true});
  }

  os::Command command(worker::Instructions& instructions) override {
    const fs::path scratch = fs::canonical(request_.scratch), program = scratch / "bin/runner";
    fs::create_directory(program.parent_path());
    fs::create_symlink(os::runner_program(), program);
    const VisiblePaths visible = visible_paths();
    Arguments arguments = confine(visible);
    for (const fs::path& folder :
         {fs::canonical(request_.workspace), scratch / "home", scratch / "tmp", scratch / "exchange"}) {
      fs::create_directory(folder);
      append(arguments, {"--write", folder});
    }
    if (shares_network()) arguments.emplace_back("--network");
    append(arguments, {"--", os::runner_program(), "worker", confined_word});
    instructions.environment["PATH"] = without_closed_folders(instructions.environment["PATH"], visible);
    add_places(instructions, program, scratch / "home", scratch / "tmp", scratch / "exchange");
    // Git gives up where the system's settings exist and cannot be read.
    instructions.environment.insert({{"GIT_CONFIG_NOSYSTEM", "1"}, {"GIT_ATTR_NOSYSTEM", "1"}});
    return {.arguments = arguments, .folder = request_.workspace, .detached = true};
  }

  std::optional<Error> connect(int) override {
    if (!wants_network() || shares_network()) return std::nullopt;
    return Error("Steps have no network, since this sandbox cannot keep it apart from this machine's own services",
                 "Pass --share-network to let steps reach those services too.");
  }

 private:
  static Arguments confine(VisiblePaths visible) {
    // bubblewrap gives steps their own of these. /proc's folders of processes stay closed: their command lines hold
    // tokens.
    for (const char* path : {"/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/resolv.conf", "/proc/cpuinfo",
                             "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/filesystems",
                             "/proc/sys/vm", "/dev/random", "/dev/urandom"}) {
      visible.show(path);
    }
    visible.show(os::runner_program());
    visible.show(os::private_folder());
    Arguments arguments{os::private_folder() / "confine"};
    for (const fs::path& path : visible.whole_parts()) append(arguments, {"--read", path});
    for (const char* path : {"/dev/null", "/dev/zero", "/dev/full"}) append(arguments, {"--write", path});
    return arguments;
  }

  // A closed folder on PATH would hide the system's programs of the same names, and mislead Python about its home.
  static std::string without_closed_folders(std::string_view path, const VisiblePaths& visible) {
    Arguments kept;
    for (const auto entry : std::views::split(path, ':')) {
      const fs::path folder(entry.begin(), entry.end());
      std::error_code missing;
      const fs::path real = fs::canonical(folder, missing);
      if (folder.is_relative() || missing || visible.shows_any_of(real)) kept.push_back(folder);
    }
    return fmt::to_string(fmt::join(kept, ":"));
  }
};

constexpr const char* no_sandbox_cure =
    "Install bubblewrap, and let it make user namespaces. On Ubuntu 24.04 and later: sudo sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0. In Docker: --privileged.\n"
    "Or use Linux 5.19 or later with `landlock` in /sys/kernel/security/lsm, and for a container Docker 23 or later.";

std::optional<std::string> failure_of(const os::Finished& trial) {
  if (trial.ok()) return std::nullopt;
  if (trial.errors.empty()) return fmt::format("exit status {}", trial.status);
  return first_line(trial.errors);
}

std::optional<std::string> choose() {
  auto first = os::find_program("bwrap") ? failure_of(Bubblewrap::try_it()) : "it is not installed";
  const auto second = first ? failure_of(Confined::try_it()) : std::nullopt;
  if (!second) return first;
  throw Error(fmt::format("steps need a sandbox, and this machine offers neither bubblewrap ({}) nor Landlock ({})",
                          *first, *second),
              no_sandbox_cure);
}

// Nothing where it works.
const std::optional<std::string>& why_not_bubblewrap() {
  static const auto reason = choose();
  return reason;
}

}  // namespace

std::string require_sandbox() {
  const auto& reason = why_not_bubblewrap();
  return reason ? fmt::format("Landlock and seccomp, in place of bubblewrap ({})", *reason) : "bubblewrap";
}

std::unique_ptr<Backend> make_backend(const Request& request) {
  if (!why_not_bubblewrap()) return std::make_unique<Bubblewrap>(request);
  auto confined = std::make_unique<Confined>(request);
  confined->announcement = fmt::format("Sandbox: {}.\n", require_sandbox());
  return confined;
}

}  // namespace runner::sandbox

// A systemd user unit that keeps `runner start` running.
#include <fmt/ranges.h>

#include "runner/cli/commands.hpp"
#include "runner/machine/client.hpp"
#include "runner/os/os.hpp"
#include "runner/sandbox/sandbox.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

constexpr const char* unit_name = "runner.service";

std::filesystem::path unit_file() {
  return os::config_folder().parent_path() / "systemd/user" / unit_name;
}

// See systemd.syntax(7). `%` starts a specifier everywhere, and `$` a variable in a command line.
std::string unit_word(std::string_view text, bool in_command) {
  std::string word = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      word += fmt::format("\\x{:02x}", byte);
    } else {
      word.append(byte == '%' || (byte == '$' && in_command) ? 2 : 1, static_cast<char>(byte));
    }
  }
  return word + '"';
}

std::vector<std::string> start_command(const StartOptions& options) {
  std::vector<std::string> words{os::runner_program(), "start", fmt::format("--jobs={}", options.jobs),
                                 fmt::format("--lease={}", options.lease)};
  for (const std::filesystem::path& folder : options.projects) {
    // Mistakes show now, and not in the journal.
    const machine::Client client(project::Project::around(folder), options.name);
    words.push_back("--in=" + client.project().root().string());
  }
  if (!options.only.empty()) words.push_back(fmt::format("--only={}", fmt::join(options.only, ",")));
  if (options.trust == "all") words.emplace_back("--trust=all");
  if (options.share_network) words.emplace_back("--share-network");
  const sandbox::Limits &limits = options.limits, usual;
  if (limits.memory != usual.memory) words.push_back(fmt::format("--max-memory={}", limits.memory));
  if (limits.disk != usual.disk) words.push_back(fmt::format("--max-disk={}", limits.disk));
  if (limits.processes != usual.processes) words.push_back(fmt::format("--max-processes={}", limits.processes));
  return words;
}

std::string unit_text(const StartOptions& options) {
  std::string text = "[Unit]\nDescription=runner: runs projects' actions\n\n[Service]\nExecStart=";
  for (const std::string& word : start_command(options)) text += unit_word(word, true) + ' ';
  text.back() = '\n';
  // A service gets none of the shell's environment, and must find the same tools and folders.
  for (const char* name : {"PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}) {
    if (const char* value = std::getenv(name))
      text += fmt::format("Environment={}\n", unit_word(fmt::format("{}={}", name, value), false));
  }
  return text +
         "# Only runner gets SIGTERM, so that its Git can still hand the claims back.\nKillMode=mixed\n"
         "Restart=on-failure\nRestartSec=10\n\n[Install]\nWantedBy=default.target\n";
}

void systemctl(std::vector<std::string> arguments, const std::string& cure) {
  if (!os::find_program("systemctl")) throw Error("this machine has no systemd", cure);
  arguments.insert(arguments.begin(), {"systemctl", "--user"});
  const os::Finished finished = os::run({.arguments = arguments});
  if (finished.ok()) return;
  throw Error(fmt::format("`{}` failed: {}", fmt::join(arguments, " "), first_line(finished.errors)), cure);
}

}  // namespace

int service_install(const StartOptions& options) {
  const std::string text = unit_text(options);
  sandbox::require_sandbox();
  os::write_file(unit_file(), text);
  fmt::print("Wrote {}\n", unit_file().string());
  const std::string cure =
      "The unit is in place: `systemctl --user enable --now runner` starts it from a login session.";
  try {
    systemctl({"daemon-reload"}, cure);
    systemctl({"enable", unit_name}, cure);
    systemctl({"restart", unit_name}, cure);
  } catch (const Error& failure) {
    fmt::print("It is not running yet, since {}\n{}\n", failure.what(), failure.cure());
    return 0;
  }
  fmt::print(
      "This machine is switched on, now and whenever you log in. `loginctl enable-linger` keeps it on after you "
      "log out, and `journalctl --user -u runner` shows what it does.\n");
  return 0;
}

int service_remove(const ProjectOptions&) {
  if (!std::filesystem::exists(unit_file())) throw Error("the service is not installed");
  systemctl({"disable", "--now", unit_name}, fmt::format("If it is not running, delete {}.", unit_file().string()));
  std::filesystem::remove(unit_file());
  fmt::print("The service is stopped and removed.\n");
  return 0;
}

}  // namespace runner::cli

#include "runner/sandbox/view.hpp"

#include <algorithm>
#include <array>

#include "runner/os/user_folders.hpp"
#include "runner/sandbox/environment.hpp"

namespace runner::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

// /etc also holds the machine's keys and tokens, so only what programs need to work is taken from it.
constexpr auto system_paths = std::to_array<const char*>({"/usr",
                                                          "/bin",
                                                          "/sbin",
                                                          "/lib",
                                                          "/lib32",
                                                          "/lib64",
                                                          "/nix/store",
                                                          "/sys/devices/system/cpu",
                                                          "/etc/alternatives",
                                                          "/etc/ld.so.cache",
                                                          "/etc/localtime",
                                                          "/etc/os-release",
                                                          "/etc/hosts",
                                                          "/etc/protocols",
                                                          "/etc/services",
                                                          "/etc/mime.types",
                                                          "/etc/fonts",
                                                          "/etc/ssl/certs",
                                                          "/etc/ssl/cert.pem",
                                                          "/etc/ssl/openssl.cnf",
                                                          "/etc/ca-certificates/extracted",
                                                          "/etc/crypto-policies",
                                                          "/etc/pki/ca-trust",
                                                          "/etc/pki/tls/certs",
                                                          "/etc/pki/tls/cert.pem",
                                                          "/etc/pki/tls/openssl.cnf"});

// Settings without which a system's package of the same name does not run.
constexpr auto settings_prefixes =
    std::to_array<std::string_view>({"java", "ImageMagick-", "texmf", "python3", "perl"});

bool holds(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

View::View(const std::vector<fs::path>& hidden) {
  std::error_code ignored;
  for (const char* path : system_paths) show(path);
  for (const auto& entry : fs::directory_iterator("/etc", ignored)) {
    const std::string name = entry.path().filename();
    if (std::ranges::any_of(settings_prefixes, [&](auto prefix) { return name.starts_with(prefix); })) show(entry);
  }
  auto folders = hidden;
  folders.push_back(os::home_folder());
  for (const auto& folder : folders) {
    const auto real = fs::canonical(folder, ignored);
    if (!fs::is_directory(real, ignored)) continue;
    private_.insert(real);
    // A system account's home may be /bin or /usr/sbin, which steps cannot do without.
    if (shows(real) && !holds(real, "/usr/bin") && real != "/usr/sbin") shown_[real] = false;
  }
  for (const auto& path : certificate_paths()) show(path);
}

std::optional<fs::path> View::show(const fs::path& path) {
  auto real = path.is_absolute() ? resolve(path, most_links) : std::nullopt;
  if (real && !shows(*real) && !is_private(*real)) shown_[*real] = true;
  return real;
}

bool View::shows(const fs::path& real_path) const {
  for (auto path = real_path; path.has_relative_path(); path = path.parent_path()) {
    if (const auto entry = shown_.find(path); entry != shown_.end()) return entry->second;
  }
  return false;
}

bool View::shows_any_of(const fs::path& real_folder) const {
  const auto is_there = [&](const auto& entry) { return entry.first.parent_path() == real_folder; };
  return shows(real_folder) || std::ranges::any_of(shown_, is_there) || std::ranges::any_of(links_, is_there);
}

bool View::is_private(const fs::path& real_path) const {
  return !real_path.has_relative_path() ||
         std::ranges::any_of(private_, [&](const auto& folder) { return holds(real_path, folder); });
}

std::optional<fs::path> View::resolve(const fs::path& path, int links_left) {
  fs::path real = "/";
  for (const auto& part : path.relative_path()) {
    if (part.empty() || part == ".") continue;
    real = part == ".." ? real.parent_path() : real / part;
    std::error_code failure;
    const auto status = fs::symlink_status(real, failure);
    if (failure) return std::nullopt;
    if (!fs::is_symlink(status)) continue;
    const auto target = real.parent_path() / fs::read_symlink(real, failure);
    const auto resolved = failure || links_left == 0 ? std::nullopt : resolve(target, links_left - 1);
    if (!resolved) return std::nullopt;
    links_[real] = *resolved;
    real = *resolved;
  }
  return real;
}

std::vector<std::string> View::bubblewrap_arguments() const {
  std::vector<std::string> arguments;
  // A map lists a folder before what it holds.
  for (const auto& [path, is_shown] : shown_) {
    if (!is_shown) {
      arguments.insert(arguments.end(), {"--tmpfs", path});
    } else if (!shows(path.parent_path())) {
      arguments.insert(arguments.end(), {"--ro-bind", path, path});
    }
  }
  for (const auto& [link, target] : links_) {
    if (!shows(link)) arguments.insert(arguments.end(), {"--symlink", target, link});
  }
  return arguments;
}

std::vector<fs::path> View::whole_parts() const {
  std::vector<fs::path> parts;
  for (const auto& [path, is_shown] : shown_) {
    if (!shows(path.parent_path())) add_whole_parts(path, parts);
  }
  return parts;
}

void View::add_whole_parts(const fs::path& path, std::vector<fs::path>& parts) const {
  if (!shows(path)) return;
  if (std::ranges::none_of(shown_, [&](const auto& entry) { return !entry.second && holds(path, entry.first); })) {
    return parts.push_back(path);
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path, ignored)) add_whole_parts(entry, parts);
}

}  // namespace runner::sandbox

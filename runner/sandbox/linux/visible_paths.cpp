#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#include "runner/sandbox/linux/linux.hpp"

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

constexpr int most_interpreters = 4;

// The parts of an installation or a version manager that hold code. Settings and tokens lie beside them, or in etc.
constexpr auto installed_parts = std::to_array<const char*>(
    {"bin", "sbin", "lib", "lib64", "libexec", "include", "share", "ssl/cacert.pem", "ssl/cert.pem", "ssl/openssl.cnf",
     "pyvenv.cfg", "shims", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"});

bool is_named_after(const fs::path& folder, const fs::path& program) {
  return strcasestr(folder.filename().c_str(), program.stem().c_str()) != nullptr;
}

// An unpacked download, such as blender-4.2/blender.
void show_unpacked(VisiblePaths& visible, const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != "etc" && !entry.is_symlink(ignored)) visible.show(entry);
  }
}

void show_prefix(VisiblePaths& visible, const fs::path& prefix) {
  if (prefix.filename() == ".local") {
    // Shared by all of the owner's programs: `share` holds their data, and `bin` the owner's own scripts.
    visible.show(prefix / "lib");
  } else if (!visible.is_private(prefix)) {
    for (const char* part : installed_parts) visible.show(prefix / part);
  }
}

void show_installation(VisiblePaths& visible, const fs::path& program) {
  fs::path packages;
  for (const auto& part : program) {
    packages /= part;
    if (part != "node_modules") continue;
    visible.show(packages);
    return;
  }
  const auto folder = program.parent_path();
  const auto name = folder.filename();
  if (name == "bin" || name == "sbin" || name == "shims" || name == "condabin" || name == "libexec") {
    show_prefix(visible, folder.parent_path());
  } else if (!visible.is_private(folder) && is_named_after(folder, program)) {
    show_unpacked(visible, folder);
  }
}

// The program that a script's `#!` line names, directly or through env.
std::optional<fs::path> interpreter_of(const fs::path& script) {
  std::array<char, 256> line{};
  std::ifstream(script).getline(line.data(), line.size());
  if (!std::string_view(line.data()).starts_with("#!")) return std::nullopt;
  std::istringstream words(line.data() + 2);
  for (std::string word; words >> word;) {
    if (!word.ends_with("/env") && !word.starts_with('-') && !word.contains('=')) return os::find_program(word);
  }
  return std::nullopt;
}

void show_program(VisiblePaths& visible, const fs::path& program) {
  std::error_code ignored;
  const auto real = fs::canonical(program, ignored);
  if (!visible.shows(real)) show_installation(visible, real);
  // A virtual environment's python is a link out of it.
  const auto prefix = fs::canonical(program.parent_path(), ignored).parent_path();
  if (fs::exists(prefix / "pyvenv.cfg", ignored)) show_prefix(visible, prefix);
  visible.show(program);
}

}  // namespace

VisiblePaths::VisiblePaths(const std::vector<fs::path>& hidden) {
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

std::optional<fs::path> VisiblePaths::show(const fs::path& path) {
  auto real = path.is_absolute() ? resolve(path, most_links) : std::nullopt;
  if (real && !shows(*real) && !is_private(*real)) shown_[*real] = true;
  return real;
}

bool VisiblePaths::shows(const fs::path& real_path) const {
  for (auto path = real_path; path.has_relative_path(); path = path.parent_path()) {
    if (const auto entry = shown_.find(path); entry != shown_.end()) return entry->second;
  }
  return false;
}

bool VisiblePaths::shows_any_of(const fs::path& real_folder) const {
  const auto is_there = [&](const auto& entry) { return entry.first.parent_path() == real_folder; };
  return shows(real_folder) || std::ranges::any_of(shown_, is_there) || std::ranges::any_of(links_, is_there);
}

bool VisiblePaths::is_private(const fs::path& real_path) const {
  return !real_path.has_relative_path() ||
         std::ranges::any_of(private_, [&](const auto& folder) { return holds(real_path, folder); });
}

std::optional<fs::path> VisiblePaths::resolve(const fs::path& path, int links_left) {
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

std::vector<std::string> VisiblePaths::bubblewrap_arguments() const {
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

std::vector<fs::path> VisiblePaths::whole_parts() const {
  std::vector<fs::path> parts;
  for (const auto& [path, is_shown] : shown_) {
    if (!shows(path.parent_path())) add_whole_parts(path, parts);
  }
  return parts;
}

void VisiblePaths::add_whole_parts(const fs::path& path, std::vector<fs::path>& parts) const {
  if (!shows(path)) return;
  if (std::ranges::none_of(shown_, [&](const auto& entry) { return !entry.second && holds(path, entry.first); })) {
    return parts.push_back(path);
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path, ignored)) add_whole_parts(entry, parts);
}

void VisiblePaths::show_tool(std::string_view name) {
  auto program = os::find_program(name);
  for (int depth = 0; program && depth <= most_interpreters; ++depth) {
    show_program(*this, *program);
    program = interpreter_of(*program);
  }
}

}  // namespace runner::sandbox

#include "runner/sandbox/tools.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#include "runner/os/process.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr int most_interpreters = 4;

// The parts of an installation or a version manager that hold code. Settings and tokens lie beside them, or in etc.
constexpr auto installed_parts = std::to_array<const char*>(
    {"bin", "sbin", "lib", "lib64", "libexec", "include", "share", "ssl/cacert.pem", "ssl/cert.pem", "ssl/openssl.cnf",
     "pyvenv.cfg", "shims", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"});

bool is_named_after(const fs::path& folder, const fs::path& program) {
  return strcasestr(folder.filename().c_str(), program.stem().c_str()) != nullptr;
}

// An unpacked download, such as blender-4.2/blender.
void show_unpacked(View& view, const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != "etc" && !entry.is_symlink(ignored)) view.show(entry);
  }
}

void show_prefix(View& view, const fs::path& prefix) {
  if (prefix.filename() == ".local") {
    // Shared by all of the owner's programs: `share` holds their data, and `bin` the owner's own scripts.
    view.show(prefix / "lib");
  } else if (!view.is_private(prefix)) {
    for (const char* part : installed_parts) view.show(prefix / part);
  }
}

void show_installation(View& view, const fs::path& program) {
  fs::path packages;
  for (const auto& part : program) {
    packages /= part;
    if (part != "node_modules") continue;
    view.show(packages);
    return;
  }
  const auto folder = program.parent_path();
  const auto name = folder.filename();
  if (name == "bin" || name == "sbin" || name == "shims" || name == "condabin" || name == "libexec") {
    show_prefix(view, folder.parent_path());
  } else if (!view.is_private(folder) && is_named_after(folder, program)) {
    show_unpacked(view, folder);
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

void show_program(View& view, const fs::path& program) {
  std::error_code ignored;
  const auto real = fs::canonical(program, ignored);
  if (!view.shows(real)) show_installation(view, real);
  // A virtual environment's python is a link out of it.
  const auto prefix = fs::canonical(program.parent_path(), ignored).parent_path();
  if (fs::exists(prefix / "pyvenv.cfg", ignored)) show_prefix(view, prefix);
  view.show(program);
}

}  // namespace

void show_tool(View& view, std::string_view name) {
  auto program = os::find_program(name);
  for (int depth = 0; program && depth <= most_interpreters; ++depth) {
    show_program(view, *program);
    program = interpreter_of(*program);
  }
}

std::vector<std::string> missing_tools(const actions::Action& action) {
  std::vector<std::string> missing;
  std::ranges::copy_if(action.tools, std::back_inserter(missing),
                       [](const auto& name) { return name != "runner" && !os::find_program(name); });
  return missing;
}

}  // namespace runner::sandbox

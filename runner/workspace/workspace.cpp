#include "runner/workspace/workspace.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <mutex>
#include <ranges>

#include <fcntl.h>
#include <fmt/core.h>
#include <strings.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;

void require_inner_path(std::string_view path) {
  const auto is_bad = [](const auto& range) {
    const std::string part(range.begin(), range.end());
    return part.empty() || part == "." || part == ".." || strcasecmp(part.c_str(), ".git") == 0;
  };
  if (path.empty() || path.contains('\0') || std::ranges::any_of(std::views::split(path, '/'), is_bad)) {
    throw Error(fmt::format("{} is not a path that a project's file may have", os::shown(path)));
  }
}

}  // namespace

struct Workspace::State {
  fs::path folder;
  Given given;
  std::mutex mutex;
  // In the past, so that any write changes it, however coarse the file system's clock.
  timespec given_time{.tv_sec = std::time(nullptr) - 5, .tv_nsec = 0};
};

Workspace::Workspace(const fs::path& folder) : state_(std::make_unique<State>()) {
  fs::create_directories(folder);
  state_->folder = fs::canonical(folder);
}

Workspace::~Workspace() = default;

const fs::path& Workspace::folder() const {
  return state_->folder;
}

void Workspace::add(std::string_view path, std::string_view bytes, bool executable) {
  require_inner_path(path);
  const auto fail = [&] { os::throw_errno(fmt::format("put {} into the workspace", os::shown(path))); };
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const std::scoped_lock lock(state_->mutex);
    const auto [name, is_new] = state_->given.folders.emplace(path.substr(0, slash));
    if (is_new && mkdir((folder() / *name).c_str(), 0755) != 0 && errno != EEXIST) fail();
  }
  const os::Descriptor file(
      open((folder() / path).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, executable ? 0755 : 0644));
  const std::array times{state_->given_time, state_->given_time};
  Given::File given{.status = {}, .hash = std::hash<std::string_view>()(bytes)};
  if (!file || !os::write_all(file.get(), bytes) || futimens(file.get(), times.data()) != 0 ||
      fstat(file.get(), &given.status) != 0) {
    fail();
  }
  const std::scoped_lock lock(state_->mutex);
  state_->given.files.insert_or_assign(std::string(path), given);
}

Survey Workspace::survey(const actions::Action& action, const InProject& in_project) const {
  return compare(folder(), state_->given, action, in_project);
}

std::string Workspace::read(std::string_view path) const {
  require_inner_path(path);
  if (!os::is_plain_file(folder(), path)) {
    throw Error(fmt::format("cannot read {}: it is missing, or is not a plain file", os::shown(path)));
  }
  return os::read_file(folder() / path);
}

}  // namespace runner::workspace

#include "runner/os/files.hpp"

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/error.hpp"

namespace runner::os {

namespace fs = std::filesystem;

std::expected<std::string, std::errc> try_read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::unexpected(std::errc{errno});
  return try_read_all(file.get());
}

std::string read_file(const fs::path& path) {
  auto bytes = try_read_file(path);
  if (bytes) return std::move(*bytes);
  throw Error(fmt::format("cannot read {}: {}", path.string(), std::make_error_code(bytes.error()).message()));
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const fs::path draft = path.parent_path() / fmt::format(".runner-{}.tmp", gettid());
  std::ofstream file(draft, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  fs::remove(draft, ignored);
  throw Error(fmt::format("cannot write {}: {}", path.string(), cause));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) entries.push_back(*entry);
  return entries;
}

bool is_older_than(const fs::path& path, std::chrono::seconds age) {
  std::error_code gone;
  return fs::last_write_time(path, gone) < fs::file_time_type::clock::now() - age && !gone;
}

void touch(const fs::path& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

bool is_plain_file(const fs::path& root, const fs::path& path) {
  fs::path reached = root;
  fs::file_status status;
  for (const auto& part : path) {
    std::error_code missing;
    status = fs::symlink_status(reached /= part, missing);
    if (fs::is_symlink(status)) return false;
  }
  return fs::is_regular_file(status);
}

void remove_tree(const fs::path& path) noexcept {
  std::error_code failure;
  fs::remove_all(path, failure);
  if (!failure) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add | fs::perm_options::nofollow, failure);
  for (const fs::path& entry : entries_of(path)) {
    if (fs::is_directory(fs::symlink_status(entry, failure))) remove_tree(entry);
  }
  fs::remove_all(path, failure);
}

}  // namespace runner::os

// What the standard library does alike on every system.
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::os {

namespace fs = std::filesystem;

void throw_errno(std::string_view act) {
  throw Error(fmt::format("cannot {}: {}", act, std::strerror(errno)));
}

std::string read_file(const fs::path& path) {
  auto bytes = try_read_file(path);
  if (bytes) return std::move(*bytes);
  throw Error(fmt::format("cannot read {}: {}", path.string(), std::make_error_code(bytes.error()).message()));
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const fs::path draft = path.parent_path() / fmt::format(".runner-{}.tmp", random_token());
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

bool tells_of_full_disk(std::string_view words) {
  // Go and Node begin them with a small letter, and Git has words of its own.
  return words.contains("o space left on device") || words.contains("isk quota exceeded") ||
         words.contains("Out of diskspace");
}

Finished run(const Command& command) {
  return Child(command).wait();
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) {
  return is_interactive(stream) && variable("TERM") != "dumb";
}

std::string painted(Tone tone, std::string_view text, std::FILE* stream) {
  if (tone == Tone::plain || text.empty() || !variable("NO_COLOR").empty() || !is_terminal(stream)) {
    return std::string(text);
  }
  // The terminal's own palette, which suits its background.
  constexpr std::array colour_codes{"0", "1", "2", "32", "36", "33", "1;31"};
  return fmt::format("\033[{}m{}\033[0m", colour_codes.at(std::to_underlying(tone)), text);
}

void print_line(const std::string& line, std::FILE* stream) {
  std::fprintf(stream, "%s\n", line.c_str());
  std::fflush(stream);
}

int report(const std::exception& failure) {
  std::fflush(stdout);
  fmt::print(stderr, "{} {}\n", painted(Tone::bad, "error:", stderr), failure.what());
  const auto* error = dynamic_cast<const Error*>(&failure);
  if (error != nullptr && !error->cure().empty()) fmt::print(stderr, "{}\n", error->cure());
  return dynamic_cast<const UsageError*>(&failure) != nullptr ? 2 : 1;
}

StatusLine::StatusLine(std::string text) : text_(std::move(text)) {
  if (is_terminal(stderr)) painter_ = std::jthread([this](const std::stop_token& stop) { paint(stop); });
}

StatusLine::~StatusLine() {
  painter_ = {};
  erase_status();
}

void StatusLine::set(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (text_.empty()) start_ = std::chrono::steady_clock::now();
  text_ = std::move(text);
  if (text_.empty()) erase_status();
  timer_.notify_one();
}

std::unique_lock<std::mutex> StatusLine::hide() {
  std::unique_lock lock(mutex_);
  erase_status();
  return lock;
}

void StatusLine::paint(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  constexpr auto first_after = 500ms, then_every = 100ms;
  std::unique_lock lock(mutex_);
  while (timer_.wait(lock, stop, [&] { return !text_.empty(); })) {
    if (timer_.wait_for(lock, stop, then_every, [&] { return stop.stop_requested(); })) return;
    const auto spent = std::chrono::steady_clock::now() - start_;
    if (!text_.empty() && spent >= first_after) draw_status(fmt::format("{} s, {}", spent / 1s, printable(text_)));
  }
}

}  // namespace runner::os

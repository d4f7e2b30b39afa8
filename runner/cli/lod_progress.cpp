#include "runner/cli/lod_progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "runner/cli/lod_report.hpp"

namespace runner::cli {

namespace {

using namespace std::chrono_literals;
using lodchain::Activity;

constexpr auto first_after = 500ms, then_every = 100ms;
constexpr std::string_view erase_line = "\r\033[K", no_wrapping = "\033[?7l", wrapping = "\033[?7h";

std::atomic<bool> is_drawn = false;

bool can_redraw() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void put(std::string_view text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace

Progress::Progress(size_t jobs) : jobs_(jobs) {
  if (!can_redraw()) return;
  painter_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto is_over = [&] { return stop.stop_requested(); };
    for (auto delay = first_after; !timer_.wait_for(lock, stop, delay, is_over); delay = then_every) draw();
  });
}

Progress::~Progress() {
  painter_ = {};
  erase();
}

void Progress::note(const lodchain::Job& job, Activity activity) {
  const std::scoped_lock lock(mutex_);
  under_way_[&job] = activity;
  if (activity == Activity::done) done_ += under_way_.erase(&job);
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  erase();
  return lock;
}

void Progress::erase() {
  if (is_drawn.exchange(false)) put(erase_line);
}

void Progress::draw() const {
  if (is_in_background()) return;
  std::string line = fmt::format("{} s", (std::chrono::steady_clock::now() - start_) / 1s);
  if (jobs_ > 1) line += fmt::format(", {} of {} done", done_, jobs_);
  for (const auto& [job, activity] : under_way_) {
    line += fmt::format(", {} {}", activity == Activity::reading ? "reading" : "cutting", job->mesh.string());
  }
  is_drawn = true;
  put(fmt::format("{}{}{}{}", erase_line, no_wrapping, one_line(line), wrapping));
}

}  // namespace runner::cli

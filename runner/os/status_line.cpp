#include "runner/os/status_line.hpp"

#include <atomic>

#include <fmt/core.h>
#include <unistd.h>

#include "runner/os/terminal.hpp"
#include "runner/os/text.hpp"

namespace runner::os {
namespace {

using namespace std::chrono_literals;

constexpr auto first_after = 500ms, then_every = 100ms;
constexpr std::string_view erase_line = "\r\033[K", no_wrapping = "\033[?7l", wrapping = "\033[?7h";

std::atomic<bool> is_drawn = false;

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void put(std::string_view text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace

StatusLine::StatusLine(std::string text) : text_(std::move(text)) {
  if (is_terminal(stderr)) painter_ = std::jthread([this](const std::stop_token& stop) { paint(stop); });
}

StatusLine::~StatusLine() {
  painter_ = {};
  erase();
}

void StatusLine::set(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (text_.empty()) start_ = std::chrono::steady_clock::now();
  text_ = std::move(text);
  if (text_.empty()) erase();
  timer_.notify_one();
}

std::unique_lock<std::mutex> StatusLine::hide() {
  std::unique_lock lock(mutex_);
  erase();
  return lock;
}

void StatusLine::erase() {
  if (is_drawn.exchange(false)) put(erase_line);
}

void StatusLine::paint(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (timer_.wait(lock, stop, [&] { return !text_.empty(); })) {
    if (timer_.wait_for(lock, stop, then_every, [&] { return stop.stop_requested(); })) return;
    const auto spent = std::chrono::steady_clock::now() - start_;
    if (text_.empty() || spent < first_after || is_in_background()) continue;
    is_drawn = true;
    put(fmt::format("{}{}{} s, {}{}", erase_line, no_wrapping, spent / 1s, printable(text_), wrapping));
  }
}

}  // namespace runner::os

// The terminal, and the signals that come from it.
#include <atomic>
#include <csignal>
#include <iostream>

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "runner/os/posix.hpp"

namespace runner::os {
namespace {

constexpr std::string_view erase_line = "\r\033[K", no_wrapping = "\033[?7l", wrapping = "\033[?7h";
std::atomic<bool> has_status = false;

constexpr int paste_milliseconds = 50;

// We take the keys ourselves: the terminal would cut a line at 4,095 bytes, and Ctrl-C would leave its echo off.
class SilentTerminal {
 public:
  SilentTerminal() {
    if (tcgetattr(STDIN_FILENO, &before_) != 0) throw_errno("use the terminal");
    termios silent = before_;
    silent.c_lflag &= ~static_cast<tcflag_t>(ECHO | ICANON | ISIG);
    silent.c_cc[VMIN] = 1;
    silent.c_cc[VTIME] = 0;
    if (tcsetattr(STDIN_FILENO, TCSANOW, &silent) != 0) throw_errno("hide what is typed");
  }
  SilentTerminal(const SilentTerminal&) = delete;
  SilentTerminal& operator=(const SilentTerminal&) = delete;
  ~SilentTerminal() {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before_);
    write_all(STDERR_FILENO, "\n");
  }

  std::string read_line() const {
    std::string line;
    for (unsigned char key = 0; read(STDIN_FILENO, &key, 1) == 1 && key != before_.c_cc[VINTR];) {
      if (key == '\n' || key == before_.c_cc[VEOF]) return line;
      if (key == before_.c_cc[VKILL]) {
        line.clear();
      } else if (key == before_.c_cc[VERASE] || key == '\b') {
        while (!line.empty() && (static_cast<unsigned char>(line.back()) & 0xc0U) == 0x80) line.pop_back();
        if (!line.empty()) line.pop_back();
      } else {
        line += static_cast<char>(key);
      }
    }
    throw Error("no value was given");
  }

 private:
  termios before_{};
};

// Swallows the rest of a paste, which the shell would otherwise run.
bool more_was_pasted() {
  bool more = false;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
  for (char key = 0; poll(&input, 1, paste_milliseconds) == 1 && read(STDIN_FILENO, &key, 1) == 1;) {
    more = more || key != '\n';
  }
  return more;
}

// Each side writes its own and then reads the other's, so at least one of them sees both.
std::atomic<int> holders = 0, received = 0;

void end_if_due() {
  const int number = received;
  if (number == 0 || holders > 0) return;
  erase_status();
  // A shell stops its loop only for a child that the signal itself ended.
  std::signal(number, SIG_DFL);
  std::raise(number);
  _exit(128 + number);  // The first process of a container outlives that.
}

void on_signal(int number) {
  received = number;
  end_if_due();
}

void let_go() {
  --holders;
  end_if_due();
  while (received != 0) pause();
}

}  // namespace

bool is_interactive(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

void write_log(std::string_view text) {
  write_all(STDERR_FILENO, text);
}

std::string ask(std::string_view prompt) {
  std::cout << prompt << std::flush;
  // What was typed before the question is no answer to it.
  tcflush(STDIN_FILENO, TCIFLUSH);
  std::string answer;
  std::getline(std::cin, answer);
  return answer;
}

std::string ask_unseen(std::string_view prompt) {
  const SilentTerminal terminal;
  write_all(STDERR_FILENO, prompt);
  std::string line = terminal.read_line();
  if (more_was_pasted()) throw Error("the prompt takes one line", "Give a longer value on standard input: `< FILE`.");
  return line;
}

void draw_status(std::string_view text) {
  if (const pid_t foreground = tcgetpgrp(STDERR_FILENO); foreground > 0 && foreground != getpgrp()) return;
  has_status = true;
  write_all(STDERR_FILENO, std::string(erase_line).append(no_wrapping).append(text).append(wrapping));
}

void erase_status() {
  if (has_status.exchange(false)) write_all(STDERR_FILENO, erase_line);
}

std::stop_token stop_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // `nohup` asks for a closed terminal to be ignored.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  std::stop_source source;
  std::thread([signals, source]() mutable {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    sigwait(&signals, &signal);
    _exit(128 + signal);
  }).detach();
  return source.get_token();
}

void defer_signals() {
  struct sigaction deferred{}, before{};
  deferred.sa_handler = on_signal;
  deferred.sa_flags = SA_RESTART | SA_NODEFER;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    sigaction(number, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(number, &deferred, nullptr);
  }
}

Uninterrupted::Uninterrupted() {
  ++holders;
  if (received != 0) let_go();
}

Uninterrupted::~Uninterrupted() {
  let_go();
}

}  // namespace runner::os

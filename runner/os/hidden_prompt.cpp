#include "runner/os/hidden_prompt.hpp"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "runner/os/descriptor.hpp"
#include "runner/os/error.hpp"

namespace runner::os {
namespace {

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

}  // namespace

std::string ask_unseen(std::string_view prompt) {
  const SilentTerminal terminal;
  write_all(STDERR_FILENO, prompt);
  std::string line = terminal.read_line();
  if (more_was_pasted()) throw Error("the prompt takes one line", "Give a longer value on standard input: `< FILE`.");
  return line;
}

}  // namespace runner::os

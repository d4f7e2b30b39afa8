#include "runner/ci/console.hpp"

#include <cctype>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/ranges.h>

#include "runner/os/os.hpp"
#include "runner/sandbox/log.hpp"
#include "runner/text.hpp"

namespace runner::ci {
namespace {

// GitHub drops a summary of more than 1 MiB.
constexpr std::size_t summary_limit = 900 << 10;

using os::print_line;

// GitLab's markers need control characters, which printable text lacks. GitHub obeys `##[` anywhere in a line.
std::vector<std::string> inert_lines(std::string_view text) {
  std::istringstream stream(replaced(sandbox::log_text(text), "##[", "## ["));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string inert(std::string_view text, std::string_view line_end) {
  return fmt::to_string(fmt::join(inert_lines(text), line_end));
}

std::string command_data(std::string_view text) {
  return replaced(replaced(inert(text, "\n"), "%", "%25"), "\n", "%0A");
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : inert(text, "\n")) {
    if (std::ispunct(static_cast<unsigned char>(letter)) != 0) escaped += '\\';
    escaped += letter;
  }
  return replaced(escaped, "\n", "<br>");
}

}  // namespace

void Console::open_fold(std::string_view title) {
  const std::scoped_lock lock(mutex_);
  close_fold();
  in_fold_ = true;
  ++folds_;
  if (takes_workflow_commands()) {
    print_line("::group::" + command_data(title));
  } else if (job_.host == Host::gitlab) {
    print_line(fmt::format("\033[0Ksection_start:{}:runner_{}[collapsed=true]\r\033[0K{}", std::time(nullptr), folds_,
                           inert(title, " ")));
  } else {
    print_line(inert(title, " "));
  }
}

void Console::close_fold() {
  if (!std::exchange(in_fold_, false)) return;
  if (takes_workflow_commands()) print_line("::endgroup::");
  if (job_.host == Host::gitlab) {
    print_line(fmt::format("\033[0Ksection_end:{}:runner_{}\r\033[0K", std::time(nullptr), folds_));
  }
}

void Console::output(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  // The bar keeps a line from starting with `::`, even after blanks.
  for (const std::string& line : inert_lines(lines)) print_line("| " + line);
}

void Console::tell(std::string_view level, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  close_fold();
  failed_ = failed_ || level == "error";
  summary_.push_back(fmt::format("- {}{}\n", level.empty() ? "" : fmt::format("**{}:** ", level), markdown_text(text)));
  if (level.empty()) {
    print_line(inert(text, "\n| "));
  } else if (job_.host == Host::github) {
    print_line(fmt::format("::{}::{}", level, command_data(text)));
  } else {
    print_line(fmt::format("{}: {}", level, inert(text, "\n| ")));
  }
}

void Console::say(std::string_view text) {
  tell("", text);
}

void Console::warn(std::string_view text) {
  tell("warning", text);
}

void Console::fail(std::string_view text) {
  tell("error", text);
}

void Console::write_summary() const {
  if (job_.summary_file.empty()) return;
  std::string page = fmt::format("### runner {}\n\n", failed_ ? "failed" : "passed");
  for (const std::string& item : summary_) {
    if (page.size() + item.size() > summary_limit) {
      page += "- The job's log has the rest.\n";
      break;
    }
    page += item;
  }
  std::ofstream(job_.summary_file, std::ios::app) << page;
}

}  // namespace runner::ci

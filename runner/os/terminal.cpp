#include "runner/os/terminal.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "runner/os/error.hpp"
#include "runner/os/variable.hpp"

namespace runner::os {

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb";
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

}  // namespace runner::os

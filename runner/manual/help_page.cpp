#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "runner/manual/pages.hpp"
#include "runner/os/terminal.hpp"

namespace runner::manual {
namespace {

using os::Tone;

constexpr std::size_t page_width = 80;
constexpr std::size_t widest_label = 26;

// For text that starts in column `indent`.
std::string wrapped(const std::string& text, std::size_t indent = 0) {
  std::string lines;
  std::size_t column = indent;
  std::istringstream words(text);
  for (std::string word; words >> word; column += word.size()) {
    if (column > indent) {
      const bool fits = column + 1 + word.size() <= page_width;
      lines += fits ? " " : '\n' + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
  }
  return lines + '\n';
}

std::string heading(const std::string& title) {
  return '\n' + painted(Tone::strong, title + ':') + '\n';
}

std::string entry(const std::string& label, std::size_t width, const std::string& help) {
  const std::string gap =
      label.size() > width ? '\n' + std::string(width + 4, ' ') : std::string(width + 2 - label.size(), ' ');
  return "  " + painted(Tone::busy, label) + gap + wrapped(help, width + 4);
}

std::string list_of_commands(const Usage& usage) {
  std::size_t width = 0;
  for (const Usage& command : usage.commands) width = std::max(width, command.name.size());
  std::string text;
  std::string_view group;
  for (const Usage& command : usage.commands) {
    if (command.group != group) text += heading(command.group);
    group = command.group;
    text += entry(command.name, width, command.summary);
  }
  return text;
}

std::string list_of_arguments(const Usage& usage) {
  std::size_t width = 0;
  for (const Argument& argument : usage.arguments()) {
    if (const std::size_t size = argument.label().size(); size <= widest_label) width = std::max(width, size);
  }
  const auto list = [&](const char* title, const std::vector<Argument>& arguments) {
    std::string text = arguments.empty() ? "" : heading(title);
    for (const Argument& argument : arguments) text += entry(argument.label(), width, argument.help);
    return text;
  };
  return list("Arguments", usage.positionals) + list("Options", usage.options);
}

}  // namespace

std::string help_page(const Usage& usage) {
  std::string text = wrapped(usage.summary + '.');
  text += fmt::format("\n{} {}\n", painted(Tone::strong, "Usage:"), usage.synopsis());
  text += list_of_commands(usage) + list_of_arguments(usage);
  for (const std::string& paragraph : usage.paragraphs) text += '\n' + wrapped(paragraph);
  text += heading("Examples");
  for (const std::string& example : usage.examples) text += "  " + example + '\n';
  return text;
}

}  // namespace runner::manual

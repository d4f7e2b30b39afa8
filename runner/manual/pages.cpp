#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "runner/manual/manual.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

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

std::string row(const std::string& left, const std::string& right) {
  return fmt::format("| {} | {} |\n", replaced(left, "|", "\\|"), replaced(right, "|", "\\|"));
}

std::string section(const Usage& usage) {
  std::string text = fmt::format("{}.\n\n```\n{}\n```\n\n", usage.summary, usage.synopsis());
  if (const auto arguments = usage.arguments(); !arguments.empty()) {
    text += "| argument | meaning |\n|---|---|\n";
    for (const Argument& argument : arguments) text += row('`' + argument.label() + '`', argument.help);
    text += '\n';
  }
  for (const std::string& paragraph : usage.paragraphs) text += paragraph + "\n\n";
  return text + fmt::format("```sh\n{}\n```\n", fmt::join(usage.examples, "\n"));
}

// One line of text in roff, with what stands between backticks in bold. See groff_man_style(7).
std::string line(std::string_view text) {
  std::string roff = "\\&";
  bool is_bold = false;
  for (const char letter : text) {
    if (letter == '`') {
      is_bold = !is_bold;
      roff += is_bold ? "\\fB" : "\\fR";
    } else {
      roff += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : letter == '\'' ? "\\(aq" : std::string(1, letter);
    }
  }
  return roff + '\n';
}

std::string body(const Usage& usage) {
  std::string roff = line(usage.summary + '.');
  for (const std::string& paragraph : usage.paragraphs) roff += ".PP\n" + line(paragraph);
  for (const Argument& argument : usage.arguments()) {
    roff += ".TP\n" + line('`' + argument.label() + '`') + line(argument.help);
  }
  roff += ".PP\nExamples:\n.RS 2\n.EX\n";
  for (const std::string& example : usage.examples) roff += line(example);
  return roff + ".EE\n.RE\n";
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

std::string markdown_page(const Usage& program) {
  std::string text = "<!-- Generated: runner manual --format markdown > docs/commands.md -->\n# Commands\n\n";
  text += section(program) + "\n| command | does |\n|---|---|\n";
  for (const Usage& command : program.commands) {
    text += row(fmt::format("[`{0}`](#runner-{0})", command.name), command.summary);
  }
  for (const Usage* usage : program.tree()) {
    if (usage != &program) text += fmt::format("\n## {}\n\n{}", usage->words, section(*usage));
  }
  return text;
}

std::string man_page(const Usage& program, std::string_view version) {
  std::string roff = fmt::format(".TH RUNNER 1 \"\" \"runner {}\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n", version);
  roff += ".SH NAME\nrunner \\- run a Git project's actions, and cut meshes into LOD chains\n";
  roff += ".SH SYNOPSIS\n" + line(program.synopsis()) + ".SH DESCRIPTION\n" + body(program) + ".SH COMMANDS\n";
  for (const Usage* usage : program.tree()) {
    if (usage != &program) roff += ".SS " + line(usage->synopsis()) + body(*usage);
  }
  return roff + ".SH SEE ALSO\n.BR git (1),\n.BR bwrap (1)\n";
}

}  // namespace runner::manual

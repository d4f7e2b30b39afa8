#include <fmt/core.h>

#include "runner/manual/pages.hpp"

namespace runner::manual {
namespace {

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

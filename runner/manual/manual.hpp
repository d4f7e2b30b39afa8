// What the command line's definitions say, as plain data, and the help, the manual and the completions made from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the command line's definitions say, as plain data. Help, the manual and the completions are made from it.
namespace CLI {
class App;
}
// Scripts that complete commands, options and their values.

namespace runner::manual {

struct Argument {
  std::vector<std::string> names;  // "-m" and "--message"; none for a positional one.
  std::string value;               // "DIR"; empty for a flag.
  std::vector<std::string> choices;
  std::string help;
  bool is_required = false;
  bool repeats = false;

  bool takes_file() const { return value.starts_with("FILE"); }
  bool takes_folder() const { return value == "DIR"; }
  // "-m, --message TEXT" or "FILE..."
  std::string label() const;
};

struct Usage {
  std::string name;   // "log"
  std::string words;  // "runner runs log"
  std::string group;
  std::string summary;
  std::vector<std::string> paragraphs;
  std::vector<std::string> examples;
  std::vector<Argument> positionals;
  std::vector<Argument> options;
  std::vector<Usage> commands;
  bool needs_command = false;

  // "runner runs log [OPTIONS] N"
  std::string synopsis() const;
  // Positional ones first.
  std::vector<Argument> arguments() const;
  // This command and all below it, in the order of their definitions.
  std::vector<const Usage*> tree() const;
  // The command that these words lead to from here. Throws UsageError, with the likeliest one, where there is none.
  const Usage& below(const std::vector<std::string>& path) const;
};

// Throws UsageError for a command line that did not parse. A word in `unplaced` is a likelier cause than the parser's
// `mistake`, so the first is named, with what it was probably meant to be.
[[noreturn]] void refuse(const Usage& usage, std::vector<std::string> unplaced, const std::string& mistake);

// The first line of a description is the summary, and each further one a paragraph. A footer holds an example a line.
Usage usage_of(const CLI::App& app);

// Of one command, for standard output.
std::string help_page(const Usage& usage);

// Of every command.
std::string markdown_page(const Usage& program);
std::string man_page(const Usage& program, std::string_view version);

std::string bash_completion(const Usage& program);
std::string zsh_completion(const Usage& program);
std::string fish_completion(const Usage& program);

}  // namespace runner::manual

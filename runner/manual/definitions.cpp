#include "runner/manual/definitions.hpp"

#include <CLI/App.hpp>

namespace runner::manual {
namespace {

std::vector<std::string> parts_of(const std::string& text, char separator) {
  return text.empty() ? std::vector<std::string>() : CLI::detail::split(text, separator);
}

Argument argument_of(const CLI::Option& option) {
  Argument argument{.help = option.get_description(),
                    .is_required = option.get_required(),
                    .repeats = option.get_items_expected_max() > 1};
  for (const std::string& name : option.get_snames()) argument.names.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) argument.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return argument;
  // Checks add to the type's name: "TEXT:{one,other}".
  const std::string type = option.get_type_name();
  argument.value = argument.names.empty() ? option.get_name(true) : type.substr(0, type.find(':'));
  if (const auto open = type.find('{'); open != std::string::npos) {
    argument.choices = parts_of(type.substr(open + 1, type.find('}') - open - 1), ',');
  }
  if (!option.get_default_str().empty()) argument.help += " (default: " + option.get_default_str() + ')';
  return argument;
}

std::string words_of(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : words_of(*app.get_parent()) + ' ' + app.get_name();
}

}  // namespace

Usage usage_of(const CLI::App& app) {
  const auto lines = parts_of(app.get_description(), '\n');
  const std::string words = words_of(app);
  Usage usage{.name = words.substr(words.rfind(' ') + 1),
              .words = words,
              .group = app.get_group(),
              .summary = lines.at(0),
              .paragraphs = {lines.begin() + 1, lines.end()},
              .examples = parts_of(app.get_footer(), '\n'),
              .needs_command = app.get_require_subcommand_min() > 0};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty() || option == app.get_help_ptr()) continue;
    (option->nonpositional() ? usage.options : usage.positionals).push_back(argument_of(*option));
  }
  for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(usage_of(*command));
  return usage;
}

}  // namespace runner::manual

#include <algorithm>
#include <filesystem>
#include <sstream>

#include <fmt/ranges.h>
#include <CLI/App.hpp>

#include "actions/text.hpp"
#include "runner/error.hpp"
#include "runner/manual/manual.hpp"
#include "runner/text.hpp"

namespace runner::manual {
namespace {

// What Git and other tools call our commands.
constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"commit", "save"}, {"pull", "sync"},   {"fetch", "sync"}, {"status", "runs"},     {"list", "runs"},
    {"logs", "log"},    {"remote", "link"}, {"new", "init"},   {"serve", "ui"},        {"web", "ui"},
    {"man", "manual"},  {"rerun", "retry"}, {"rm", "remove"},  {"uninstall", "remove"}};

// A command at any depth, so that `runner log` leads to `runner runs log`.
std::string likely_command(const Usage& usage, std::string_view word) {
  for (const auto& [other, ours] : other_names) {
    if (word == other) word = ours;
  }
  auto below = usage.tree();
  below.erase(below.begin());
  std::ranges::stable_partition(below, [&](const Usage* one) { return one->words == usage.words + ' ' + one->name; });
  std::vector<std::string_view> names;
  names.reserve(below.size());
  for (const Usage* one : below) names.emplace_back(one->name);
  const auto name = actions::nearest(word, names);
  return name ? (*std::ranges::find(below, *name, &Usage::name))->words : "";
}

std::string likely_option(const Usage& usage, std::string_view word) {
  std::vector<std::string_view> names{"--help"};
  for (const Argument& option : usage.options) names.emplace_back(option.names.back());
  return std::string(actions::nearest(word, names).value_or(""));
}

UsageError misuse(const Usage& usage, const std::string& what, const std::string& likely = {}) {
  const std::string topic = usage.words.substr(std::string_view("runner").size());
  return UsageError(printable(what),
                    fmt::format("{}`runner help{}` {}.", likely.empty() ? "" : "Did you mean `" + likely + "`? ", topic,
                                topic.empty() ? "lists the commands" : "shows how to use it"));
}

UsageError unknown_command(const Usage& usage, const std::string& word) {
  return misuse(usage, fmt::format("there is no command `{} {}`", usage.words, word), likely_command(usage, word));
}

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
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

std::string Argument::label() const {
  const std::string shown = choices.empty() ? value : fmt::format("{}", fmt::join(choices, "|"));
  if (names.empty()) return shown + (repeats ? "..." : "");
  return fmt::format("{}{}{}", fmt::join(names, ", "), shown.empty() ? "" : " ", shown);
}

std::string Usage::synopsis() const {
  std::string line = words;
  for (const Argument& option : options) {
    if (option.is_required) line += fmt::format(" {} {}", option.names.front(), option.value);
  }
  if (!std::ranges::all_of(options, &Argument::is_required)) line += " [OPTIONS]";
  for (const Argument& one : positionals) line += one.is_required ? ' ' + one.label() : " [" + one.label() + ']';
  if (!commands.empty()) line += needs_command ? " COMMAND" : " [COMMAND]";
  return line;
}

std::vector<Argument> Usage::arguments() const {
  std::vector<Argument> all = positionals;
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

std::vector<const Usage*> Usage::tree() const {
  std::vector<const Usage*> all{this};
  for (const Usage& one : commands) std::ranges::copy(one.tree(), std::back_inserter(all));
  return all;
}

const Usage& Usage::below(const std::vector<std::string>& path) const {
  const Usage* usage = this;
  for (const std::string& word : path) {
    const auto found = std::ranges::find(usage->commands, word, &Usage::name);
    if (found == usage->commands.end()) throw unknown_command(*usage, word);
    usage = &*found;
  }
  return *usage;
}

void refuse(const Usage& usage, std::vector<std::string> unplaced, const std::string& mistake) {
  std::erase(unplaced, "--");
  if (unplaced.empty()) throw misuse(usage, mistake);
  const std::string& word = unplaced.front();
  if (word.starts_with('-')) {
    const std::string name = word.substr(0, word.find('='));
    throw misuse(usage, fmt::format("`{}` has no option {}", usage.words, name), likely_option(usage, name));
  }
  // Most commands take their project as DIR, so people expect it of all.
  if (std::error_code unreadable;
      usage.name != "runner" && usage.positionals.empty() && std::filesystem::is_directory(word, unreadable)) {
    throw misuse(usage, "the project's folder needs --in before it",
                 fmt::format("{} --in {}", usage.words, shell_word(word)));
  }
  if (!usage.commands.empty()) throw unknown_command(usage, word);
  throw misuse(usage, fmt::format("`{}` has no place for {}", usage.words, shell_word(word)));
}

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

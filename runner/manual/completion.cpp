#include <algorithm>

#include <fmt/ranges.h>

#include "runner/manual/manual.hpp"
#include "runner/text.hpp"

namespace runner::manual {
namespace {

constexpr std::string_view bash_script = R"sh(# bash completion for runner
_runner() {{
  local cur=${{COMP_WORDS[COMP_CWORD]}} prev=${{COMP_WORDS[COMP_CWORD - 1]}}
  local command=runner words='' options='' paths='' i
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${{COMP_WORDS[i - 1]}} == --in ]] && continue
    case "$command ${{COMP_WORDS[i]}}" in
      {commands}) command+=" ${{COMP_WORDS[i]}}" ;;
    esac
  done
  # Bash makes three words of --option=value.
  if [[ $cur == = ]]; then cur=''; elif [[ $prev == = ]]; then prev=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case "$command,$prev" in
{cases}  esac
  if [[ $cur == -* ]]; then words=$options paths=''; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
  # With no reply, Bash itself completes and quotes the paths.
  if [[ $paths ]]; then compopt -o "$paths" 2>/dev/null; fi
  return 0
}}
complete -F _runner runner
)sh";

constexpr std::string_view fish_script = R"sh(# fish completion for runner
function __runner_is
    set -l command runner
    set -l previous
    for word in (commandline -opc)[2..]
        if test "$previous" != --in; and contains -- "$command $word" {}
            set command "$command $word"
        end
        set previous $word
    end
    test "$command" = "$argv"
end
complete -c runner -f
complete -c runner -l help -d 'Explain the command'
)sh";

std::string spaced(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<std::string> quoted_commands(const Usage& program) {
  std::vector<std::string> commands;
  for (const Usage* usage : program.tree()) {
    if (usage != &program) commands.push_back(shell_word(usage->words));
  }
  return commands;
}

// What may stand where no option asks for a value.
Argument positional_of(const Usage& program, const Usage& usage) {
  if (usage.name == "help") {
    Argument topic{.value = "COMMAND"};
    for (const Usage& command : program.commands) topic.choices.push_back(command.name);
    return topic;
  }
  const auto found = std::ranges::find_if(usage.positionals, [](const Argument& one) {
    return one.takes_file() || one.takes_folder() || !one.choices.empty();
  });
  return found == usage.positionals.end() ? Argument() : *found;
}

std::string bash_offer(const Argument& argument) {
  const char* paths = argument.takes_file() ? "default" : argument.takes_folder() ? "dirnames" : "''";
  return fmt::format("words={} paths={}", shell_word(spaced(argument.choices)), paths);
}

std::string bash_cases(const Usage& program, const Usage& usage) {
  std::string cases;
  std::vector<std::string> options{"--help"};
  for (const Argument& option : usage.options) {
    for (const std::string& name : option.names) {
      options.push_back(name);
      if (!option.value.empty()) cases += fmt::format("    '{},{}') {} ;;\n", usage.words, name, bash_offer(option));
    }
  }
  Argument rest = positional_of(program, usage);
  for (const Usage& command : usage.commands) rest.choices.push_back(command.name);
  return cases + fmt::format("    '{},'*) {} options='{}' ;;\n", usage.words, bash_offer(rest), spaced(options));
}

// ":MESSAGE:ACTION" in the language of `_arguments`.
std::string zsh_offer(const Argument& argument) {
  const std::string choices = argument.choices.empty() ? " " : '(' + spaced(argument.choices) + ')';
  return fmt::format(":{}:{}", argument.value,
                     argument.takes_file()     ? "_files"
                     : argument.takes_folder() ? "_files -/"
                                               : choices);
}

std::string zsh_function(const Usage& program, const Usage& usage) {
  std::vector<std::string> specs{"'--help[Explain the command]'"};
  for (const Argument& option : usage.options) {
    for (const std::string& name : option.names) {
      const bool has_value = !option.value.empty();
      specs.push_back(shell_word(fmt::format("*{}{}[{}]{}", name, has_value && name.starts_with("--") ? "=" : "",
                                             replaced(option.help, "]", "\\]"), has_value ? zsh_offer(option) : "")));
    }
  }
  for (const Argument& one : usage.positionals) {
    specs.push_back(
        shell_word((one.repeats ? "*" : "") + zsh_offer(usage.name == "help" ? positional_of(program, usage) : one)));
  }
  const std::string name = '_' + replaced(usage.words, " ", "_");
  if (usage.commands.empty())
    return fmt::format("{}() {{\n  _arguments \\\n    {}\n}}\n", name, fmt::join(specs, " \\\n    "));
  std::string commands;
  for (const Usage& command : usage.commands) commands += "\n    " + shell_word(command.name + ':' + command.summary);
  return fmt::format(R"sh({0}() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a subcommands=({1}
  )
  _arguments -C \
    {2} \
    ': :->command' '*:: :->rest' && return
  case $state in
    command) _describe command subcommands ;;
    rest) (( $+functions[{0}_$words[1]] )) && {0}_$words[1] ;;
  esac
}}
)sh",
                     name, commands, fmt::join(specs, " \\\n    "));
}

std::string fish_offer(const Argument& argument) {
  if (argument.takes_file()) return " -F";
  if (argument.takes_folder()) return " -f -a '(__fish_complete_directories)'";
  return argument.choices.empty() ? " -f" : " -f -a " + shell_word(spaced(argument.choices));
}

std::string fish_lines(const Usage& program, const Usage& usage) {
  const std::string start = fmt::format("complete -c runner -n '__runner_is {}'", usage.words);
  std::string lines = start + fish_offer(positional_of(program, usage)) + '\n';
  for (const Usage& command : usage.commands) {
    lines += fmt::format("{} -a {} -d {}\n", start, command.name, shell_word(command.summary));
  }
  for (const Argument& option : usage.options) {
    lines += start;
    for (const std::string& name : option.names)
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    lines += fmt::format("{} -d {}\n", option.value.empty() ? "" : " -r" + fish_offer(option), shell_word(option.help));
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Usage& program) {
  std::string cases;
  for (const Usage* usage : program.tree()) cases += bash_cases(program, *usage);
  const auto commands = quoted_commands(program);
  return fmt::format(bash_script, fmt::arg("commands", fmt::format("{}", fmt::join(commands, " | "))),
                     fmt::arg("cases", cases));
}

std::string zsh_completion(const Usage& program) {
  std::string script = "#compdef runner\n";
  for (const Usage* usage : program.tree()) script += '\n' + zsh_function(program, *usage);
  // Zsh either loads the file as the body of _runner, or sources it.
  return script + "\nif [[ $funcstack[1] == _runner ]]; then _runner \"$@\"; else compdef _runner runner; fi\n";
}

std::string fish_completion(const Usage& program) {
  std::string script = fmt::format(fish_script, spaced(quoted_commands(program)));
  for (const Usage* usage : program.tree()) script += fish_lines(program, *usage);
  return script;
}

}  // namespace runner::manual

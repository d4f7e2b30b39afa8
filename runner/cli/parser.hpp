#pragma once

#include <functional>
#include <map>
#include <memory>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "runner/cli/commands.hpp"
#include "runner/error.hpp"
#include "runner/manual/manual.hpp"

namespace runner::cli {

// Ties each command's definition to its options and its function. In a header, as CLI11 is slow to compile twice.
class Parser {
 public:
  template <typename Options>
  struct Command {
    CLI::App& app;
    Options& options;
  };

  Parser(const char* description, const char* examples) : root_(description, "runner") {
    root_.footer(examples);
    root_.require_subcommand(0, 1);
    add_in(root_);
  }

  CLI::App& root() { return root_; }
  // The heading in the help for the commands that are added next.
  void begin_group(std::string title) { group_ = std::move(title); }

  // A command that only holds others.
  CLI::App& add_parent(const char* name, const char* description, const char* examples) {
    return *add_app(root_, name, description, examples).require_subcommand(1);
  }

  // The command takes --in if its options have a place for a project.
  template <typename Options>
  Command<Options> add(CLI::App& parent, const char* name, int (*handler)(const Options&), const char* description,
                       const char* examples) {
    CLI::App& app = add_app(parent, name, description, examples);
    const auto options = std::make_shared<Options>();
    if constexpr (requires { options->in; } || requires { options->projects; }) add_in(app);
    handlers_[&app] = [this, handler, options] {
      name_projects(*options);
      return handler(*options);
    };
    return {app, *options};
  }

  void add_folder(CLI::App& app) { app.add_option("DIR", folder_, "The same as --in"); }

  int dispatch(int argc, char** argv) {
    try {
      root_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      fmt::print("{}", help_page(usage_of(chosen())));
      return 0;
    } catch (const CLI::Success& request) {
      return root_.exit(request);
    } catch (const CLI::ParseError& mistake) {
      const CLI::App& app = root_.remaining_size() > 0 ? root_ : chosen();
      manual::refuse(usage_of(app), app.remaining(), mistake.what());
    }
    if (&chosen() != &root_) return handlers_.at(&chosen())();
    fmt::print(stderr, "{}", help_page(program_usage()));
    return 2;
  }

 private:
  CLI::App& add_app(CLI::App& parent, const char* name, const char* description, const char* examples) {
    return *parent.add_subcommand(name, description)->footer(examples)->group(&parent == &root_ ? group_ : "Commands");
  }

  void add_in(CLI::App& app) {
    app.add_option("--in", "The project (default: the one around the current folder)")
        ->type_name("DIR")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([this](const std::string& folder) { in_.push_back(folder); });
  }

  template <typename Options>
  void name_projects(Options& options) {
    if (!folder_.empty()) in_.push_back(folder_);
    if (in_.empty()) in_.emplace_back();
    if constexpr (requires { options.projects; }) {
      options.projects.assign(in_.begin(), in_.end());
    } else if constexpr (requires { options.in; }) {
      if (in_.size() > 1) throw UsageError("the project is named twice", "Give DIR or --in DIR, once.");
      options.in = in_.front();
    }
  }

  static manual::Usage usage_of(const CLI::App& app) {
    return app.get_parent() == nullptr ? program_usage() : usage_of(*app.get_parent()).below({app.get_name()});
  }

  const CLI::App& chosen() const {
    const CLI::App* app = &root_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return *app;
  }

  CLI::App root_;
  std::string group_;
  std::map<const CLI::App*, std::function<int()>> handlers_;
  std::vector<std::string> in_;
  std::string folder_;
};

}  // namespace runner::cli

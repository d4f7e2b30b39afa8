// The grammar of the command line, and the one place that turns an error into a message and an exit status.
#include <cstdio>
#include <functional>
#include <limits>
#include <map>
#include <memory>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "runner/cli/commands.hpp"
#include "runner/os/error.hpp"
#include "runner/os/installation.hpp"
#include "runner/os/process.hpp"

namespace runner::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

constexpr const char* kWalkthrough = R"(From an empty folder to a chain:
  runner init my-game --template roblox
  runner link my-game
  runner start --in my-game             (leave it running in a second terminal)
  cp hero.obj my-game/Characters/
  runner save my-game -m "the hero mesh"
  runner push my-game
  runner runs --in my-game
  runner sync my-game

`runner help COMMAND` explains one command.)";

CLI::Validator from_one() {
  const CLI::Range range(1, std::numeric_limits<int>::max());
  return {
      [range](const std::string& text) { return range(text).empty() ? "" : text + " is not a whole number from 1"; },
      ""};
}

class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", "runner " RUNNER_VERSION);
    app_.footer(kWalkthrough);
    app_.require_subcommand(0, 1);
    add_in(app_);
    add_setting_up();
    add_saving();
    add_start();
    add_ci();
    add_runs();
    add_secret();
    add_trying();
    app_.add_subcommand("lod", "Cut meshes into measured LOD chains, with no project");
    app_.add_subcommand("help", "Explain a command")->add_option("COMMAND", help_topic_);
  }

  int dispatch(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& mistake) {
      throw UsageError(mistake.what(), fmt::format("`runner help{}` shows how to use it.", words_of(chosen())));
    }
    if (app_.got_subcommand("help")) return help();
    if (app_.got_subcommand("lod")) throw UsageError("`lod` takes no project", "Put it first: runner lod FILE");
    if (chosen() != &app_) return handlers_.at(chosen())();
    fmt::print(stderr, "{}", app_.help());
    return kWrongUsage;
  }

 private:
  template <typename Options>
  struct Command {
    CLI::App& app;
    Options& options;
  };

  template <typename Options>
  Command<Options> add(CLI::App& parent, const char* name, int (*handler)(const Options&), const char* summary,
                       const std::string& examples) {
    CLI::App& app = *parent.add_subcommand(name, summary)->footer("Examples:\n  " + examples);
    add_in(app);
    const auto options = std::make_shared<Options>();
    handlers_[&app] = [this, handler, options] {
      if (!folder_.empty()) in_.push_back(folder_);
      if (in_.empty()) in_.emplace_back();
      if constexpr (requires { options->projects; }) {
        options->projects.assign(in_.begin(), in_.end());
      } else {
        if (in_.size() > 1) throw UsageError("the project is named twice", "Give DIR or --in DIR, once.");
        options->in = in_.front();
      }
      return handler(*options);
    };
    return {app, *options};
  }

  void add_in(CLI::App& app) {
    app.add_option("--in", "The project (default: the one around the current folder)")
        ->type_name("DIR")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([this](const std::string& folder) { in_.push_back(folder); });
  }

  void add_folder(CLI::App& app) { app.add_option("DIR", folder_, "The same as --in")->type_name(""); }

  static void add_share_network(CLI::App& app, bool& share) {
    app.add_flag("--share-network", share, "Let steps use this machine's network as it is, local services included");
  }

  static void add_run_number(CLI::App& app, int& number) {
    app.add_option("N", number, "The run's number, as `runner runs` lists it")->required()->check(from_one());
  }

  static void add_action_and_files(CLI::App& app, std::string& action, std::vector<std::string>& files) {
    app.add_option("ACTION", action, "The action's name or file name")->required();
    app.add_option("FILE", files, "The files to run it for (default: all that match)");
  }

  void add_setting_up() {
    const auto made = add(app_, "init", init, "Make a folder a project", "runner init my-game --template roblox");
    add_folder(made.app);
    made.app.add_option("--template", made.options.template_name, "Add an action that cuts LOD chains for Roblox")
        ->check(CLI::IsMember({"roblox"}));
    auto* ci = made.app.add_option("--ci", made.options.ci, "Add a workflow that runs the actions on this host")
                   ->check(CLI::IsMember({"github", "gitlab", "gitea"}));
    made.app.add_option("--source", made.options.source, "runner's source: OWNER/REPOSITORY on GitHub, else a URL")
        ->needs(ci);
    made.app.add_option("--source-ref", made.options.source_ref, "Its branch or tag")->needs(ci)->capture_default_str();

    const auto linked = add(app_, "link", link, "Set the project's hub, where saves are pushed",
                            "runner link my-game\n  runner link my-game git@example.com:studio/my-game.git");
    add_folder(linked.app);
    linked.app.add_option("URL", linked.options.url, "A Git repository (default: a new one on this disk)");
  }

  void add_saving() {
    const auto saved = add(app_, "save", save, "Save every change in the project's folder",
                           "runner save my-game -m \"the hero mesh\"");
    add_folder(saved.app);
    saved.app.add_option("-m,--message", saved.options.message, "What changed")->required();
    saved.app.add_flag("--allow-large", saved.options.allow_large, "Save files over 100 MB, which Git hosts refuse");
    add_folder(add(app_, "push", push, "Send your saves to the hub", "runner push my-game").app);
    add_folder(add(app_, "sync", sync, "Bring the hub's saves into your folder", "runner sync my-game").app);
  }

  void add_start() {
    const auto started =
        add(app_, "start", start, "Switch this machine on: run actions as saves are pushed",
            "runner start --in my-game\n  runner start --in game --in tools --name studio-pc --only team --jobs 4");
    add_machine_options(started.app, started.options);
    started.app.add_flag("--once", started.options.once, "Do what is waiting, then exit");

    CLI::App& service =
        *app_.add_subcommand("service", "Keep this machine switched on with systemd")->require_subcommand(1);
    const auto installed = add(service, "install", service_install, "Run `start` as a systemd user unit",
                               "runner service install --in my-game --jobs 2");
    add_machine_options(installed.app, installed.options);
    add(service, "remove", service_remove, "Stop and remove that unit", "runner service remove");

    const auto listed =
        add(app_, "machines", machines, "List the machines that are switched on", "runner machines --in my-game");
    listed.app.add_flag("--json", listed.options.json, "Print JSON");

    const auto page = add(app_, "ui", ui, "Show the actions, runs and chains in your browser",
                          "runner ui --in my-game\n  runner ui --port 8080");
    add_folder(page.app);
    page.app.add_option("--port", page.options.port, "The port on 127.0.0.1 (default: a free one)")
        ->check(CLI::Range(0, 65535));
  }

  static void add_machine_options(CLI::App& app, StartOptions& options) {
    app.add_option("--name", options.name, "This machine's name (default: the host name)");
    app.add_option("--only", options.only, "Take only these kinds of run")
        ->delimiter(',')
        ->check(CLI::IsMember({"maker", "team"}));
    app.add_option("--jobs", options.jobs, "How many runs at once")->check(from_one())->capture_default_str();
    app.add_option("--lease", options.lease, "How long a silent machine keeps its runs before another takes them")
        ->type_name("SECONDS")
        ->check(from_one())
        ->capture_default_str();
    add_share_network(app, options.share_network);
  }

  void add_ci() {
    const auto [app, options] = add(app_, "ci", ci_job, "In a CI job: run and save what is waiting on its branch",
                                    "runner ci\n  runner ci --check --base main");
    app.add_flag("--check", options.check, "Save nothing; fail if a run would change a file (default on a request)");
    auto* branch = app.add_option("--branch", options.branch, "The branch (default: the job's, else the checkout's)");
    app.add_option("--base", options.base, "Check the checkout as a request into this branch")->excludes(branch);
    app.add_option("--lease", options.lease, "Seconds until the runs of a job that died are taken over")
        ->check(from_one())
        ->capture_default_str();
    app.add_flag("--share-network,!--no-share-network", options.share_network,
                 "Let steps use the job's network as it is, local services included (default: on)");
  }

  void add_runs() {
    const auto [app, options] =
        add(app_, "runs", runs, "List runs, newest first", "runner runs --in my-game\n  runner runs log 1");
    app.add_flag("--json", options.json, "Print JSON");
    auto* limit = app.add_option("--limit", options.limit, "How many to list")->check(from_one());
    app.add_flag("--all", options.all, "List every run")->excludes(limit->capture_default_str());

    const auto log = add(app, "log", runs_log, "Print a run's log", "runner runs log 1 --follow");
    add_run_number(log.app, log.options.number);
    log.app.add_flag("-f,--follow", log.options.follow, "Keep printing until the run ends");
    const auto retry = add(app, "retry", runs_retry, "Queue a run again", "runner runs retry 3");
    add_run_number(retry.app, retry.options.number);
    const auto cancel = add(app, "cancel", runs_cancel, "Stop a run; it saves nothing", "runner runs cancel 3");
    add_run_number(cancel.app, cancel.options.number);
    const auto forget =
        add(app, "forget", runs_forget, "Purge a run's log from the ledger and its history", "runner runs forget 3");
    add_run_number(forget.app, forget.options.number);
    const auto queue =
        add(app, "add", runs_add, "Queue a run without a push", "runner runs add meshes Characters/hero.obj");
    add_action_and_files(queue.app, queue.options.action, queue.options.files);
  }

  void add_secret() {
    CLI::App& secret =
        *app_.add_subcommand("secret", "Grant secrets to actions on this machine")->require_subcommand(1);
    const auto set = add(secret, "set", secret_set, "Grant a value, from standard input or a hidden prompt",
                         "runner secret set API_KEY --action upload\n"
                         "  runner secret set API_KEY --action upload --branches main 'release/*' < key.txt");
    set.app.add_option("NAME", set.options.name, "As the action's `needs.secrets` has it")->required();
    set.app.add_option("--action", set.options.action, "The action that gets it")->required()->type_name("ACTION");
    set.app
        .add_option("--branches", set.options.branches, "The branches whose runs get it (default: the default branch)")
        ->type_name("GLOB");
    set.app.add_option("VALUE", set.options.surplus)->group("");

    add(secret, "list", secret_list, "List this clone's grants, without their values", "runner secret list");
    const auto removed = add(secret, "remove", secret_remove, "Take a grant back", "runner secret remove API_KEY");
    removed.app.add_option("NAME", removed.options.name, "The secret")->required();
    removed.app.add_option("--action", removed.options.action, "Only from this action")->type_name("ACTION");
  }

  void add_trying() {
    const auto [app, options] = add(app_, "run", run, "Try an action on the working folder; saves nothing",
                                    "runner run meshes Characters/hero.obj");
    add_action_and_files(app, options.action, options.files);
    add_share_network(app, options.share_network);
    add_folder(add(app_, "check", check, "Check the action files", "runner check --in my-game").app);
  }

  const CLI::App* chosen() const {
    const CLI::App* app = &app_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return app;
  }

  // " runs log" for that subcommand.
  static std::string words_of(const CLI::App* app) {
    return app->get_parent() == nullptr ? "" : words_of(app->get_parent()) + " " + app->get_name();
  }

  int help() {
    if (help_topic_ == std::vector<std::string>{"lod"}) {
      fmt::print("{}", os::run({.arguments = {os::runner_program(), "lod", "--help"}}).output);
      return 0;
    }
    app_.clear();
    const CLI::App* topic = &app_;
    for (const std::string& word : help_topic_) {
      const auto found = topic->get_subcommands([&](const CLI::App* app) { return app->get_name() == word; });
      if (found.empty()) throw UsageError(fmt::format("there is no command `{}`", word), "`runner help` lists them.");
      topic = found.front();
    }
    fmt::print("{}", topic->help(topic == &app_ ? "" : "runner" + words_of(topic->get_parent())));
    return 0;
  }

  CLI::App app_{"Turns a push into finished assets: runs a project's actions and saves what they make.", "runner"};
  std::map<const CLI::App*, std::function<int()>> handlers_;
  std::vector<std::string> in_;
  std::string folder_;
  std::vector<std::string> help_topic_;
};

int report(const std::exception& failure) {
  std::fflush(stdout);
  fmt::print(stderr, "error: {}\n", failure.what());
  const auto* error = dynamic_cast<const Error*>(&failure);
  if (error != nullptr && !error->cure().empty()) fmt::print(stderr, "{}\n", error->cure());
  return dynamic_cast<const UsageError*>(&failure) != nullptr ? kWrongUsage : kFailed;
}

}  // namespace
}  // namespace runner::cli

int main(int argc, char** argv) {
  try {
    return runner::cli::Grammar().dispatch(argc, argv);
  } catch (const std::exception& failure) {
    return runner::cli::report(failure);
  }
}

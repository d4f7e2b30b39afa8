// Every command, with the text from which its help, the manual and the completions are made.
#include <algorithm>
#include <limits>

#include "runner/cli/commands.hpp"
#include "runner/cli/lod.hpp"
#include "runner/cli/parser.hpp"
#include "runner/manual/manual.hpp"

namespace runner::cli {
namespace {

constexpr const char* program_description =
    "Turns a push into finished assets: runs a project's actions and saves what they make\n"
    "`runner help COMMAND` explains one command. The exit status is 0 when done, 1 when a run, mesh, check or command "
    "failed, and 2 for wrong usage. Colour shows only on a terminal, and not with `NO_COLOR` set or `TERM=dumb`.";

constexpr const char* walkthrough = R"(runner init my-game --template roblox
runner link my-game
runner start --in my-game    # leave it running in a second terminal
cp hero.obj my-game/Characters/
runner save my-game -m "the hero mesh"
runner push my-game --wait   # brings back hero.lod0.obj, hero.lod1.obj, ...
runner ui my-game            # shows the runs and the chain)";

CLI::Validator from_one() {
  const CLI::Range range(1, std::numeric_limits<int>::max());
  return {
      [range](const std::string& text) { return range(text).empty() ? "" : text + " is not a whole number from 1"; },
      ""};
}

CLI::Option* add_count(CLI::App& app, const char* name, auto& count, const char* help, const char* unit = "N") {
  return app.add_option(name, count, help)->type_name(unit)->check(from_one())->capture_default_str();
}

void add_share_network(CLI::App& app, bool& share) {
  app.add_flag("--share-network", share, "Let steps use this machine's network as it is, local services included");
}

void add_size(CLI::App& app, const char* name, std::uint64_t& bytes, const char* help) {
  const auto to_bytes = [](std::string& text) -> std::string {
    std::string mistake = text + " is not a size from 1MB in whole units, such as 500MB or 8GB";
    try {
      CLI::AsSizeValue(false)(text);
    } catch (const CLI::ValidationError&) {
      return mistake;
    }
    return CLI::Range(std::int64_t{1} << 20, std::int64_t{1} << 60)(text).empty() ? "" : mistake;
  };
  app.add_option(name, bytes, help)->type_name("SIZE")->transform(CLI::Validator(to_bytes, ""));
}

void add_limits(CLI::App& app, sandbox::Limits& limits) {
  add_size(app, "--max-memory", limits.memory, "The memory for a run's steps, such as 8GB (default: 3/4 of all)");
  add_size(app, "--max-disk", limits.disk, "The disk space that they may fill (default: 64GB)");
  add_count(app, "--max-processes", limits.processes, "How many processes and threads they may have at once");
}

void add_run_number(const auto& command) {
  command.app.add_option("N", command.options.number, "The run's number, as `runner runs` lists it")
      ->required()
      ->check(from_one());
}

void add_action_and_files(CLI::App& app, std::string& action, std::vector<std::string>& files) {
  app.add_option("ACTION", action, "The action's name, its file's name, or that without `.yml`")->required();
  app.add_option("FILE", files,
                 "The files to run it for (default: all that match). Put `--` before one that starts with `-`, and "
                 "`./` before one that is wrapped in `[` and `]`");
}

void add_machine_options(CLI::App& app, StartOptions& options) {
  app.add_option("--name", options.name, "This machine's name (default: the host name)")->type_name("NAME");
  app.add_option("--only", options.only, "Take only these kinds of run, separated by commas")
      ->delimiter(',')
      ->check(CLI::IsMember({"maker", "team"}));
  app.add_option("--trust", options.trust,
                 "Whose scripts to run: those of the default branch, this clone and `runner trust`, or anyone's")
      ->check(CLI::IsMember({"approved", "all"}))
      ->capture_default_str();
  add_count(app, "--jobs", options.jobs, "How many runs at once");
  add_count(app, "--lease", options.lease, "How long a silent machine keeps its runs before another takes them",
            "SECONDS");
  add_share_network(app, options.share_network);
  add_limits(app, options.limits);
}

int misplaced_lod(const HelpOptions&) {
  throw UsageError("`lod` takes no project", "Put it first: runner lod FILE");
}

class Grammar : public Parser {
 public:
  Grammar() : Parser(program_description, walkthrough) {
    root().set_version_flag("--version", "runner " RUNNER_VERSION, "Print the version");
    add_setting_up();
    add_saving();
    add_runs();
    add_trying();
    add_machines();
    add_trust();
    add_ci();
    add_secret();
    add_help();
  }

 private:
  void add_setting_up() {
    begin_group("Setting up");
    const auto made = add(root(), "init", init,
                          "Make a folder or a Git clone a project\n"
                          "It overwrites nothing. The template adds the LOD action, its schema for editors, "
                          "`Characters/` and the attribute `*.obj -merge`.",
                          "runner init my-game --template roblox\nrunner init --ci github --source studio/runner");
    add_folder(made.app);
    made.app.add_option("--template", made.options.template_name, "Add an action that cuts LOD chains for Roblox")
        ->check(CLI::IsMember({"roblox"}));
    auto* ci = made.app.add_option("--ci", made.options.ci, "Add a workflow that runs the actions on this host")
                   ->check(CLI::IsMember({"github", "gitlab", "gitea"}));
    made.app.add_option("--source", made.options.source, "runner's source: OWNER/REPOSITORY on GitHub, else a URL")
        ->type_name("REPOSITORY")
        ->needs(ci);
    made.app.add_option("--source-ref", made.options.source_ref, "Its branch or tag")
        ->type_name("REF")
        ->needs(ci)
        ->capture_default_str();

    const auto linked = add(root(), "link", link,
                            "Set the project's hub, where saves are pushed\n"
                            "Without `URL` it makes a hub under `$XDG_DATA_HOME/runner/hubs/`, by default in "
                            "`~/.local/share`.",
                            "runner link my-game\nrunner link my-game git@example.com:studio/my-game.git");
    add_folder(linked.app);
    linked.app.add_option("URL", linked.options.url, "A Git URL, a bare repository, or an empty folder to make one in");

    add_folder(add(root(), "doctor", diagnose,
                   "Check this machine and the project, and say how to mend each fault\n"
                   "It checks the installation, Git, Git LFS, the sandbox and its network. In a project it also "
                   "checks the clone, the hub, and each action with its tools and secrets. It changes neither the "
                   "project nor the hub. Warnings alone leave the status 0.",
                   "runner doctor\nrunner doctor my-game")
                   .app);
  }

  void add_saving() {
    begin_group("Working");
    const auto saved = add(root(), "save", save,
                           "Save every change in the project's folder\n"
                           "Plain `git commit`, `git push` and `git pull` do as well as `save`, `push` and `sync`.",
                           "runner save my-game -m \"the hero mesh\"");
    add_folder(saved.app);
    saved.app.add_option("-m,--message", saved.options.message, "What changed")->required();
    saved.app.add_flag("--allow-large", saved.options.allow_large, "Save files over 100 MB, which Git hosts refuse");

    const auto pushed =
        add(root(), "push", push,
            "Send your saves to the hub\n"
            "They go to its branch of the same name, after a sync if you are behind.\n"
            "With `--wait`, the status is 1 if a run failed, was cancelled, or has no machine to take it. Ctrl-C "
            "ends only the waiting, and the same command takes it up again.",
            "runner push my-game\nrunner push my-game --wait");
    add_folder(pushed.app);
    pushed.app.add_flag("-w,--wait", pushed.options.wait, "Follow the runs that the push sets off, then sync");

    add_folder(add(root(), "sync", sync, "Bring the hub's saves into your folder", "runner sync my-game").app);

    const auto page = add(root(), "ui", ui, "Show the actions, runs and chains in your browser",
                          "runner ui --in my-game\nrunner ui --port 8080");
    add_folder(page.app);
    page.app.add_option("--port", page.options.port, "The port on 127.0.0.1 (default: a free one)")
        ->type_name("N")
        ->check(CLI::Range(0, 65535));
  }

  void add_runs() {
    const auto [app, options] =
        add(root(), "runs", runs, "List runs, newest first", "runner runs --in my-game\nrunner runs log 1");
    app.add_flag("--json", options.json, "Print JSON");
    auto* limit = add_count(app, "--limit", options.limit, "How many to list");
    app.add_flag("--all", options.all, "List every run")->excludes(limit);

    const auto log = add(app, "log", runs_log, "Print a run's log", "runner runs log 1 --follow");
    add_run_number(log);
    log.app.add_flag("-f,--follow", log.options.follow, "Keep printing until the run ends");
    add_run_number(add(app, "retry", runs_retry, "Queue a run again", "runner runs retry 3"));
    add_run_number(add(app, "cancel", runs_cancel, "Stop a run; it saves nothing", "runner runs cancel 3"));
    add_run_number(
        add(app, "forget", runs_forget, "Purge a run's log from the ledger and its history", "runner runs forget 3"));
    const auto queue =
        add(app, "add", runs_add, "Queue a run without a push", "runner runs add meshes Characters/hero.obj");
    add_action_and_files(queue.app, queue.options.action, queue.options.files);
    const auto why = add(app, "why", runs_why, "Say why a file is, or is not, up to date on the hub",
                         "runner runs why Characters/hero.obj");
    why.app
        .add_option("FILE", why.options.file,
                    "A mesh, one of its levels or side files, or any file that an action watches")
        ->required();
  }

  void add_trying() {
    begin_group("Trying things out");
    add(root(), "lod", misplaced_lod, "Defined in lod.cpp", "").app.prefix_command();
    const auto [app, options] = add(root(), "run", run, "Try an action on the working folder; saves nothing",
                                    "runner run meshes Characters/hero.obj");
    add_action_and_files(app, options.action, options.files);
    add_share_network(app, options.share_network);
    add_limits(app, options.limits);
    add_folder(add(root(), "check", check, "Check the action files\nWarnings alone leave the status 0.",
                   "runner check --in my-game")
                   .app);
  }

  void add_machines() {
    begin_group("Machines");
    const auto started =
        add(root(), "start", start,
            "Switch this machine on: run actions as saves are pushed\nRepeat `--in` to serve several projects.",
            "runner start --in my-game\nrunner start --in game --in tools --name studio-pc --only team --jobs 4");
    add_machine_options(started.app, started.options);
    started.app.add_flag("--once", started.options.once, "Do what is waiting, then exit");

    CLI::App& service = add_parent("service", "Keep this machine switched on with systemd",
                                   "runner service install --in my-game\nrunner service remove");
    const auto installed = add(service, "install", service_install, "Run `start` as a systemd user unit",
                               "runner service install --in my-game --jobs 2");
    add_machine_options(installed.app, installed.options);
    add(service, "remove", service_remove, "Stop and remove that unit", "runner service remove");

    const auto listed =
        add(root(), "machines", machines, "List the machines that are switched on", "runner machines --in my-game");
    listed.app.add_flag("--json", listed.options.json, "Print JSON");
  }

  void add_trust() {
    const auto [app, options] =
        add(root(), "trust", trust_scripts,
            "Review a branch's scripts, and let this machine run them\n"
            "It shows how `.interlinked/actions/` differs from the default branch's, and asks. An approval is for that "
            "version of the whole folder, on any branch. The status is 1 if a version was shown and not approved.",
            "runner trust\nrunner trust new-hats --in my-game\nrunner trust --withdraw new-hats");
    auto* branch = app.add_option("BRANCH", options.branch, "The branch (default: each with a run that waits for it)");
    auto* yes = app.add_flag("-y,--yes", options.yes, "Approve without asking");
    auto* expected = app.add_option("--expect", options.expected, "Refuse any other version than this one")
                         ->type_name("VERSION")
                         ->check([](const std::string& version) { return version.empty() ? "it is empty" : ""; });
    auto* list = app.add_flag("--list", options.list, "List the approvals")->excludes(branch, yes, expected);
    app.add_option("--withdraw", options.withdrawn, "Take back one version's approval, or all those of a branch")
        ->type_name("NAME")
        ->excludes(branch, yes, expected, list);
  }

  void add_ci() {
    const auto [app, options] = add(root(), "ci", ci_job, "In a CI job: run and save what is waiting on its branch",
                                    "runner ci\nrunner ci --check --base main");
    app.add_flag("--check", options.check, "Save nothing; fail if a run would change a file (default on a request)");
    auto* branch = app.add_option("--branch", options.branch, "The branch (default: the job's, else the checkout's)")
                       ->type_name("NAME");
    app.add_option("--base", options.base, "Check the checkout as a request into this branch")
        ->type_name("NAME")
        ->excludes(branch);
    add_count(app, "--lease", options.lease, "How long until the runs of a job that died are taken over", "SECONDS");
    app.add_flag_function(
        "--share-network,!--no-share-network", [&options](std::int64_t sum) { options.share_network = sum > 0; },
        "Let steps use the job's network as it is, local services included (default: on, unless the machine "
        "outlives the job)");
    add_limits(app, options.limits);
  }

  void add_secret() {
    CLI::App& secret = add_parent("secret", "Grant secrets to actions on this machine",
                                  "runner secret set API_KEY --action upload\nrunner secret list");
    const auto set = add(secret, "set", secret_set, "Grant a value, from standard input or a hidden prompt",
                         "runner secret set API_KEY --action upload\n"
                         "runner secret set API_KEY --action upload --branches main 'release/*' < key.txt");
    set.app.add_option("NAME", set.options.name, "As the action's `needs.secrets` has it")->required();
    set.app.add_option("--action", set.options.action, "The action that gets it")->required()->type_name("ACTION");
    set.app
        .add_option("--branches", set.options.branches, "The branches whose runs get it (default: the default branch)")
        ->type_name("GLOB...");
    set.app.add_option("VALUE", set.options.surplus)->group("");

    add(secret, "list", secret_list, "List this clone's grants, without their values", "runner secret list");
    const auto removed = add(secret, "remove", secret_remove, "Take a grant back", "runner secret remove API_KEY");
    removed.app.add_option("NAME", removed.options.name, "The secret")->required();
    removed.app.add_option("--action", removed.options.action, "Only from this action")->type_name("ACTION");
  }

  void add_help() {
    begin_group("Help");
    const auto helped = add(root(), "help", help, "Explain a command", "runner help push\nrunner help runs log");
    helped.app.add_option("COMMAND", helped.options.topic, "The command (default: list them all)");

    const auto printed = add(root(), "manual", print_manual, "Print the reference of every command",
                             "runner manual | man -l -\nrunner manual --format markdown");
    printed.app
        .add_option("--format", printed.options.format, "A man page, Markdown, or the JSON Schema of action files")
        ->check(CLI::IsMember({"man", "markdown", "schema"}))
        ->capture_default_str();

    const auto completed =
        add(root(), "completion", completion,
            "Print the script that lets a shell complete runner's commands\n"
            "A package installs these. Otherwise, put your shell's line below into its start-up file.",
            "source <(runner completion bash)   # ~/.bashrc\n"
            "source <(runner completion zsh)    # ~/.zshrc, after compinit\n"
            "runner completion fish | source    # ~/.config/fish/config.fish");
    completed.app.add_option("SHELL", completed.options.shell, "The shell")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  }
};

}  // namespace

int dispatch(int argc, char** argv) {
  return Grammar().dispatch(argc, argv);
}

manual::Usage program_usage() {
  manual::Usage program = manual::usage_of(Grammar().root());
  manual::Usage& lod = *std::ranges::find(program.commands, "lod", &manual::Usage::name);
  const std::string group = lod.group;
  lod = lod_usage();
  lod.group = group;
  return program;
}

}  // namespace runner::cli

#include "runner/cli/lod.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "actions/message.hpp"
#include "actions/text.hpp"
#include "lodchain/level_files.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/worker/protocol.hpp"

namespace runner::cli {
namespace {

namespace fs = std::filesystem;
namespace lod_chain = steps::lod_chain;
using actions::Setting;
using lodchain::Activity;
using lodchain::Job;
using Words = std::vector<std::string>;

struct Options {
  Words paths;
  actions::With with;
  bool json = false;
};

actions::GlobList globs_of(const Words& patterns) try {
  return actions::GlobList(patterns);
} catch (const std::invalid_argument& mistake) {
  manual::refuse(lod_usage(), {}, fmt::format("{}: {}", fmt::join(patterns, ","), mistake.what()));
}

actions::Value number_of(const Setting& setting, const std::string& name, const std::string& text) {
  const bool may_be_share = setting.type == Setting::Type::number_or_share;
  if (const auto percent = actions::percentage_in(text); percent && may_be_share) return {*percent, true};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == '\0' && setting.range.allows(number)) return {number};
  throw CLI::ValidationError(name, fmt::format("{} is not {}{}", text, setting.range.wanted(),
                                               may_be_share ? ", or a share of up to 100%" : ""));
}

void add_setting(CLI::App& app, const Setting& setting, actions::Values& values) {
  const std::string key(setting.key), name = "--" + key, help(setting.help);
  const auto take_word = [&, key, name](const std::string& text) {
    values[key] =
        setting.type == Setting::Type::choice ? actions::Value{.words = {text}} : number_of(setting, name, text);
  };
  if (setting.type == Setting::Type::flag) {
    app.add_flag_function(
           name, [&, key](std::int64_t count) { values[key] = actions::Value::of_flag(count > 0); }, help)
        ->take_last();
  } else if (setting.type == Setting::Type::globs) {
    const auto take = [&, key](const Words& words) { values[key] = {.words = globs_of(words).patterns()}; };
    app.add_option_function<Words>(name, take, help + "; can be repeated")->type_name("GLOB")->allow_extra_args(false);
  } else if (setting.type == Setting::Type::choice) {
    app.add_option_function<std::string>(name, take_word, help)
        ->check(CLI::IsMember(Words(setting.choices.begin(), setting.choices.end())));
  } else {
    app.add_option_function<std::string>(name, take_word, help)->type_name(setting.range.is_whole ? "N" : "X");
  }
}

void define(CLI::App& app, Words& paths, actions::Values& values, bool& json) {
  app.name("runner lod");
  app.description(
      "Cut meshes into measured LOD chains, with no project\n"
      "Each chain goes beside its mesh: hero.lod0.obj, hero.lod1.obj and on.");
  app.add_option("FILE", paths,
                 "OBJ, glTF, GLB, FBX or Roblox meshes, or folders to search (default: the variable FILE)");
  for (const Setting& setting : lod_chain::settings_table()) add_setting(app, setting, values);
  app.add_option("--for", "The settings after it are only for meshes whose path matches")->type_name("GLOB");
  app.add_flag("--json", json, "Print the result as JSON");
  app.footer(
      "runner lod hero.fbx --sheet\nrunner lod hat.glb --preset accessory --size 2\n"
      "runner lod Characters --for '**/Hats/**' --preset accessory");
}

// Each --for begins a stretch of the command line that is parsed by itself. Throws CLI::CallForHelp.
Options parse(const Words& arguments) {
  constexpr std::string_view for_option = "--for=";
  Options options;
  std::vector<Words> stretches(1);
  bool only_paths = false;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    only_paths = only_paths || *word == "--";
    if (!only_paths && (word->starts_with(for_option) || (*word == "--for" && word + 1 != arguments.end()))) {
      options.with.overrides.push_back({globs_of({*word == "--for" ? *++word : word->substr(for_option.size())})});
      stretches.emplace_back();
    } else {
      stretches.back().push_back(*word);
    }
  }
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    CLI::App app;
    Words paths;
    define(app, paths, index == 0 ? options.with.values : options.with.overrides[index - 1].values, options.json);
    try {
      app.parse(Words(stretches[index].rbegin(), stretches[index].rend()));
    } catch (const CLI::CallForHelp&) {
      throw;
    } catch (const CLI::ParseError& mistake) {
      manual::refuse(lod_usage(), app.remaining(), mistake.what());
    }
    options.paths.insert(options.paths.end(), paths.begin(), paths.end());
  }
  return options;
}

// Hidden names are passed over: .git, and the ._hero.obj that macOS leaves on shared disks.
std::set<std::string> sources_under(const fs::path& folder) {
  std::set<std::string> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (lodchain::is_source(entry->path()) && !entry->is_directory()) {
      found.insert(entry->path().lexically_normal());
    }
  }
  return found;
}

std::vector<Job> jobs_for(const Words& paths) {
  if (paths.empty()) {
    if (const std::string file = os::variable("FILE"); !file.empty())
      return {{file, os::variable("FILE_KIND") == "deleted"}};
    throw UsageError("no mesh is named, and FILE is not set",
                     "Try `runner lod hero.obj`, or give the step `each: changed`.");
  }
  std::vector<Job> jobs;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& mesh) {
    std::error_code unreadable;
    const fs::path folder = fs::weakly_canonical(fs::absolute(mesh).parent_path(), unreadable);
    if (seen.insert(unreadable ? mesh : folder / mesh.filename()).second) jobs.push_back({mesh});
  };
  for (const std::string& path : paths) {
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      const auto found = sources_under(path);
      if (found.empty()) fmt::print(stderr, "note: no meshes in {}\n", path);
      std::ranges::for_each(found, add);
    } else if (lodchain::format_of(path) != nullptr) {
      add(path);
    } else {
      throw UsageError(fmt::format("{} is neither a folder nor a mesh", path),
                       "Name a folder, or an .obj, .glb, .gltf, .fbx or .mesh file.");
    }
  }
  return jobs;
}

// Says which meshes are being read and cut.
class Progress : public os::StatusLine {
 public:
  explicit Progress(size_t jobs) : jobs_(jobs) {}

  void note(const Job& job, Activity activity) {
    const std::scoped_lock lock(mutex_);
    under_way_[&job] = activity;
    if (activity == Activity::done) done_ += under_way_.erase(&job);
    Words parts;
    if (jobs_ > 1) parts.push_back(fmt::format("{} of {} done", done_, jobs_));
    for (const auto& [busy, doing] : under_way_) {
      parts.push_back(fmt::format("{} {}", doing == Activity::reading ? "reading" : "cutting", busy->mesh.string()));
    }
    set(fmt::format("{}", fmt::join(parts, ", ")));
  }

 private:
  size_t jobs_, done_ = 0;
  std::map<const Job*, Activity> under_way_;
  std::mutex mutex_;
};

std::vector<lodchain::Outcome> cut(std::span<const Job> jobs, const Options& options) {
  lod_chain::SignalGuard guard;
  lod_chain::warm_up(jobs.size() == 1);
  lod_chain::isolate_fbx();
  std::vector<lodchain::Outcome> outcomes;
  Progress progress(jobs.size());
  const auto print = [&](const lodchain::Outcome& outcome) {
    const lod_chain::Report report = lod_chain::report_of(outcomes.emplace_back(outcome), options.json);
    const auto hidden = progress.hide();
    std::fputs(report.chain.c_str(), stdout);
    std::fflush(stdout);
    std::fputs(report.remarks.c_str(), stderr);
  };
  lodchain::run_jobs(jobs, lod_chain::settings_for(options.with), print, [&](const Job& job, Activity activity) {
    guard.note(job, activity);
    progress.note(job, activity);
  });
  return outcomes;
}

// For a script that calls this command: the scores go into IFILE_OUTPUT, and the results to its worker.
void tell_the_run(std::span<const lodchain::Outcome> outcomes) {
  const std::string values_file = os::variable("IFILE_OUTPUT"), results_file = os::variable(worker::results_variable);
  if (values_file.empty()) return;
  std::vector<steps::FileResult> results;
  for (const lodchain::Outcome& outcome : outcomes) results.push_back(lod_chain::result_of(outcome));
  const std::string text = worker::with_scores(fs::is_regular_file(values_file) ? os::read_file(values_file) : "",
                                               lod_chain::step(), results);
  // In place: the file may be a device, or lie in a folder that steps cannot write.
  if (!(std::ofstream(values_file, std::ios::binary) << text).flush()) {
    throw Error(fmt::format("cannot write IFILE_OUTPUT ({})", values_file));
  }
  if (!results_file.empty()) worker::append_results(results_file, results);
}

}  // namespace

int lod(const Words& arguments) try {
  const Options options = parse(arguments);
  const std::vector<lodchain::Outcome> outcomes = cut(jobs_for(options.paths), options);
  if (options.json) fmt::print("{}", lod_chain::json_report(outcomes));
  tell_the_run(outcomes);
  return std::ranges::any_of(outcomes, [](const auto& outcome) { return outcome.error.has_value(); }) ? 1 : 0;
} catch (const CLI::CallForHelp&) {
  fmt::print("{}", help_page(lod_usage()));
  return 0;
}

manual::Usage lod_usage() {
  CLI::App app;
  Options unused;
  define(app, unused.paths, unused.with.values, unused.json);
  return manual::usage_of(app);
}

}  // namespace runner::cli

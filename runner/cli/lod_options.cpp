#include "runner/cli/lod_options.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "actions/glob.hpp"
#include "lodchain/caps.hpp"
#include "runner/os/error.hpp"

namespace runner::cli {

namespace {

using lodchain::Preset;
using lodchain::Settings;
using Arguments = std::vector<std::string>;

constexpr const char* kCure = "Try `runner lod --help`.";

template <typename T>
CLI::Validator between(T low, T high, const std::string& wanted) {
  const auto check = [=](const std::string& text) {
    T value{};
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
    return fits ? std::string() : fmt::format("{} is not {}", text, wanted);
  };
  return {check, ""};
}

actions::GlobList globs_of(const Arguments& patterns) {
  try {
    return actions::GlobList(patterns);
  } catch (const std::invalid_argument& mistake) {
    throw UsageError(fmt::format("{}: {}", CLI::detail::join(patterns), mistake.what()), kCure);
  }
}

void add_numbers(CLI::App& app, Settings& settings) {
  const auto count = between<int64_t>(1, INT64_MAX, "a whole number of 1 or more");
  const auto share = between<double>(0, 1, "a number from 0 to 1");
  const auto positive = between(std::numeric_limits<double>::min(), std::numeric_limits<double>::max(), "above 0");
  const auto add = [&](const char* name, auto& value, const char* help, const CLI::Validator& check) {
    const char* kind = std::is_integral_v<std::remove_reference_t<decltype(value)>> ? "N" : "X";
    return app.add_option(name, value, help)->check(check)->type_name(kind)->capture_default_str();
  };
  add("--cap", settings.cap, "The most triangles in lod0, in place of the preset's", count);
  add("--floor", settings.floor, "No later level aims at fewer triangles", count);
  add("--levels", settings.levels, "The most levels; 1 makes lod0 alone", count)->default_str("");
  add("--budget", settings.budget, "How far a cut may move the surface, as a share of the mesh's size", positive);
  add("--looks", settings.looks, "The least similarity of a level's outline", share);
  add("--surface", settings.surface, "The least similarity of a level's lit and coloured surface", share);
}

template <typename T>
void add_choice(CLI::App& app, const char* name, T& setting, const char* help,
                const std::vector<std::pair<std::string, T>>& choices) {
  const auto choose = [&setting, choices](const std::string& word) {
    setting = std::ranges::find(choices, word, &std::pair<std::string, T>::first)->second;
  };
  const std::string words = CLI::detail::join(choices, [](const auto& choice) { return choice.first; }, "|");
  app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices))->option_text(words);
}

void add_choices(CLI::App& app, Settings& settings) {
  add_choice(app, "--preset", settings.preset, "One of Roblox's budgets, with warnings by its rules",
             {{"mesh", Preset::mesh},
              {"accessory", Preset::accessory},
              {"body", Preset::body},
              {"head", Preset::head},
              {"torso", Preset::torso},
              {"arm", Preset::arm},
              {"leg", Preset::leg}});
  add_choice(app, "--cap-per", settings.cap_per_object, "What the cap applies to (default: file)",
             {{"file", false}, {"object", true}});
  add_choice(app, "--format", settings.format, "The levels' format (default: the source's, and GLB for FBX)",
             {{"obj", ".obj"}, {"glb", ".glb"}, {"mesh", ".mesh"}});
  const auto keep = [&settings](const Arguments& patterns) {
    settings.keep = [globs = globs_of(patterns)](std::string_view name) { return globs.matches(name); };
  };
  app.add_option_function<Arguments>("--keep", keep, "Objects or materials to leave uncut; can be repeated")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  app.add_flag("--lock-borders", settings.lock_borders, "Keep open edges as they are, so that tiles meet");
  app.add_flag("--sheet", settings.sheet, "Also write a picture of the chain, NAME.lods.png");
  app.add_flag("--report", settings.report, "Also write each level's error and screen size, NAME.lods.json");
  app.add_flag("--force", settings.force, "Also replace levels that a person made or edited");
}

// Applies one stretch of the command line. False once it has printed the help.
bool apply(const Arguments& arguments, Settings& settings, LodOptions& options) {
  CLI::App app("Cuts each mesh into a measured LOD chain beside it: hero.lod0.obj, hero.lod1.obj, ...", "runner lod");
  Arguments paths;
  app.add_option("paths", paths,
                 "OBJ, glTF, GLB, FBX or Roblox meshes, or folders to search. Default: the variable FILE")
      ->type_name("FILE or DIR");
  add_numbers(app, settings);
  add_choices(app, settings);
  app.add_option("--for", "The settings after it are only for meshes whose path matches")->type_name("GLOB");
  app.add_flag("--json", options.json, "Print the result as JSON");
  app.add_flag("--step", options.step)->group("");
  app.footer("Examples:\n  runner lod hero.fbx --sheet\n  runner lod Characters --for '**/Hats/**' --preset accessory");
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& help) {
    app.exit(help);
    return false;
  } catch (const CLI::ParseError& mistake) {
    throw UsageError(mistake.what(), kCure);
  }
  if (app.count("--preset") > 0 && app.count("--cap") == 0) settings.cap = lodchain::cap_of(settings.preset);
  options.paths.insert(options.paths.end(), paths.begin(), paths.end());
  return true;
}

struct Override {
  actions::GlobList meshes;
  Arguments arguments;
};

// The settings of each set of overrides are worked out once.
class Overrides {
 public:
  Overrides(Settings base, std::vector<Override> overrides)
      : base_(std::move(base)), overrides_(std::move(overrides)) {}

  const Settings& settings_for(const std::filesystem::path& mesh) {
    std::vector<const Override*> matching;
    for (const Override& candidate : overrides_) {
      if (candidate.meshes.matches(mesh.lexically_normal().native())) matching.push_back(&candidate);
    }
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = known_.try_emplace(matching, base_);
    if (LodOptions ignored; is_new) {
      for (const Override* match : matching) apply(match->arguments, entry->second, ignored);
    }
    return entry->second;
  }

 private:
  Settings base_;
  std::vector<Override> overrides_;
  std::mutex mutex_;
  std::map<std::vector<const Override*>, Settings> known_;
};

}  // namespace

std::optional<LodOptions> parse_lod_options(const Arguments& arguments) {
  constexpr std::string_view kFor = "--for=";
  Arguments general;
  std::vector<Override> overrides;
  bool only_paths = false;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    only_paths = only_paths || *word == "--";
    if (!only_paths && word->starts_with(kFor)) {
      overrides.push_back({globs_of({word->substr(kFor.size())})});
    } else if (!only_paths && *word == "--for" && word + 1 != arguments.end()) {
      overrides.push_back({globs_of({*++word})});
    } else {
      (overrides.empty() ? general : overrides.back().arguments).push_back(*word);
    }
  }

  LodOptions options;
  Settings settings;
  if (!apply(general, settings, options)) return std::nullopt;
  for (const Override& checked : overrides) {
    if (Settings ignored; !apply(checked.arguments, ignored, options)) return std::nullopt;
  }
  options.settings_for = [all = std::make_shared<Overrides>(settings, overrides)](const auto& mesh) -> const Settings& {
    return all->settings_for(mesh);
  };
  return options;
}

}  // namespace runner::cli

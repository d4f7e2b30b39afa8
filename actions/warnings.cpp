// Two pattern lists are compared by made-up paths, so each warning can show a file that would go wrong.
#include "actions/warnings.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace actions {
namespace {

using yaml::Node;

// Comparing takes time with the square of the patterns' letters, which braces multiply.
constexpr std::size_t most_letters_to_compare = 32'000;

const Node* find_below(const Node& root, std::initializer_list<std::string_view> keys) {
  const Node* node = &root;
  for (const std::string_view key : keys) node = node == nullptr ? nullptr : find_entry(*node, key);
  return node;
}

class Review {
 public:
  Review(Reader& reader, const Node& root, const Action& action, BuiltIns built_ins)
      : reader_(reader), root_(root), action_(action), built_ins_(built_ins) {}

  void run() {
    check_machine();
    if (reader_.patterns().letters > most_letters_to_compare) return;
    check_list({"on", "push", "paths"}, action_.paths);
    if (action_.branches) check_list({"on", "push", "branches"}, *action_.branches);
    check_list({"needs", "read"}, action_.read);
    check_list({"needs", "write"}, action_.write);
    check_inputs();
    check_levels();
    check_outputs();
  }

 private:
  void warn(std::initializer_list<std::string_view> keys, std::string_view message, std::string cure) {
    const Node* node = find_below(root_, keys);
    if (node == nullptr) node = find_entry(root_, *keys.begin());
    reader_.warn(node == nullptr ? root_.at : node->key_at, message, std::move(cure));
  }

  bool cuts_chains() const { return !action_.built_in_steps().empty(); }

  void check_list(std::initializer_list<std::string_view> keys, const GlobList& list) {
    if (!list.patterns().empty() && list.examples().empty()) {
      warn(keys, fmt::format("`{}` excludes everything that it names", *std::rbegin(keys)),
           "The last pattern that matches decides: put each `!` after a pattern that includes, such as \"**\".");
    }
    for (const std::string& pattern : list.patterns()) {
      if (pattern.starts_with("\u201C") || pattern.starts_with("\u2018")) {
        warn(keys, fmt::format("the curly quotes of {} are part of the pattern", pattern), "Use straight quotes.");
      } else if (pattern.contains("\u00A0")) {
        warn(keys, fmt::format("a no-break space is part of the pattern `{}`", pattern), "Retype it.");
      } else if (pattern.contains(", ") && !pattern.contains('{')) {
        warn(keys, fmt::format("`{}` is one pattern, with a comma in it", pattern), "Write a list as [one, two].");
      }
    }
  }

  void check_inputs() {
    const bool takes_files = std::ranges::any_of(action_.steps, &Step::each_changed);
    if (action_.kinds == std::set{Kind::deleted} || (!takes_files && action_.read.patterns().empty())) return;
    const auto inputs = action_.paths.examples();
    const auto readable = [&](const std::string& path) { return action_.may_read(path); };
    const auto unread = std::ranges::find_if_not(inputs, readable);
    if (unread == inputs.end() || (!takes_files && std::ranges::any_of(inputs, readable))) return;
    warn({"needs", "read"}, fmt::format("a file such as {} sets the action off, but steps cannot read it", *unread),
         "Make `needs.read` cover `paths`. A whole folder is written Characters/**.");
  }

  void check_levels() {
    // A script that writes levels where it cannot read has a `write` that was not changed along with `paths`.
    const auto outputs = action_.write.examples();
    const bool strays = std::ranges::any_of(
        outputs, [&](const std::string& path) { return path.contains(".lod") && !action_.may_read(path); });
    if (!cuts_chains() && !strays) return;
    const Step step = cuts_chains() ? *action_.built_in_steps().front() : Step{.uses = built_ins_.front()};
    const std::vector<ProjectPath> files = example_files(action_.paths);
    if (cuts_chains() && !files.empty() &&
        std::ranges::none_of(files, [&](const ProjectPath& file) { return step.uses->takes(file); })) {
      warn({"on", "push", "paths"},
           fmt::format("`{}` cuts only the meshes that set its action off, and a file such as {} is none",
                       step.uses->name(), files.front()),
           "To cut what a script writes, move the step to a second action, whose `paths` matches those meshes.");
    }
    for (const ProjectPath& mesh : files) {
      if (!step.uses->takes(mesh) || !action_.watches(mesh)) continue;
      const ProjectPath level = step.uses->sure_outputs(mesh, step.values_for(mesh)).front();
      if (!action_.may_write(level)) {
        warn({"needs", "write"}, fmt::format("a level such as {} would not be saved", level),
             "Make `needs.write` cover the levels of `paths`, as Characters/**/*.lod*.* does for Characters/.");
        return;
      }
      if (action_.may_read(mesh) && !action_.may_read(level)) {
        warn({"needs", "read"},
             fmt::format("steps cannot see an old level such as {}, so stale ones would stay", level),
             "Make `needs.read` cover the levels too.");
        return;
      }
    }
  }

  void check_outputs() {
    const auto outputs = action_.write.examples();
    if (const auto barred = std::ranges::find_if(outputs, is_protected); barred != outputs.end()) {
      warn({"needs", "write"}, fmt::format("no run may write a file such as {}", *barred),
           "Actions, Git's own files and CI configuration are changed only by people.");
    }
    if (action_.write.patterns().empty() && !cuts_chains() && find_below(root_, {"save", "message"}) != nullptr) {
      warn({"save"}, "nothing is ever saved, as `needs.write` names no files", "List the steps' outputs there.");
    }
  }

  void check_machine() {
    const auto meant = action_.runs_on.ends_with("-latest") ? "hosted" : nearest(action_.runs_on, places_to_run);
    if (!meant || *meant == action_.runs_on) return;
    warn({"runs-on"}, fmt::format("runs will wait for a machine named `{}`", action_.runs_on),
         fmt::format("Did you mean `{}`?", *meant));
  }

  Reader& reader_;
  const Node& root_;
  const Action& action_;
  BuiltIns built_ins_;
};

}  // namespace

std::vector<ProjectPath> example_files(const GlobList& patterns) {
  std::vector<ProjectPath> files;
  for (const std::string& path : patterns.examples()) {
    const bool has_any_ending = !ProjectPath(path).name().contains('.') || path.ends_with(".name");
    files.emplace_back(has_any_ending && patterns.matches(path + ".obj") ? path + ".obj" : path);
  }
  return files;
}

void warn_of_mismatches(Reader& reader, const Node& root, const Action& action, BuiltIns built_ins) {
  Review(reader, root, action, built_ins).run();
}

}  // namespace actions

#include "actions/together.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "actions/text.hpp"
#include "actions/warnings.hpp"

namespace actions {
namespace {

using Severity = Diagnostic::Severity;
// For each action, those that its outputs can set off.
using Graph = std::vector<std::set<std::size_t>>;

void tell(ParsedAction& parsed, Severity severity, const char* key, const std::string& message,
          const std::string& cure) {
  const auto line = parsed.lines.find(key);
  parsed.diagnostics.push_back({.severity = severity,
                                .file = fmt::format("{}/{}", actions_folder, parsed.file),
                                .line = line != parsed.lines.end() ? line->second : 1,
                                .message = one_line(message),
                                .cure = one_line(cure)});
}

std::set<std::size_t> reached_from(const Graph& graph, std::size_t start) {
  std::set<std::size_t> reached;
  for (std::vector<std::size_t> left{start}; !left.empty();) {
    const std::size_t from = left.back();
    left.pop_back();
    for (const std::size_t next : graph[from]) {
      if (reached.insert(next).second) left.push_back(next);
    }
  }
  return reached;
}

Graph graph_of_outputs_of(std::span<ParsedAction> all) {
  Graph graph(all.size());
  for (std::size_t taker = 0; taker < all.size(); ++taker) {
    if (!all[taker].action) continue;
    for (const std::string& name : all[taker].action->outputs_of) {
      bool is_known = false;
      for (std::size_t writer = 0; writer < all.size(); ++writer) {
        if (!all[writer].is_called(name)) continue;
        graph[writer].insert(taker);
        is_known = true;
      }
      if (is_known) continue;
      tell(all[taker], Severity::error, "outputs-of", fmt::format("there is no action `{}`", name),
           "Name another action's file, without `.yml`.");
    }
  }
  return graph;
}

void refuse_cycles(std::span<ParsedAction> all, const Graph& graph) {
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (graph[index].empty() || !reached_from(graph, index).contains(index)) continue;
    tell(
        all[index], Severity::error, "outputs-of",
        fmt::format("`outputs-of` closes a cycle: the outputs of {} would set it off again, for ever", all[index].file),
        "Take one of the actions in the cycle out of an `outputs-of`.");
  }
}

bool may_share_a_branch(const Action& one, const Action& other) {
  return !one.branches || !other.branches || one.branches->may_overlap(*other.branches);
}

// An example of the writer's outputs that would set the taker off, had a person saved it.
std::optional<ProjectPath> output_for(const Action& writer, const Action& taker) {
  std::vector<ProjectPath> files = example_files(taker.paths);
  std::ranges::copy(example_files(writer.write), std::back_inserter(files));
  if (!writer.has_script()) {
    files.clear();
    for (const ProjectPath& source : example_files(writer.paths)) {
      for (const Step* step : writer.built_in_steps()) {
        if (step->uses->takes(source))
          std::ranges::copy(step->uses->sure_outputs(source, step->values_for(source)), std::back_inserter(files));
      }
    }
  }
  const auto found =
      std::ranges::find_if(files, [&](const ProjectPath& file) { return writer.may_write(file) && taker.takes(file); });
  return found != files.end() ? std::optional(*found) : std::nullopt;
}

bool warn_of_unheeded(const Action& writer, ParsedAction& parsed) {
  const Action& taker = *parsed.action;
  const auto file =
      taker.heeds(writer.file) || !writer.write.may_overlap(taker.paths) ? std::nullopt : output_for(writer, taker);
  if (!file) return false;
  tell(parsed, Severity::warning, "paths",
       fmt::format("{} can write a file such as {}, which matches `paths` but will not set {} off", writer.file, *file,
                   taker.file),
       taker.has_script()
           ? fmt::format("If it should, add `outputs-of: [{}]` under `on.push`. If not, narrow `paths`.",
                         stem_of(writer.file))
           : fmt::format("{} comes after this action, so that would loop. Have it write to another folder.",
                         writer.file));
  return true;
}

bool warn_of_conflict(const Action& first, ParsedAction& parsed) {
  const Action& later = *parsed.action;
  if (first.built_in_steps().empty() || later.built_in_steps().empty() || !first.paths.may_overlap(later.paths))
    return false;
  std::vector<ProjectPath> sources;
  for (const Action* action : {&first, &later}) {
    std::ranges::copy(example_files(action->paths), std::back_inserter(sources));
    for (const Step* step : action->built_in_steps()) {
      for (const With::Override& special : step->with.overrides)
        std::ranges::copy(example_files(special.files), std::back_inserter(sources));
    }
  }
  for (const ProjectPath& source : sources) {
    const auto output = contested_output(first, later, source);
    if (!output) continue;
    tell(parsed, Severity::warning, "paths",
         fmt::format("{} and {} would both write a file such as {}, with different settings, so {} fails on {}",
                     first.file, later.file, *output, later.file, source),
         "Exclude those files from the `paths` of one, with `!`, or make the two one action with `overrides`.");
    return true;
  }
  return false;
}

}  // namespace

void connect(std::span<ParsedAction> all) {
  Graph graph = graph_of_outputs_of(all);
  const bool has_edges = std::ranges::any_of(graph, [](const auto& takers) { return !takers.empty(); });
  refuse_cycles(all, graph);
  for (ParsedAction& parsed : all) {
    if (std::ranges::count(parsed.diagnostics, Severity::error, &Diagnostic::severity) > 0) parsed.action.reset();
  }
  if (!has_edges) return;

  const auto is_script = [&](std::size_t index) { return all[index].action && all[index].action->has_script(); };
  std::vector<std::size_t> built_in;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].action && !is_script(index)) built_in.push_back(index);
    for (const std::size_t taker : graph[index]) {
      if (is_script(taker)) all[taker].action->connected.insert(stem_of(all[index].file));
    }
  }
  // A built-in step takes a script's outputs unasked, unless its own lead to that script.
  for (std::size_t writer = 0; writer < all.size(); ++writer) {
    if (!is_script(writer)) continue;
    for (const std::size_t taker : built_in) {
      const GlobList& written = all[writer].action->write;
      if (written.may_overlap(all[taker].action->read) || written.may_overlap(all[taker].action->paths))
        graph[writer].insert(taker);
    }
  }
  for (const std::size_t taker : built_in) {
    for (const std::size_t later : reached_from(graph, taker)) {
      if (is_script(later)) all[taker].action->connected.insert(stem_of(all[later].file));
    }
  }
}

void warn_of_overlaps(std::span<ParsedAction> all) {
  for (ParsedAction& parsed : all) {
    if (!parsed.action) continue;
    // One warning of each kind is enough for an action.
    bool is_namesake = false, is_unheeding = false, is_in_conflict = false;
    for (const ParsedAction& other : all) {
      if (!other.action || &other == &parsed) continue;
      if (&other < &parsed && other.action->name == parsed.action->name && !std::exchange(is_namesake, true)) {
        tell(parsed, Severity::warning, "name",
             fmt::format("{} has the same name, `{}`", other.file, other.action->name),
             "Rename one, so that their runs can be told apart.");
      }
      if (!may_share_a_branch(*other.action, *parsed.action)) continue;
      is_unheeding = is_unheeding || warn_of_unheeded(*other.action, parsed);
      is_in_conflict = is_in_conflict || (&other < &parsed && warn_of_conflict(*other.action, parsed));
    }
  }
}

std::optional<ProjectPath> contested_output(const Action& one, const Action& other, const ProjectPath& source) {
  if (!one.has_source(source) || !other.has_source(source)) return std::nullopt;
  for (const Step* mine : one.built_in_steps()) {
    for (const Step* theirs : other.built_in_steps()) {
      const Values my_values = mine->values_for(source), their_values = theirs->values_for(source);
      if (mine->uses == theirs->uses && my_values == their_values) continue;
      const std::vector<ProjectPath> their_outputs = theirs->uses->sure_outputs(source, their_values);
      for (const ProjectPath& output : mine->uses->sure_outputs(source, my_values)) {
        if (std::ranges::count(their_outputs, output) > 0 && one.may_write(output) && other.may_write(output))
          return output;
      }
    }
  }
  return std::nullopt;
}

}  // namespace actions

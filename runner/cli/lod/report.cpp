#include "runner/cli/lod/report.hpp"

#include <charconv>
#include <fstream>
#include <ranges>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "lodchain/level_files.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/verdict.hpp"
#include "runner/os/error.hpp"
#include "runner/os/files.hpp"
#include "runner/os/terminal.hpp"
#include "runner/os/text.hpp"

namespace runner::cli {

namespace {

using Json = nlohmann::ordered_json;
using lodchain::Outcome;
using os::Tone;

void remark(Tone tone, std::string_view label, const std::string& file, std::string_view text) {
  const std::string line = os::printable(fmt::format("{}: {}", file, text));
  std::fputs(fmt::format("{} {}\n", painted(tone, label, stderr), line).c_str(), stderr);
}

std::string cause_of(const lodchain::MeshError& error) {
  return error.line() == 0 ? error.what() : fmt::format("line {}: {}", error.line(), error.what());
}

// Our figures say nothing about such a file.
bool is_left_alone(const Outcome& outcome, const lodchain::LevelReport& level) {
  return std::ranges::count(outcome.left_alone, level.file) != 0;
}

std::string summary(const Outcome& outcome) {
  if (outcome.skipped) {
    return lodchain::is_level(outcome.job.mesh) ? "a level of a chain, not a mesh to cut"
                                                : "not a mesh, so it has no levels of its own";
  }
  if (const size_t count = outcome.removed.size(); outcome.job.deleted) {
    return fmt::format("deleted, and {} level{} with it", count, count == 1 ? "" : "s");
  }
  std::string line = fmt::format("{} triangles ->", outcome.triangles);
  for (size_t i = 0; i < outcome.levels.size(); ++i) {
    const lodchain::LevelReport& level = outcome.levels[i];
    const std::string figures = fmt::format("{} (looks {:.3f}{})", level.triangles, level.scores.looks,
                                            level.cuts > 1 ? fmt::format(", {} cuts", level.cuts) : "");
    line += fmt::format("{} lod{} {}", i == 0 ? "" : ",", i, is_left_alone(outcome, level) ? "left alone" : figures);
  }
  return line;
}

bool has_verdict(const Outcome& outcome) {
  return !outcome.levels.empty();
}

std::string verdict(const Outcome& outcome) {
  if (const size_t count = outcome.readiness.warnings.size(); count > 0) {
    return fmt::format("lod0 needs attention: see the warning{} above", count == 1 ? "" : "s");
  }
  const lodchain::LevelReport& lod0 = outcome.levels[0];
  if (lod0.triangles == outcome.triangles && outcome.repairs.empty()) {
    return "lod0 is good: it is the whole model, uncut";
  }
  return lodchain::praise_for(lod0.scores.surface);
}

lodchain::Scores worst_scores(std::span<const Outcome> outcomes) {
  lodchain::Scores worst;
  for (const Outcome& outcome : outcomes) {
    for (const lodchain::LevelReport& level : outcome.levels) {
      if (is_left_alone(outcome, level)) continue;
      worst = {std::min(worst.looks, level.scores.looks), std::min(worst.surface, level.scores.surface)};
    }
  }
  return worst;
}

Json mesh_json(const Outcome& outcome) {
  Json levels = Json::array();
  for (const lodchain::LevelReport& level : outcome.levels) {
    if (is_left_alone(outcome, level)) continue;
    levels.push_back({{"file", level.file.string()},
                      {"triangles", level.triangles},
                      {"looks", level.scores.looks},
                      {"surface", level.scores.surface},
                      {"cuts", level.cuts}});
  }
  const auto& [studs, warnings] = outcome.readiness;
  return {{"file", outcome.job.mesh.string()},
          {"triangles", outcome.triangles},
          {"levels", std::move(levels)},
          {"left_alone", std::vector<std::string>(outcome.left_alone.begin(), outcome.left_alone.end())},
          {"repairs", outcome.repairs},
          {"notes", outcome.notes},
          {"lost_files", outcome.lost_files},
          {"studs", {studs.x, studs.y, studs.z}},
          {"warnings", warnings},
          {"good", warnings.empty()}};
}

}  // namespace

void print_outcome(const Outcome& outcome, bool quiet) {
  const std::string mesh = outcome.job.mesh;
  const auto& [studs, warnings] = outcome.readiness;
  if (outcome.error) {
    remark(Tone::bad, "error:", mesh, cause_of(*outcome.error));
    // Under `strict`, the error has the first.
    for (size_t i = 1; i < warnings.size(); ++i) remark(Tone::warning, "warning:", mesh, warnings[i]);
    return;
  }
  if (!quiet) {
    std::puts((painted(Tone::strong, os::printable(mesh)) + ": " + summary(outcome)).c_str());
    std::fflush(stdout);
  }
  if (!quiet && has_verdict(outcome)) remark(Tone::faint, "size:", mesh, lodchain::studs_text(studs));
  for (const std::string& repair : outcome.repairs) remark(Tone::busy, "repair:", mesh, repair);
  for (const std::string& note : outcome.notes) remark(Tone::busy, "note:", mesh, note);
  for (const auto& file : outcome.left_alone) {
    remark(Tone::busy, "note:", file, "left alone, as a person made or edited it; delete it or use --force");
  }
  for (const std::string& warning : warnings) remark(Tone::warning, "warning:", mesh, warning);
  if (!quiet && has_verdict(outcome)) {
    remark(warnings.empty() ? Tone::good : Tone::warning, "verdict:", mesh, verdict(outcome));
  }
}

std::string json_report(std::span<const Outcome> outcomes) {
  Json meshes = Json::array(), errors = Json::array();
  for (const Outcome& outcome : outcomes) {
    if (const auto& error = outcome.error) {
      errors.push_back({{"file", outcome.job.mesh.string()}, {"message", cause_of(*error)}});
    } else if (!outcome.levels.empty()) {
      meshes.push_back(mesh_json(outcome));
    }
  }
  const lodchain::Scores worst = worst_scores(outcomes);
  Json report{{"score", 1 - worst.looks}, {"surface", worst.surface}, {"meshes", meshes}, {"errors", errors}};
  if (std::getenv("RUNNER_PROFILE") != nullptr) {
    for (size_t phase = 0; phase < lodchain::phase_names.size(); ++phase) {
      report["seconds"][std::string(lodchain::phase_names[phase])] = lodchain::PhaseTimer::seconds(phase);
    }
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string step_report(std::span<const Outcome> outcomes) {
  std::string report;
  for (const Outcome& outcome : outcomes) {
    const auto add = [&](std::string_view kind, std::string_view detail) {
      report += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', kind, outcome.job.mesh.string(), detail);
    };
    if (outcome.skipped) add("skipped", "");
    if (outcome.error) add("failed", os::printable(cause_of(*outcome.error)));
    for (const auto& side : std::set(outcome.side_files.begin(), outcome.side_files.end())) {
      const bool in_project = side.is_relative() && *side.begin() != ".." && !side.native().contains('\0');
      if (in_project) add("side", side.native());
    }
    for (const lodchain::LevelReport& level : outcome.levels) add("level", level.file.native());
    for (const auto& file : outcome.changed) add("changed", file.native());
  }
  return report;
}

std::string verdict_report(std::span<const Outcome> outcomes) {
  std::string report;
  for (const Outcome& outcome : outcomes | std::views::filter(has_verdict)) {
    const std::vector<std::string>& warnings = outcome.readiness.warnings;
    report += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', outcome.job.mesh.string(), outcome.levels[0].scores.surface,
                          warnings.empty() ? "" : os::printable(warnings.front()));
  }
  return report;
}

void record_scores(const std::filesystem::path& file, std::span<const Outcome> outcomes) {
  const lodchain::Scores worst = worst_scores(outcomes);
  double earlier_score = 0, earlier_surface = 1;
  const auto take = [](std::string_view line, std::string_view key, double& value) {
    if (line.starts_with(key)) std::from_chars(line.data() + key.size(), line.data() + line.size(), value);
    return line.starts_with(key);
  };
  std::istringstream lines(std::filesystem::is_regular_file(file) ? os::read_file(file) : "");
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!take(line, "score=", earlier_score) && !take(line, "surface=", earlier_surface)) text += line + '\n';
  }
  // In place: the file may be a device, or lie in a folder that steps cannot write.
  std::ofstream output(file, std::ios::binary);
  output << text
         << fmt::format("score={:.4f}\nsurface={:.4f}\n", std::max(1 - worst.looks, earlier_score),
                        std::min(worst.surface, earlier_surface));
  if (!output.flush()) throw Error(fmt::format("cannot write IFILE_OUTPUT ({})", file.string()));
}

}  // namespace runner::cli

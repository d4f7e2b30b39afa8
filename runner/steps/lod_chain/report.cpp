// What is told of a chain, to people and to programs.
#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "lodchain/level_files.hpp"
#include "lodchain/profile.hpp"
#include "lodchain/verdict.hpp"
#include "runner/error.hpp"
#include "runner/os/os.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/text.hpp"

namespace runner::steps::lod_chain {

namespace {

using Json = nlohmann::ordered_json;
using lodchain::Outcome;
using os::Tone;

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

Report report_of(const Outcome& outcome, bool is_brief) {
  Report report;
  const auto remark = [&](Tone tone, std::string_view label, const std::string& file, std::string_view text) {
    report.remarks +=
        fmt::format("{} {}\n", painted(tone, label, stderr), printable(fmt::format("{}: {}", file, text)));
  };
  const std::string mesh = outcome.job.mesh;
  const auto& [studs, warnings] = outcome.readiness;
  if (outcome.error) {
    remark(Tone::bad, "error:", mesh, cause_of(*outcome.error));
    // Under `strict`, the error has the first.
    for (size_t i = 1; i < warnings.size(); ++i) remark(Tone::warning, "warning:", mesh, warnings[i]);
    return report;
  }
  if (!is_brief) report.chain = fmt::format("{}: {}\n", painted(Tone::strong, printable(mesh)), summary(outcome));
  if (!is_brief && has_verdict(outcome)) remark(Tone::faint, "size:", mesh, lodchain::studs_text(studs));
  for (const std::string& repair : outcome.repairs) remark(Tone::busy, "repair:", mesh, repair);
  for (const std::string& note : outcome.notes) remark(Tone::busy, "note:", mesh, note);
  for (const auto& file : outcome.left_alone) {
    remark(Tone::busy, "note:", file, "left alone, as a person made or edited it; delete it, or set `force`");
  }
  for (const std::string& warning : warnings) remark(Tone::warning, "warning:", mesh, warning);
  if (!is_brief && has_verdict(outcome)) {
    remark(warnings.empty() ? Tone::good : Tone::warning, "verdict:", mesh, verdict(outcome));
  }
  return report;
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

FileResult result_of(const Outcome& outcome) {
  FileResult result{
      .step = std::string(step().name()), .path = ProjectPath::of(outcome.job.mesh), .is_deleted = outcome.job.deleted};
  if (outcome.error) result.failure = printable(cause_of(*outcome.error));
  if (has_verdict(outcome)) {
    const lodchain::Scores worst = worst_scores({&outcome, 1});
    result.scores = {{"looks", worst.looks}, {"surface", worst.surface}, {"lod0", outcome.levels[0].scores.surface}};
    if (!outcome.readiness.warnings.empty()) result.warning = printable(outcome.readiness.warnings.front());
  }
  std::set<std::filesystem::path> files(outcome.changed.begin(), outcome.changed.end());
  files.insert(outcome.outputs.begin(), outcome.outputs.end());
  for (const auto& file : files) (exists(file) ? result.outputs : result.removed).push_back(ProjectPath::of(file));
  return result;
}

}  // namespace runner::steps::lod_chain

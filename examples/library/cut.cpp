// usage: cut MESH...
// Writes each mesh's chain beside it, from 4,000 triangles down, and lists the levels.
#include <iostream>
#include <vector>

#include <lodchain/batch.hpp>

int main(int count, char** arguments) {
  std::vector<lodchain::Job> jobs;
  for (int i = 1; i < count; ++i) jobs.push_back({.mesh = arguments[i]});

  lodchain::Settings settings;
  settings.cap = 4000;
  const auto settings_for = [&](const std::filesystem::path&) -> const lodchain::Settings& { return settings; };

  int status = 0;
  lodchain::run_jobs(jobs, settings_for, [&](const lodchain::Outcome& outcome) {
    if (outcome.error) {
      std::cerr << outcome.job.mesh.string() << ": " << outcome.error->what() << '\n';
      status = 1;
    }
    for (const lodchain::LevelReport& level : outcome.levels) {
      std::cout << level.file.string() << ": " << level.triangles << " triangles, looks " << level.scores.looks << '\n';
    }
  });
  return status;
}

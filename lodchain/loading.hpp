// From a mesh's file to a model that is ready to cut.
#pragma once

#include "lodchain/batch.hpp"
#include "lodchain/level_files.hpp"

namespace lodchain {

// The bytes of a mesh or a level. Throws MeshError or std::system_error.
std::string read_mesh(const std::filesystem::path& file);

// `reading.file`, with its uncut parts marked and in the form that its levels' format needs. `reading` must outlive it.
class LoadedMesh {
 public:
  LoadedMesh(Reading& reading, const Settings& settings);

  const Model& model() const { return source_->model; }
  const LevelWriter& writer() const { return converter_ ? *converter_ : *source_; }

 private:
  std::unique_ptr<Source> source_;
  std::unique_ptr<LevelWriter> converter_;
};

// Another mesh that has levels, a sheet or a report of the same name.
std::optional<std::filesystem::path> rival_of(const std::filesystem::path& mesh, const LevelFiles& files,
                                              const SettingsFor& settings_for);
MeshError rivalry(const std::filesystem::path& rival);

// Runs `work`, and returns why it failed, if a mesh's file can be the reason.
std::optional<MeshError> failure_of(const std::function<void()>& work);

}  // namespace lodchain

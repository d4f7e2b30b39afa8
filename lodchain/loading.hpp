// From a mesh's file to a model that is ready to cut.
#pragma once

#include "lodchain/error.hpp"
#include "lodchain/formats/format.hpp"
#include "lodchain/settings.hpp"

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

// Runs `work`, and returns why it failed, if a mesh's file can be the reason.
std::optional<MeshError> failure_of(const std::function<void()>& work);

}  // namespace lodchain

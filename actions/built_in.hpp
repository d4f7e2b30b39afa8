#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actions/path.hpp"
#include "actions/settings.hpp"

namespace actions {

// What the language knows of a step that `uses` names. All of it goes by names, and opens no file.
class BuiltIn {
 public:
  virtual ~BuiltIn() = default;

  virtual std::string_view name() const = 0;
  virtual std::span<const Setting> settings() const = 0;
  // Whether it makes something of such a file. Never true of its own outputs.
  virtual bool takes(const ProjectPath& file) const = 0;
  // The outputs that it is sure to make of `source`, the chief one first.
  virtual std::vector<ProjectPath> sure_outputs(const ProjectPath& source, const Values& values) const = 0;
  // Whether `file` is named like an output of `source`, under any settings. Each such name starts with the prefix.
  virtual bool may_make(const ProjectPath& source, const ProjectPath& file) const = 0;
  virtual std::string output_prefix(const ProjectPath& source) const = 0;
};

using BuiltIns = std::span<const BuiltIn* const>;

}  // namespace actions

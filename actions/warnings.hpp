#pragma once

#include "actions/reader.hpp"

namespace actions {

// Warns of keys that are each valid but cannot work together. `action` was read from `root` without an error.
void warn_of_mismatches(Reader& reader, const yaml::Node& root, const Action& action, BuiltIns built_ins);

// A few made-up files that match. Where any ending would, they are meshes.
std::vector<ProjectPath> example_files(const GlobList& patterns);

}  // namespace actions

#pragma once

#include "actions/reader.hpp"

namespace actions {

std::vector<Step> read_steps(Reader& reader, const yaml::Node& node, BuiltIns built_ins);

// `needs.secrets`.
std::set<std::string> read_secrets(Reader& reader, const yaml::Node& node);

// `env` and `timeout-minutes`, which go on a step or on the whole action.
Variables read_env(Reader& reader, const yaml::Node& node);
std::chrono::milliseconds read_timeout(Reader& reader, const yaml::Node& node);

}  // namespace actions

#pragma once

#include <optional>
#include <string_view>

#include "actions/yaml.hpp"

// The YAML mistakes that people make in action files, in their words and not the parser's.
namespace actions::yaml {

// A file whose lines all start at the margin, as it arrives when pasted from a web page.
std::optional<Mistake> find_lost_indentation(std::string_view text);

// `complaint` is the parser's, at `at`.
Mistake explain_syntax_error(std::string_view text, Position at, std::string_view complaint);

}  // namespace actions::yaml

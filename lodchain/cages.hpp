// Roblox's cages and attachments, which Studio tells by their names.
#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

template <typename Test>
bool any_name(const Object& object, const Test& test) {
  return test(object.name) || std::ranges::any_of(object.other_names, test);
}

bool is_cage(const Object& object);
bool is_attachment(const Object& object);

// Once `mark_uncut_parts` has marked them.
bool has_cages(const Model& model);

}  // namespace lodchain

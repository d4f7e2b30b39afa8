#pragma once

#include "lodchain/model.hpp"

namespace lodchain {

// A rig may hide parts, such as a gun's spent bullets, by parking their bones far away. This is `model.rest` with those
// back where they were bound. Absent if there are none.
std::optional<Pose> unparked_rest(const Model& model);

}  // namespace lodchain

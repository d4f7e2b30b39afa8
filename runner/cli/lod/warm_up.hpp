#pragma once

#include <cstddef>

namespace runner::cli {

// Readies this process's heap and threads for that many meshes. Call it once, before the first.
void warm_up(size_t meshes);

}  // namespace runner::cli

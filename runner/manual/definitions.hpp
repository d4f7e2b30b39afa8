#pragma once

#include "runner/manual/usage.hpp"

namespace CLI {
class App;
}

namespace runner::manual {

// The first line of a description is the summary, and each further one a paragraph. A footer holds an example a line.
Usage usage_of(const CLI::App& app);

}  // namespace runner::manual

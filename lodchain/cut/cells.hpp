#pragma once

#include "lodchain/cut/joined.hpp"

namespace lodchain {

// `simplify` for a dense mesh, on every thread and within the processor's cache: cell by cell, with the vertices
// between cells held. No cell goes under its share of `triangles`. The cells depend on the mesh alone.
Joined simplified_in_cells(const Joined& mesh, size_t triangles, double budget);

}  // namespace lodchain

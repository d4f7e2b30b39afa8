#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "lodchain/chain.hpp"
#include "tests/support/meshes.hpp"

namespace lodchain {

// Throws MeshError. `name` picks the format.
std::unique_ptr<Source> load_bytes(const std::string& bytes, const std::string& name = "test.obj");

Model model_of(const Mesh& mesh);

// Each level of the chain, read back from its bytes.
std::vector<Model> chain_of(const std::string& bytes, const Settings& settings = {},
                            const std::string& name = "test.obj");

double area_of(const Shape& shape);
Box box_of(const Shape& shape);
// Edges between positions that no triangle runs back along, over all parts.
size_t open_edges(const Shape& shape);

}  // namespace lodchain

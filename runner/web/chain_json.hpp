// What the Chains tab is sent. page/chain_types.js gives the shapes.
#pragma once

#include "lodchain/show/study.hpp"
#include "runner/web/chain_catalogue.hpp"
#include "runner/web/chain_hub.hpp"

namespace runner::web {

std::string listing_json(const Catalogue& catalogue, const HubNews& news);
std::string mesh_json(const lodchain::Study& study, const Recipe& recipe, const std::string& stamp);
std::string broken_mesh_json(const lodchain::MeshError& error, const Recipe& recipe, const std::string& stamp);
std::string chain_json(const lodchain::Study& study, const lodchain::StudiedChain& chain);

}  // namespace runner::web

// What the Chains tab is sent. page/chain_api.js gives the shapes.
#pragma once

#include "lodchain/show/study.hpp"
#include "runner/web/catalogue.hpp"
#include "runner/web/server.hpp"

namespace runner::web {

Reply listing_reply(const Catalogue& catalogue, const HubNews& news);
Reply mesh_reply(const lodchain::Study& study, const Recipe& recipe, const std::string& stamp);
Reply broken_mesh_reply(const lodchain::MeshError& error, const Recipe& recipe, const std::string& stamp);
Reply chain_reply(const lodchain::Study& study, const lodchain::StudiedChain& chain);

}  // namespace runner::web

#include "runner/web/chain_routes.hpp"

namespace runner::web {

void add_chain_routes(Server& /*server*/, const project::Project& /*project*/) {}

}  // namespace runner::web

#include "lodchain/repair/repair.hpp"

namespace lodchain {

std::optional<Model> repair_objects(const Model&, const Settings&, Repairs&) {
  return std::nullopt;
}

RepairedSurfaces repair_surfaces(const Model&, const Settings&, Remaking, Repairs&) {
  return {};
}

bool needs_finish(const Model&, const Settings&, Remaking) {
  return false;
}

RemadeFiles finish(std::vector<Model>& levels, const LevelWriter& writer, const Settings&, Repairs&) {
  return writer.encode_remade(levels);
}

}  // namespace lodchain

// How the items of a document refer to one another, and dropping those that nothing refers to.
#pragma once

#include "lodchain/formats/gltf/document.hpp"

namespace lodchain::gltf {

// Null where it is absent.
Json* find_member(Json& object, std::string_view key);
Json* find_extension(Json& object, std::string_view name);
// To change them. None where the list is absent.
std::span<Json> items_of(Json& object, std::string_view key);

// What an animation's channel sets, also through KHR_animation_pointer.
struct ChannelTarget {
  std::optional<size_t> node;
  std::string path;  // Such as "weights". Without a node, the whole pointer.
};
ChannelTarget target_of(const Json& channel);

// Leaves the node where it is.
void drop_mesh(Json& node);
// Drops the channels that morph a node without a mesh, and then the samplers and animations that have none.
void drop_idle_channels(Json& animations, const Json& nodes);

// Drops the skins, accessors and views that nothing uses, and renumbers the rest. Unknown extensions of the document
// itself go too, since they may refer to any of them.
void drop_unused_data(Json& document);

}  // namespace lodchain::gltf

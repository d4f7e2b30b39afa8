// What the converter can tell and ask the program that started it.
#pragma once

#include <unistd.h>

#include "lodchain/error.hpp"
#include "lodchain/formats/fbx/channel.hpp"

namespace fbx_to_glb {

using lodchain::MeshError;
using lodchain::fbx::corrupt;
using lodchain::fbx::Kind;

inline void tell(Kind kind, std::string_view bytes) {
  lodchain::fbx::send(STDIN_FILENO, kind, bytes);
}

inline std::string receive_file() {
  auto message = lodchain::fbx::receive(STDIN_FILENO);
  if (!message) throw MeshError("fbx-to-glb was sent no file");
  return std::move(message->bytes);
}

}  // namespace fbx_to_glb

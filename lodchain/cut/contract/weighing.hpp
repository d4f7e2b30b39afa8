// What a contraction is to keep: the planes with which each node's quadric begins.
#pragma once

#include "lodchain/cut/contract/wedges.hpp"

namespace lodchain {

// `indices` are of nodes. `wedges` is null for a bare mesh.
void weigh_faces(std::span<VertexQuadric> quadrics, std::span<const uint32_t> indices, Wedges* wedges);
void weigh_borders(std::span<VertexQuadric> quadrics, const Fans& fans, const std::vector<bool>& is_open);
// Where two faces lie nearly back to back, their edge is an outline like a border.
void weigh_folds(std::span<VertexQuadric> quadrics, const Fans& fans);
void weigh_importance(std::span<VertexQuadric> quadrics, const Joined& mesh);
void weigh_seams(std::span<VertexQuadric> quadrics, const Fans& fans, const Wedges& wedges);
// Comes last, as it scales the others.
void favour_outline(std::span<VertexQuadric> quadrics, const Fans& fans, const Joined& mesh,
                    const OutlineCount& outline);

}  // namespace lodchain

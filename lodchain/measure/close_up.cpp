#include "lodchain/measure/close_up.hpp"

namespace lodchain {

struct CloseUp::Shots {};
CloseUp::CloseUp(const Model&, const Palette&, Zoom) {}
CloseUp::~CloseUp() = default;
CloseLook CloseUp::judge(const Shape&) const {
  return {};
}
CloseLook CloseUp::judge(const Model&) const {
  return {};
}

}  // namespace lodchain

#pragma once

#include <memory>

#include "lodchain/measure/shade.hpp"

namespace lodchain {

// Each at its own worst view. 1 is identical.
struct Scores {
  double looks = 1;
  double surface = 1;
};

// A source's pictures, rendered once, to hold its levels against. The model must outlive it.
class Reference {
 public:
  explicit Reference(const Model& model);
  Scores measure(const Shape& level) const;

 private:
  const Model& model_;
  Frame frame_;
  std::unique_ptr<Pictures[]> pictures_;  // One for each view.
};

}  // namespace lodchain

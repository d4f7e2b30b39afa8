// A model's maps at the size and in the format that a level needs.
#pragma once

#include <deque>
#include <mutex>

#include "lodchain/image/resize.hpp"
#include "lodchain/model.hpp"

namespace lodchain {

// For each image. One that no material is known to show holds numbers.
std::vector<MapUse> map_uses(const Model& model);

// The image as a PNG or JPEG with no side longer than `side`: itself if it is one, and otherwise without `file`. It is
// made from `bytes`, or else from `pixels`. A JPEG stays one, and with `prefers_jpeg` any image without alpha becomes
// one. Nothing if it cannot be decoded.
std::optional<Image> fitted(const Image& image, size_t side, MapUse use = {}, bool prefers_jpeg = false);

// An image for each level of a chain, in its own format. Each level halves it, down to 256 pixels.
class Halvings {
 public:
  Halvings(std::string bytes, MapUse use);

  // Small files, such as palettes, stay as they are, and no file grows. Called from several threads at once.
  std::string_view for_level(size_t number);

 private:
  void halve();

  std::string bytes_;
  MapUse use_;
  ImageSize size_{};  // Of the latest halving. Zeros where there can be no more.
  Bitmap pixels_;
  std::deque<std::string> files_;  // From lod1 on.
  std::mutex mutex_;
};

}  // namespace lodchain

// OBJ's vertex colours are in sRGB, as Blender has them. Scanners also write them as whole numbers up to 255.
#pragma once

#include <span>

#include "lodchain/geometry.hpp"
#include "lodchain/srgb.hpp"

namespace lodchain::obj {

// A channel that the file does not give, or not as a usable number. It stands for full brightness.
constexpr float no_channel = std::numeric_limits<float>::quiet_NaN();
constexpr Vec4 no_colour{no_channel, no_channel, no_channel, no_channel};

inline bool are_bytes(std::span<const Vec4> written) {
  bool is_over_one = false;
  for (const Vec4& colour : written) {
    for (const float value : colour) {
      if (std::isnan(value)) continue;
      if (value < 0 || value > 255 || value != std::floor(value)) return false;
      is_over_one |= value > 1;
    }
  }
  return is_over_one;
}

inline Vec4 linear_colour(Vec4 written, bool is_bytes) {
  constexpr float brightest = 1e6F;  // Still finite once it is linear.
  for (float& value : written) value = std::isnan(value) ? 1 : std::min(is_bytes ? value / 255 : value, brightest);
  return {from_srgb(written[0]), from_srgb(written[1]), from_srgb(written[2]), written[3]};
}

// Rounded, so that an uncut vertex gets back the numbers that it had.
inline Vec4 written_colour(Vec4 linear, bool is_bytes) {
  Vec4 written{to_srgb(linear[0]), to_srgb(linear[1]), to_srgb(linear[2]), linear[3]};
  for (float& value : written)
    value = static_cast<float>(is_bytes ? std::round(value * 255.0) : std::round(value * 1e6) / 1e6);
  return written;
}

}  // namespace lodchain::obj

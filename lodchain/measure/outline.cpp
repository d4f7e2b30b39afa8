#include "lodchain/measure/measure.hpp"

namespace lodchain {

int Reference::outline_count(Vec3 point) const {
  const Frame& frame = stages_[0].frame;
  const Vec3 place = ((point.as<double>() - frame.centre) * (pixels_per_unit / frame.radius)).as<float>();
  const auto pixel = [](float offset) {
    return static_cast<size_t>(std::clamp<float>((picture_size - 1) / 2.0F + offset, 0, picture_size - 2));
  };
  int count = 0;
  for (size_t i = 0; i < views.size(); ++i) {
    const uint16_t* near =
        &pictures_[i].looks[pixel(-dot(place, views[i].up)) * picture_size + pixel(dot(place, views[i].right))];
    count += std::min({near[0], near[1], near[picture_size], near[picture_size + 1]}) == 0 ? 1 : 0;
  }
  return count;
}

}  // namespace lodchain

#include "lodchain/bake/baked_cutter.hpp"

#include "lodchain/solid/closing.hpp"
#include "lodchain/fit/knob.hpp"

namespace lodchain {

namespace {

// False if some object stays open.
bool close_objects(const Model& model, Shape& shape) {
  bool is_closed = true;
  for (std::vector<uint32_t>& parts : parts_by_object(model)) {
    std::erase_if(parts, [&](uint32_t part) { return shape[part].indices.empty() || model.is_helper(part); });
    if (!parts.empty()) is_closed &= close_surface(shape, parts).has_value();
  }
  return is_closed;
}

Blank closed(Blank blank, Preset preset) {
  if (is_avatar_item(preset)) close_objects(blank.model, blank.model.shape);
  return blank;
}

}  // namespace

BlankCutter::BlankCutter(Blank blank, const Palette& palette, const Settings& settings, Repairs& /*repairs*/)
    : blank_(closed(std::move(blank), settings.preset)), settings_(settings), cutter_(blank_.model, palette, settings) {}

BlankCutter::Cut BlankCutter::cut(double share) const {
  constexpr int most_tries = 5;
  const Model& model = blank_.model;
  for (int tries = 1;; ++tries) {
    Shape shape = cutter_.cut(share);
    for (size_t part = 0; part < shape.size(); ++part) shape[part] = completed(std::move(shape[part]), model.shape[part]);
    if (!is_avatar_item(settings_.preset)) return {std::move(shape)};
    // A cut may pinch or flatten a shell, and mending that takes triangles.
    Shape mended = shape;
    const bool is_closed = close_objects(model, mended);
    double fullest = 0;
    for (const auto& [parts, cap] : cap_groups(model, settings_)) {
      fullest = std::max(fullest, static_cast<double>(count_triangles(mended, parts)) / static_cast<double>(cap));
    }
    if (getenv("DBG")) fprintf(stderr, "closed %d fullest %f\n", is_closed, fullest);
    if (fullest <= 1) return {std::move(mended), !is_closed};
    if (tries == most_tries) return {std::move(shape), true};
    share /= fullest + 0.002 * tries * tries;
  }
}

}  // namespace lodchain

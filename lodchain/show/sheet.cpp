#include "lodchain/show/sheet.hpp"

#include <fmt/core.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/image/png.hpp"
#include "lodchain/show/canvas.hpp"
#include "lodchain/show/portrait.hpp"
#include "lodchain/show/staging.hpp"

namespace lodchain {

namespace {

constexpr size_t gap = 8, heading = 92, footing = 30, step = portrait_size + gap;
constexpr size_t rows = 4, height = heading + rows * step + footing;
constexpr double under_caption = 8;

constexpr Quad paper{0.09F, 0.10F, 0.12F, 1}, backdrop{0.24F, 0.26F, 0.30F, 1}, dark_backdrop{0.14F, 0.15F, 0.18F, 1};
constexpr Quad white{0.95F, 0.96F, 0.97F, 1}, grey{0.68F, 0.71F, 0.76F, 1};
constexpr Quad green{0.45F, 0.85F, 0.55F, 1}, red{1, 0.45F, 0.40F, 1};
constexpr Lettering title{24, white}, figures{16, white}, label{16, grey}, caption{13, grey};

std::string with_commas(size_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string basis_of(const Scores& scores) {
  if (scores.close.score <= scores.surface) return "scored close up, unlike later levels";
  return fmt::format("worst view: turned {}, from {}{}", scores.view / 2 * 45,
                     views[scores.view].towards_eye.y > 0 ? "above" : "below",
                     scores.pose == no_index ? "" : ", posed");
}

class Sheet {
 public:
  Sheet(const Model& model, size_t levels, const Settings& settings)
      : model_(model),
        settings_(settings),
        source_triangles_(drawn_triangles(model, model.shape)),
        palette_(portrait_palette(model)),
        canvas_(gap + levels * step, height, paper) {}

  void add(size_t number, const Level& level) {
    const size_t left = gap + number * step;
    const Scores& scores = level.scores;
    const bool has_worst = scores.surface < 1;
    add_heading(left + gap, number, level);
    canvas_.write(left + gap, 80, has_worst ? basis_of(scores) : "the same as the source", caption);

    const Stage stage{model_, palette_, pose_of(model_, scores.pose, level.remade != nullptr)};
    const Palette own = level.remade ? portrait_palette(*level.remade, &palette_) : Palette(0);
    const Scene source(stage, model_.shape);
    const Scene cut =
        level.remade ? scene_of_remade(*level.remade, own, scores.pose, stage) : Scene(stage, level.shape);
    const View view = fitted(source, views[has_worst ? scores.view : flattering_view], portrait_size, under_caption);
    const Bitmap before = portrait(source, view, Finish::painted), after = portrait(cut, view, Finish::painted);
    add_cell(left, 0, fmt::format("source, {}", with_commas(source_triangles_)), before, backdrop);
    add_cell(left, 1, fmt::format("lod{}", number), after, backdrop);
    add_cell(left, 2, "wireframe", portrait(cut, view, Finish::wireframe), backdrop);
    add_cell(left, 3, "difference", difference(before, after, portrait(cut, view, Finish::clay)), dark_backdrop);
  }

  void add_gap(size_t number) {
    const size_t left = 2 * gap + number * step;
    canvas_.write(left, 34, fmt::format("lod{}", number), title);
    canvas_.write(left, 59, "left alone: a person's file", label);
  }

  std::string finish() && {
    constexpr size_t baseline = heading + rows * step + 15, width = 140;
    const size_t left = canvas_.write(2 * gap, baseline, "difference: none", caption) + gap;
    for (size_t x = 0; x < width; ++x) {
      canvas_.fill(left + x, baseline - 10, 1, 11, over(heat(static_cast<float>(x) / width), backdrop));
    }
    canvas_.write(left + width + gap, baseline, "large", caption);
    return marked_png(canvas_.png());
  }

 private:
  void add_heading(size_t left, size_t number, const Level& level) {
    const size_t share = (100 * level.triangles + source_triangles_ / 2) / source_triangles_;
    size_t x = canvas_.write(left, 34, fmt::format("lod{} ", number), title);
    x = canvas_.write(x, 34, fmt::format(" {} triangles", with_commas(level.triangles)), figures);
    canvas_.write(x, 34, share == 0 ? "  <1%" : fmt::format("  {}%", share), label);
    const auto score = [&](size_t start, std::string_view name, double value, double least) {
      return canvas_.write(canvas_.write(start, 59, name, label), 59, fmt::format("{:.3f}", value),
                           {figures.height, value >= least ? green : red});
    };
    x = score(left, "looks ", level.scores.looks, settings_.looks);
    score(x + 2 * gap, "surface ", level.scores.surface, settings_.surface);
  }

  void add_cell(size_t left, size_t row, std::string_view name, const Bitmap& picture, Quad background) {
    const size_t top = heading + row * step;
    canvas_.fill(left, top, portrait_size, portrait_size, background);
    canvas_.draw(left, top, picture);
    canvas_.write(left + gap + 1, top + 19, name, {caption.height, paper});  // A shadow, for where the model is light.
    canvas_.write(left + gap, top + 18, name, {caption.height, white});
  }

  const Model& model_;
  const Settings& settings_;
  size_t source_triangles_;
  Palette palette_;
  Canvas canvas_;
};

}  // namespace

std::string sheet_png(const Model& model, std::span<const Level> chain, const Settings& settings,
                      const std::set<size_t>& unwritten) {
  Sheet sheet(model, chain.size(), settings);
  for (size_t i = 0; i < chain.size(); ++i) unwritten.contains(i) ? sheet.add_gap(i) : sheet.add(i, chain[i]);
  return std::move(sheet).finish();
}

bool is_unmarked_sheet(std::string_view bytes) {
  const auto size = decodable_size(bytes);
  if (!size || size->height != height || size->width % step != gap) return false;
  // No editor saves the bytes that we do.
  const auto picture = decode_image(bytes, full_size);
  return picture && encode_png(*picture) == bytes;
}

}  // namespace lodchain

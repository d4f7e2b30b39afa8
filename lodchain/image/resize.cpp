#include "lodchain/image/resize.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "lodchain/simd/quad.hpp"

namespace lodchain {

namespace {

using Content = MapUse::Content;

double linear_of(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

// Between a byte and the number from 0 to 1 that it stands for.
class Scale {
 public:
  explicit Scale(bool is_srgb) {
    const auto meaning = [&](double byte) { return is_srgb ? linear_of(byte / 255) : byte / 255; };
    size_t step = 0;
    for (int byte = 0; byte < 256; ++byte) {
      numbers_[byte] = static_cast<float>(meaning(byte));
      const auto end = static_cast<float>(meaning(byte + 0.5) * steps);
      for (; step <= steps && static_cast<float>(step) < end; ++step) bytes_[step] = byte;
    }
  }

  Quad read(Rgba pixel) const { return Quad{numbers_[pixel[0]], numbers_[pixel[1]], numbers_[pixel[2]], 1}; }

  Rgba write(Quad colour, float alpha) const {
    using Steps = int32_t __attribute__((vector_size(16)));
    const Steps at = __builtin_convertvector(saturated(colour) * steps + 0.5F, Steps);
    return {bytes_[at[0]], bytes_[at[1]], bytes_[at[2]], static_cast<uint8_t>(std::min(alpha + 0.5F, 255.0F))};
  }

 private:
  static constexpr size_t steps = 16383;
  std::array<float, 256> numbers_{};
  std::array<uint8_t, steps + 1> bytes_{};
};

const Scale& scale_for(Content content) {
  static const Scale srgb(true), plain(false);
  return content == Content::colours ? srgb : plain;
}

// For each new pixel of a row or column, the old ones that it covers.
class Footprints {
 public:
  struct Tap {
    uint32_t place;
    float share;
  };

  Footprints(size_t from, size_t to) : starts_{0} {
    for (size_t i = 0; i < to; ++i) {
      const size_t start = i * from, end = start + from;
      for (size_t old = start / to; old * to < end; ++old) {
        const size_t overlap = std::min(end, (old + 1) * to) - std::max(start, old * to);
        taps_.push_back({static_cast<uint32_t>(old), static_cast<float>(overlap) / static_cast<float>(from)});
      }
      starts_.push_back(taps_.size());
    }
  }

  std::span<const Tap> operator[](size_t i) const { return {taps_.data() + starts_[i], taps_.data() + starts_[i + 1]}; }

 private:
  std::vector<Tap> taps_;
  std::vector<uint32_t> starts_;
};

// Where all is clear, the colours still count, since a filter shows them at the edge of what is not.
constexpr float least_weight = 1.0F / 64;

Quad unit_normal(Quad stored) {
  const Quad normal = stored * 2 - 1, squares = normal * normal;
  const float size = std::sqrt(squares[0] + squares[1] + squares[2]);
  // Much shorter ones are the grey or black between islands.
  return size > 0.25F ? normal * (0.5F / size) + 0.5F : stored;
}

std::array<size_t, 257> pixels_from_each_alpha(const Bitmap& image) {
  std::array<size_t, 257> counts{};
  for (const Rgba pixel : image.pixels) ++counts[pixel[3]];
  for (size_t alpha = 256; alpha-- > 0;) counts[alpha] += counts[alpha + 1];
  return counts;
}

// Castaño, "Computing Alpha Mipmaps" (2010): alpha is scaled so that the same share passes the cutoff.
void keep_cover(const Bitmap& source, Bitmap& smaller, float cutoff) {
  const size_t least = std::clamp<size_t>(static_cast<size_t>(std::ceil(cutoff * 255)), 1, 255);
  const size_t wanted = pixels_from_each_alpha(source)[least] * smaller.pixels.size() / source.pixels.size();
  const auto passing = pixels_from_each_alpha(smaller);
  const auto miss = [&](size_t alpha) { return std::max(passing[alpha], wanted) - std::min(passing[alpha], wanted); };
  size_t best = least;
  for (size_t alpha = 1; alpha < 256; ++alpha) best = miss(alpha) < miss(best) ? alpha : best;
  for (Rgba& pixel : smaller.pixels) {
    if (pixel[3] < 255) pixel[3] = std::min<size_t>(pixel[3] * least / best, 255);
  }
}

}  // namespace

ImageSize size_within(ImageSize size, size_t side) {
  const size_t longest = std::max(size.width, size.height);
  if (longest <= side) return size;
  const auto reduced = [&](size_t length) { return std::max<size_t>((length * side + longest / 2) / longest, 1); };
  return {reduced(size.width), reduced(size.height)};
}

Bitmap resized(const Bitmap& image, ImageSize size, MapUse use) {
  if (size.width == image.width && size.height == image.height) return image;
  const Scale& scale = scale_for(use.content);
  const Footprints rows(image.height, size.height), columns(image.width, size.width);
  Bitmap smaller{size.width, size.height, std::vector<Rgba>(size.width * size.height)};
  std::vector<Quad> colours(image.width);  // Each is weighted, and has its weight last.
  std::vector<float> alphas(image.width);
  for (size_t y = 0; y < size.height; ++y) {
    std::ranges::fill(colours, Quad{});
    std::ranges::fill(alphas, 0);
    for (const auto [row, share] : rows[y]) {
      const Rgba* pixels = &image.pixels[row * image.width];
      for (size_t x = 0; x < image.width; ++x) {
        const float alpha = share * static_cast<float>(pixels[x][3]);
        colours[x] += scale.read(pixels[x]) * (use.is_clear ? alpha + share * least_weight : share);
        alphas[x] += alpha;
      }
    }
    for (size_t x = 0; x < size.width; ++x) {
      Quad colour{};
      float alpha = 0;
      for (const auto [column, share] : columns[x]) colour += colours[column] * share, alpha += alphas[column] * share;
      colour /= colour[3];
      smaller.pixels[y * size.width + x] =
          scale.write(use.content == Content::normals ? unit_normal(colour) : colour, alpha);
    }
  }
  if (use.alpha_cutoff > 0) keep_cover(image, smaller, use.alpha_cutoff);
  return smaller;
}

}  // namespace lodchain

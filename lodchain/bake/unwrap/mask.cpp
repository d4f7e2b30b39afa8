#include "lodchain/bake/unwrap/mask.hpp"

#include <bit>

namespace lodchain::uv {

namespace {

// Calls `visit` with each word that has any of the bits from `first` up to `end`, and those bits.
void for_each_word(int first, int end, auto visit) {
  for (int word = first / 64; word * 64 < end; ++word) {
    visit(word, (~0ULL << std::max(first - word * 64, 0)) & (~0ULL >> std::max(word * 64 + 64 - end, 0)));
  }
}

// A line by its x at each y.
struct Line {
  Line(Point from, Point to)
      : x(from.real()), y(from.imag()), slope(to.imag() > y + 1e-9 ? (to.real() - x) / (to.imag() - y) : 0) {}
  double at(double height) const { return x + (height - y) * slope; }

  double x, y, slope;
};

// How far right the points within `margin` of a rising segment reach in a row.
class Reach {
 public:
  Reach(Point low, Point high, double margin) : low_(low), high_(high), margin_(margin), line_(low, high) {
    const Point way = unit(high - low);
    rise_ = -way.real() * margin;
    is_leaning_right_ = way.real() > 0;
  }

  double in_row(int row) const {
    // The reach is concave in y, so it is greatest at the height nearest to the end that is further right.
    const double y = std::clamp<double>((is_leaning_right_ ? high_ : low_).imag(), row, row + 1);
    const double foot = std::clamp(y - rise_, low_.imag(), high_.imag());
    const bool is_level = high_.imag() <= low_.imag() + 1e-9;
    return (is_level ? std::max(low_.real(), high_.real()) : line_.at(foot)) +
           std::sqrt(std::max(margin_ * margin_ - (y - foot) * (y - foot), 0.0));
  }

 private:
  Point low_, high_;
  double margin_, rise_;
  Line line_;
  bool is_leaning_right_;
};

}  // namespace

Mask rasterise(std::span<const Segment> outline, double margin, int width, int height) {
  const int words = width / 64 + 1;
  std::vector<uint64_t> near(words * height), crossings(words * height);
  for (auto [low, high] : outline) {
    if (low.imag() > high.imag()) std::swap(low, high);
    const Reach right(low, high, margin), left(-conj(low), -conj(high), margin);
    const Line line(low, high);
    const int last = std::min<int>(high.imag() + margin, height - 1);
    for (int row = std::max<int>(low.imag() - margin, 0); row <= last; ++row) {
      for_each_word(std::max<int>(-left.in_row(row), 0), std::min<int>(right.in_row(row) + 1, width),
                    [&](int word, uint64_t bits) { near[row * words + word] |= bits; });
      if (low.imag() > row + 0.5 || high.imag() <= row + 0.5) continue;
      const int column = std::clamp<int>(line.at(row + 0.5), 0, width - 1);
      crossings[row * words + column / 64] ^= 1ULL << column % 64;
    }
  }
  Mask mask{width, height};
  mask.runs.reserve(height + height / 2);
  for (int row = 0; row < height; ++row) {
    uint64_t inside = 0, carry = 0;
    for (int word = 0; word < words; ++word) {
      // A cell is inside if an odd number of edges cross its row before it.
      inside = crossings[row * words + word] ^ inside >> 63;
      for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
      const uint64_t bits = inside | near[row * words + word];
      for (uint64_t changes = bits ^ (bits << 1 | carry); changes != 0; changes &= changes - 1) {
        const int bit = std::countr_zero(changes);
        if ((bits >> bit & 1) != 0) mask.runs.push_back({row, word * 64 + bit});
        mask.runs.back().end = word * 64 + bit;
      }
      carry = bits >> 63;
    }
  }
  return mask;
}

Mask upside_down(Mask mask) {
  for (Mask::Run& run : mask.runs) run = {mask.height - 1 - run.row, mask.width - run.end, mask.width - run.first};
  return mask;
}

// A stretch of a mask that is as long as some level's runs.
struct Occupancy::Probe {
  int line;  // Its level and row.
  int column;
};

Occupancy::Occupancy(int side)
    : side_(side), words_((side + 63) / 64 + 1), bits_(levels * side * words_ + words_), summaries_(levels * side) {
  for (int line = 0; line < levels * side; ++line) {
    for_each_word(0, side + 1 - (1 << line / side), [&](int word, uint64_t bits) {
      bits_[line * words_ + word] = bits;
      summaries_[line] |= 1ULL << word;
    });
  }
}

std::optional<int> Occupancy::find_in_row(std::span<Probe> probes, int row) const {
  uint64_t words = ~0ULL;
  for (const Probe probe : probes.first(std::min<size_t>(probes.size(), 4))) {
    const uint64_t summary = summaries_[probe.line + row] >> probe.column / 64;
    words &= summary | summary >> 1;
  }
  for (; words != 0; words &= words - 1) {
    const int word = std::countr_zero(words);
    uint64_t places = ~0ULL;
    for (Probe& probe : probes) {
      const uint64_t* bits = &bits_[(probe.line + row) * words_ + word + probe.column / 64];
      places &= bits[0] >> (probe.column & 63) | bits[1] << 1 << (63 - (probe.column & 63));
      if (places != 0) continue;
      // What was in the way here is likely to be so at the next place.
      std::swap(probe, probes[(&probe - probes.data()) / 4]);
      break;
    }
    if (places != 0) return word * 64 + std::countr_zero(places);
  }
  return std::nullopt;
}

std::optional<Cell> Occupancy::find(const Mask& mask, int first, int last) const {
  if (first > last) return std::nullopt;
  std::vector<Probe> probes;
  probes.reserve(3 * mask.runs.size());
  // Rows that are far apart come first, since together they rule out the most.
  const size_t count = mask.runs.size(), widest = std::bit_ceil(count);
  const auto add = [&](const Mask::Run& run) {
    const int level = std::min<int>(std::bit_width<unsigned>(run.end - run.first), levels) - 1, size = 1 << level;
    for (int x = run.first; x < run.end; x += size)
      probes.push_back({level * side_ + run.row, std::min(x, run.end - size)});
  };
  for (size_t step = widest; step > 1; step /= 2) {
    for (size_t i = step / 2; i < count; i += step) add(mask.runs[i]);
  }
  add(mask.runs[0]);
  // A large mask skips rows, and then sinks as far as it can.
  const int stride = 1 + std::min(mask.width, mask.height) / 8;
  for (int row = first; row < last + stride; row += stride) {
    std::optional<Cell> found;
    for (int y = std::min(row, last); y > row - stride && y >= first; --y) {
      const std::optional<int> x = find_in_row(probes, y);
      if (!x) break;
      found = {*x, y};
    }
    if (found) return found;
  }
  return std::nullopt;
}

void Occupancy::fill(const Mask& mask, Cell at) {
  for (int level = 0; level < levels; ++level) {
    for (const Mask::Run& run : mask.runs) {
      const int line = level * side_ + at.y + run.row;
      for_each_word(std::max(at.x + run.first + 1 - (1 << level), 0), at.x + run.end, [&](int word, uint64_t bits) {
        summaries_[line] &= ~(uint64_t{(bits_[line * words_ + word] &= ~bits) == 0} << word);
      });
    }
  }
}

}  // namespace lodchain::uv

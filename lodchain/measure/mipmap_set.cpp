#include "lodchain/measure/mipmap_set.hpp"

#include <atomic>

#include <tbb/parallel_for.h>

#include "lodchain/image/decode.hpp"
#include "lodchain/image/pack.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

using Kind = ImageUse::Kind;

// A quarter of a gigabyte, with the smaller levels. Images that are being decoded may take as much again.
constexpr size_t most_texels = size_t{48} << 20;
constexpr size_t shortest_side = 64;

// The uses that one decoding serves. Exporters often write one image under several names.
struct Decoding {
  const Image* image;
  ImageSize size;
  ImageUse way;
  std::vector<ImageUse> uses;
  std::shared_ptr<const Mipmap> result;  // To begin with, the plain image if it has been decoded before.
  std::string fault;

  bool is_plain() const { return way.kind == Kind::plain && way.alpha_cutoff == 0; }
  size_t texels(size_t side) const { return std::min<size_t>(size.width, side) * std::min<size_t>(size.height, side); }
};

ImageSize size_of(const Image& image) {
  if (image.pixels) return {image.pixels->width, image.pixels->height};
  return decodable_size(image.bytes).value_or(ImageSize{});
}

std::vector<Decoding> jobs_for(const Model& model, const std::set<ImageUse>& uses) {
  std::vector<Decoding> decodings;
  std::map<std::string_view, uint32_t> originals;
  std::map<ImageUse, size_t> numbers;
  for (const ImageUse use : uses) {
    if (use.image == no_index) continue;
    const Image& image = model.images[use.image];
    if (!image.pixels && image.bytes.empty()) continue;
    ImageUse way = use;
    if (!image.pixels) way.image = originals.try_emplace(image.bytes, use.image).first->second;
    const auto [found, is_new] = numbers.try_emplace(way, decodings.size());
    if (is_new) decodings.push_back({&image, size_of(image), way});
    decodings[found->second].uses.push_back(use);
  }
  return decodings;
}

size_t side_that_fits(std::span<const Decoding> decodings, size_t side) {
  for (; side / 2 >= shortest_side; side /= 2) {
    size_t texels = 0;
    for (const Decoding& decoding : decodings) texels += decoding.texels(side);
    if (texels <= most_texels) break;
  }
  return side;
}

void run(Decoding& decoding, size_t side) {
  const PhaseTimer timer(Phase::decode);
  const Bitmap* known = decoding.result ? &decoding.result->nearest(0) : decoding.image->pixels.get();
  const Reduction reduction{side, decoding.way.alpha_cutoff};
  if (decoding.result && decoding.is_plain() && !reduction.changes(*known)) return;
  auto bitmap = known != nullptr ? shrunk(*known, reduction) : decode_image(decoding.image->bytes, reduction);
  if (!bitmap) {
    decoding.fault = bitmap.error();
    return;
  }
  if (decoding.way.kind == Kind::mask && bitmap->is_opaque()) {
    for (Rgba& pixel : bitmap->pixels) pixel[3] = pixel[1];
  }
  if (decoding.way.kind == Kind::bumps) {
    if (std::optional<Bitmap> normals = normals_from_heights(*bitmap)) *bitmap = std::move(*normals);
  }
  decoding.result = std::make_shared<Mipmap>(std::move(*bitmap));
}

// The longest first, and only as many at once as fit in memory at their full size.
void run_all(std::vector<Decoding>& decodings, size_t side) {
  std::ranges::stable_sort(decodings, std::greater(),
                           [](const Decoding& decoding) { return decoding.image->bytes.size(); });
  size_t largest = 1;
  for (const Decoding& decoding : decodings) largest = std::max(largest, decoding.texels(full_size.longest_side));
  const size_t lanes = std::min(decodings.size(), std::max<size_t>(2 * most_texels / largest, 2));
  std::atomic<size_t> next = 0;
  const auto run_lane = [&](size_t /*lane*/) {
    for (size_t i = next++; i < decodings.size(); i = next++) run(decodings[i], side);
  };
  tbb::parallel_for(size_t{0}, lanes, run_lane, tbb::simple_partitioner());
}

}  // namespace

MipmapSet::MipmapSet(const Model& model, const std::set<ImageUse>& uses, size_t longest_side,
                     const MipmapSet* decoded) {
  std::vector<Decoding> decodings = jobs_for(model, uses);
  for (Decoding& decoding : decodings) {
    if (decoded == nullptr || decoding.image->pixels) continue;
    const auto found = decoded->plain_by_bytes_.find(decoding.image->bytes);
    if (found != decoded->plain_by_bytes_.end()) decoding.result = found->second;
  }
  side_ = side_that_fits(decodings, longest_side);
  run_all(decodings, side_);
  for (const Decoding& decoding : decodings) {
    if (!decoding.fault.empty()) decoding.image->fault = decoding.fault;
    if (!decoding.result) continue;
    for (const ImageUse use : decoding.uses) by_use_[use] = decoding.result;
    if (decoding.is_plain() && !decoding.image->pixels) plain_by_bytes_[decoding.image->bytes] = decoding.result;
  }
}

const Bitmap* MipmapSet::pixels_of(std::string_view bytes, size_t longest_side) const {
  const auto found = plain_by_bytes_.find(bytes);
  return found == plain_by_bytes_.end() || side_ < longest_side ? nullptr : &found->second->within(longest_side);
}

const Mipmap* MipmapSet::find(ImageUse use) const {
  const auto found = by_use_.find(use);
  return found == by_use_.end() ? nullptr : found->second.get();
}

}  // namespace lodchain

#include "lodchain/show/canvas.hpp"

#include <cmath>
#include <memory>

#include <stb/stb_truetype.h>

#include "lodchain/image/png.hpp"

// The font is part of the program, so that a sheet is the same on every machine.
asm(".pushsection .rodata\n"
    "lodchain_sheet_font: .incbin \"" SHEET_FONT
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char lodchain_sheet_font[];

namespace lodchain {

Canvas::Canvas(size_t width, size_t height, Quad colour)
    : image_{width, height, std::vector(width * height, to_rgba(colour))} {}

void Canvas::blend(size_t x, size_t y, Quad colour) {
  if (x >= image_.width || y >= image_.height || colour[3] == 0) return;
  Rgba& pixel = image_.pixels[y * image_.width + x];
  pixel = to_rgba(over(colour, to_quad(pixel)));
}

void Canvas::fill(size_t left, size_t top, size_t width, size_t height, Quad colour) {
  for (size_t y = top; y < top + height; ++y) {
    for (size_t x = left; x < left + width; ++x) blend(x, y, colour);
  }
}

void Canvas::draw(size_t left, size_t top, const Bitmap& picture) {
  for (size_t y = 0; y < picture.height; ++y) {
    for (size_t x = 0; x < picture.width; ++x) blend(left + x, top + y, to_quad(picture.pixels[y * picture.width + x]));
  }
}

size_t Canvas::write(size_t left, size_t baseline, std::string_view text, Lettering lettering) {
  stbtt_fontinfo font;
  stbtt_InitFont(&font, lodchain_sheet_font, 0);
  const float scale = stbtt_ScaleForMappingEmToPixels(&font, lettering.height);
  auto pen = static_cast<float>(left);
  for (const char letter : text) {
    int width = 0, height = 0, right = 0, down = 0, advance = 0;
    const std::unique_ptr<uint8_t, void (*)(uint8_t*)> cover(
        stbtt_GetCodepointBitmapSubpixel(&font, scale, scale, pen - std::floor(pen), 0, letter, &width, &height, &right,
                                         &down),
        [](uint8_t* bitmap) { stbtt_FreeBitmap(bitmap, nullptr); });
    for (int i = 0; cover && i < width * height; ++i) {
      blend(static_cast<size_t>(pen) + right + i % width, baseline + down + i / width,
            lettering.colour * (static_cast<float>(cover.get()[i]) / 255));
    }
    stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
    pen += static_cast<float>(advance) * scale;
  }
  return static_cast<size_t>(pen);
}

std::string Canvas::png() const {
  return encode_png(image_);
}

}  // namespace lodchain

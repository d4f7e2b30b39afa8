#include "lodchain/image/lossy.hpp"

#include <memory>

#include <turbojpeg.h>
#include <webp/encode.h>

namespace lodchain {

namespace {

constexpr int quality = 90;

const uint8_t* data_of(const Bitmap& image) {
  return reinterpret_cast<const uint8_t*>(image.pixels.data());
}

}  // namespace

std::string encode_jpeg(const Bitmap& image, MapUse::Content content) {
  // The eye misses fine changes of hue, but the channels of other maps each have a meaning of their own.
  const int sampling = content == MapUse::Content::colours ? TJSAMP_420 : TJSAMP_444;
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  uint8_t* bytes = nullptr;
  unsigned long size = 0;
  const bool is_made = encoder && tjCompress2(encoder.get(), data_of(image), static_cast<int>(image.width), 0,
                                              static_cast<int>(image.height), TJPF_RGBX, &bytes, &size, sampling,
                                              quality, TJFLAG_ACCURATEDCT) == 0;
  const std::unique_ptr<uint8_t, void (*)(uint8_t*)> owned(bytes, tjFree);
  if (!is_made) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(bytes), size};
}

std::string encode_webp(const Bitmap& image) {
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0) return {};
  config.quality = quality;
  config.method = 0;  // The fastest.
  config.exact = 1;   // Keeps the colours of clear pixels.
  WebPMemoryWriter file;
  WebPMemoryWriterInit(&file);
  const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> owned_file(&file, WebPMemoryWriterClear);
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owned_picture(&picture, WebPPictureFree);
  picture.width = static_cast<int>(image.width);
  picture.height = static_cast<int>(image.height);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &file;
  const bool is_made =
      WebPPictureImportRGBA(&picture, data_of(image), picture.width * 4) != 0 && WebPEncode(&config, &picture) != 0;
  return is_made ? std::string(reinterpret_cast<const char*>(file.mem), file.size) : "";
}

}  // namespace lodchain

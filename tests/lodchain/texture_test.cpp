// Images, and the material libraries that name them.
#include <random>

#include <stb/stb_image_write.h>

#include "lodchain/files.hpp"
#include "lodchain/image/decode.hpp"
#include "lodchain/verdict.hpp"
#include "tests/lodchain/helpers.hpp"
#include "tests/support/scratch.hpp"

namespace lodchain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum class Kind { png, tga, bmp, jpeg };

std::string encoded(Kind kind, int width, int height, int channels, const std::vector<uint8_t>& pixels) {
  std::string file;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(bytes), size);
  };
  if (kind == Kind::png) stbi_write_png_to_func(append, &file, width, height, channels, pixels.data(), 0);
  if (kind == Kind::tga) stbi_write_tga_to_func(append, &file, width, height, channels, pixels.data());
  if (kind == Kind::bmp) stbi_write_bmp_to_func(append, &file, width, height, channels, pixels.data());
  if (kind == Kind::jpeg) stbi_write_jpg_to_func(append, &file, width, height, channels, pixels.data(), 95);
  return file;
}

std::vector<uint8_t> noise(size_t size) {
  std::seed_seq seed{size};
  std::mt19937 random(seed);
  std::vector<uint8_t> bytes(size);
  std::ranges::generate(bytes, random);
  return bytes;
}

TEST(Images, EveryPngFilterGivesThePixelsThatTgaHolds) {
  for (int channels = 1; channels <= 4; ++channels) {
    const auto pixels = noise(size_t{13} * 7 * channels);
    const Bitmap expected = decode_image(encoded(Kind::tga, 13, 7, channels, pixels), {64}).value();
    EXPECT_EQ(expected.pixels[1][0], pixels[channels]);
    for (int filter = 0; filter < 5; ++filter) {
      stbi_write_force_png_filter = filter;
      EXPECT_EQ(decode_image(encoded(Kind::png, 13, 7, channels, pixels), {64}).value().pixels, expected.pixels);
    }
  }
  stbi_write_force_png_filter = -1;
}

TEST(Images, EachFormatIsReducedRightWayUp) {
  constexpr size_t width = 256, height = 128;
  std::vector<uint8_t> pixels(width * height * 3);
  for (size_t i = 0; i < pixels.size() / 2; i += 3) pixels[i] = 200;
  for (const Kind kind : {Kind::png, Kind::tga, Kind::bmp, Kind::jpeg}) {
    const Bitmap image = decode_image(encoded(kind, width, height, 3, pixels), {64}).value();
    EXPECT_EQ(image.width, 64U);
    EXPECT_NEAR(image.pixels.front()[0], 200, 3);
    EXPECT_NEAR(image.pixels.back()[0], 0, 3);
  }
}

TEST(Images, DamageGivesACauseOrAWholePicture) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (const Kind kind : {Kind::png, Kind::tga, Kind::bmp, Kind::jpeg}) {
    const std::string sound = encoded(kind, 16, 16, 3, noise(size_t{16} * 16 * 3));
    EXPECT_FALSE(decode_image(sound.substr(0, sound.size() / 2), {64})) << static_cast<int>(kind);
    for (int round = 0; round < 100; ++round) {
      std::string file = sound;
      file[random() % (round % 2 == 0 ? 60 : file.size())] = static_cast<char>(random());
      const auto image = decode_image(file, {64});
      EXPECT_TRUE(image ? image->pixels.size() == image->width * image->height : !image.error().empty());
    }
  }
}

TEST(Images, AHugeOneIsRefusedByItsHeader) {
  std::string file = encoded(Kind::png, 1, 1, 3, {0, 0, 0});
  file[18] = file[22] = 0x30;
  EXPECT_THAT(decode_image(file, {64}).error(), HasSubstr("12289 by 12289"));
}

class Mtl : public testing::Test {
 protected:
  Material load(const std::string& library, const std::string& name = "m.mtl") {
    write_new_file(scratch / name, library);
    const std::string text = "mtllib " + name + "\nusemtl old oak\n" + test::obj_text(test::torus(4));
    source = format_of(reading.file)->load(text, reading);
    return source->model.materials.at(0);
  }

  test::Scratch scratch;
  Reading reading{scratch / "m.obj"};
  std::unique_ptr<Source> source;
  const std::string image = encoded(Kind::png, 8, 8, 3, noise(size_t{8} * 8 * 3));
};

TEST_F(Mtl, ReadsColourAndTransparencyAsSavedOnWindows) {
  const Material material = load("\xEF\xBB\xBFnewmtl old oak \r\n\tKD 0.5 0.25 1 # brown\r\n\tTr 0.25");
  EXPECT_THAT(material.colour, ElementsAre(0.5, 0.25, 1, 0.75));
  EXPECT_EQ(material.alpha, Material::Alpha::blended);
}

TEST_F(Mtl, OpensOnlyTheMapsOfMaterialsInUse) {
  std::filesystem::create_directory(scratch / "art");
  write_new_file(scratch / "art/2 oak bark.png", image);
  write_new_file(scratch / "art/holes.png", image);
  const Material material = load(
      "newmtl old oak\nKd 0 0 0\nmap_Kd -s 2 3 1 -clamp on -bm 1 2 oak bark.png\nmap_d \"holes.png\"\n"
      "newmtl unused\nmap_Kd other.png\n",
      "art/m.mtl");
  EXPECT_THAT(reading.notes, ElementsAre());
  EXPECT_THAT(material.colour, ElementsAre(1, 1, 1, 1));
  ASSERT_EQ(source->model.images.size(), 2U);
  EXPECT_EQ(source->model.images.at(material.texture.image).file, "art/2 oak bark.png");
  EXPECT_EQ(source->model.images.at(material.mask.image).file, "art/holes.png");
  EXPECT_EQ(material.texture.uv_map({1, 1, 0}), (Vec3d{2, 3, 0}));
  EXPECT_EQ(material.texture.wrap_u, Texture::Wrap::clamp);
}

TEST_F(Mtl, AMissingOrDamagedTextureIsNamedAndTheChainGoesOn) {
  write_new_file(scratch / "cut.png", image.substr(0, image.size() / 2));
  load("newmtl old oak\nmap_Kd cut.png\nmap_d gone.png\n");
  EXPECT_FALSE(make_chain(*source, {.floor = 4}).empty());
  EXPECT_THAT(judge_lod0(source->model, {}, {}, reading, Remaking::none).warnings,
              ElementsAre(HasSubstr("cannot find gone.png"), HasSubstr("cannot read cut.png")));
}

TEST_F(Mtl, ReadingsThatShareListingsReadAFolderOnce) {
  for (const char* name : {"Bark.png", "BARK.png"}) write_new_file(scratch / name, image);
  EXPECT_EQ(reading.open("bark.PNG").value().file, "BARK.png");
  write_new_file(scratch / "Late.png", image);
  Reading sharing{.file = reading.file, .listings = reading.listings}, fresh{reading.file};
  EXPECT_FALSE(sharing.look_for("late.png"));
  EXPECT_TRUE(fresh.look_for("late.png"));
}

}  // namespace
}  // namespace lodchain

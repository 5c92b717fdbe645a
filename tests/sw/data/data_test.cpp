// ImageMagick makes the image files, and says how a viewer shows them.
#include <unistd.h>
#include <zlib.h>

#include <cmath>
#include <cstdlib>

#include "models/base/error.hpp"
#include "sw/data/folders.hpp"
#include "sw/data/images.hpp"
#include "sw/data/samples.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using namespace std::string_literals;
using doctest::Contains;
using testing::Shell;
namespace fs = std::filesystem;

namespace {

using Bytes = std::vector<std::uint8_t>;
using Names = std::vector<std::string>;

/// 24x16, with no symmetry.
constexpr const char* kScene =
    "convert -size 24x16 xc: -sparse-color bilinear '0,0 red 23,0 lime 0,15 blue 23,15 white' "
    "-alpha off -depth 8 scene.png && convert scene.png \\( -size 24x16 gradient: \\) -alpha off "
    "-compose CopyOpacity -composite -depth 8 alpha.png";

double mean_difference(const Bytes& ours, const std::string& theirs) {
  REQUIRE(ours.size() == theirs.size());
  double sum = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) sum += std::abs(ours[i] - std::uint8_t(theirs[i]));
  return sum / static_cast<double>(ours.size());
}

std::string big_endian(std::uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

/// Inserts a chunk after IHDR.
std::string with_chunk(std::string png, const std::string& type, const std::string& body) {
  const std::string checked = type + body;
  const auto crc = crc32(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size());
  return png.insert(33, big_endian(body.size()) + checked + big_endian(crc));
}

std::string png_of(const Bytes& values, int channels) {
  const int width = static_cast<int>(values.size()) / channels;
  return data::imaging().encode({{1, width, channels}, values}, ".png");
}

Bytes pixels(const std::string& file) { return data::imaging().decode(file, {}).pixels; }

/// sRGB's, in PNG's units.
const std::string kRed = big_endian(64'000) + big_endian(33'000);
const std::string kGreen = big_endian(30'000) + big_endian(60'000);

std::string chromaticities(const std::string& red, const std::string& green) {
  return big_endian(31'270) + big_endian(32'900) + red + green + big_endian(15'000) +
         big_endian(6'000);
}

std::string fixed_point(const std::vector<double>& values) {
  std::string bytes;
  for (const double value : values) bytes += big_endian(std::lround(value * 65536));
  return bytes;
}

/// A display's profile, as ICC.1 lays it out.
std::string icc_profile(const std::string& space, const std::map<std::string, std::string>& tags,
                        std::size_t padding = 0) {
  std::string header = "\0\0\0\0\4\0\0\0mntr"s + space + "XYZ " + std::string(12, '\0') + "acsp" +
                       std::string(28, '\0') + fixed_point({0.9642, 1, 0.8249});
  header.resize(124);
  std::string table = big_endian(tags.size());
  std::string bodies(padding, '\0');
  for (const auto& [name, body] : tags) {
    table += name + big_endian(132 + 12 * tags.size() + bodies.size()) + big_endian(body.size());
    bodies += body;
  }
  return big_endian(128 + table.size() + bodies.size()) + header + table + bodies;
}

/// X, Y and Z of red, green and blue, under D50.
using Primaries = std::array<std::vector<double>, 3>;
const Primaries kSrgb{{{.4361, .2225, .0139}, {.3851, .7169, .0971}, {.1431, .0606, .7141}}};
const Primaries kDisplayP3{{{.5151, .2412, -.0011}, {.2920, .6922, .0419}, {.1571, .0666, .7841}}};

/// With sRGB's curve.
std::string rgb_profile(const Primaries& primaries, std::size_t padding = 0) {
  std::map<std::string, std::string> tags;
  for (int i = 0; i < 3; ++i) {
    tags["rgb"[i] + "XYZ"s] = "XYZ \0\0\0\0"s + fixed_point(primaries[i]);
    tags["rgb"[i] + "TRC"s] =
        "para\0\0\0\0\0\3\0\0"s + fixed_point({2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
  }
  return icc_profile("RGB ", tags, padding);
}

std::string with_profile(const std::string& png, const std::string& profile) {
  Bytes stream(compressBound(profile.size()));
  uLongf size = stream.size();
  compress(stream.data(), &size, reinterpret_cast<const Bytef*>(profile.data()), profile.size());
  return with_chunk(png, "iCCP", "name\0\0"s + std::string(stream.data(), stream.data() + size));
}

std::string exif(int orientation) {
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + char(orientation) + "\0\0\0\0\0\0"s;
}

void touch(const Shell& shell, const Names& names) {
  for (const std::string& name : names) {
    fs::create_directories(shell.path(name).parent_path());
    shell.write(name, "");
  }
}

}  // namespace

TEST_CASE("every kind of image reads as a viewer shows it, with alpha over white") {
  const Shell shell;
  shell.output(kScene);
  for (const std::string recipe :
       {"alpha.png a.png",
        "alpha.png -depth 16 PNG64:b.png",
        "alpha.png -colorspace gray c.png",
        "scene.png -colors 7 PNG8:d.png",
        "alpha.png PNG8:e.png",
        "scene.png -interlace png f.png",
        "scene.png -colorspace gray -depth 16 -define png:bit-depth=16 g.png",
        "scene.png -monochrome -transparent black -define png:color-type=0 h.png",
        "scene.png -interlace plane a.JPG",
        "scene.png -colorspace cmyk b.jpg",
        "scene.png -colorspace gray c.jpeg",
        "scene.png a.webp",
        "alpha.png -define webp:lossless=true b.webp",
        "scene.png a.bmp",
        "alpha.png b.bmp",
        "alpha.png a.tif",
        "alpha.png -depth 16 b.tif",
        "scene.png -colorspace cmyk c.tif",
        "scene.png -orient right-top d.tif",
        "scene.png a.ppm"}) {
    CAPTURE(recipe);
    const std::string file = recipe.substr(recipe.find_last_of(" :") + 1);
    const std::string shown =
        shell.output(fmt::format("convert {} && convert {} -auto-orient -colorspace sRGB "
                                 "-background white -alpha remove -depth 8 rgb:-",
                                 recipe, file));
    const nn::Shape shape = data::read_image(shell.path(file)).shape;
    const data::Picture rgb = data::read_image(shell.path(file), {{shape.height, shape.width, 3}});
    CHECK(mean_difference(rgb.pixels, shown) < 1.5);
  }
}

TEST_CASE("the eight EXIF orientations come out upright, in JPEG and in PNG") {
  const Shell shell;
  shell.output(kScene + " && convert scene.png scene.jpg"s);
  for (int orientation = 1; orientation <= 8; ++orientation) {
    CAPTURE(orientation);
    const std::string segment = "Exif\0\0"s + exif(orientation);
    shell.write(
        "o.jpg",
        shell.read("scene.jpg").insert(2, "\xFF\xE1\0"s + char(segment.size() + 2) + segment));
    shell.write("o.png", with_chunk(shell.read("scene.png"), "eXIf", exif(orientation)));
    const std::string shown = shell.output("convert o.jpg -auto-orient rgb:-");
    CHECK(mean_difference(data::read_image(shell.path("o.jpg")).pixels, shown) < 1);
    CHECK(mean_difference(data::read_image(shell.path("o.png")).pixels, shown) < 3);
  }
}

// sRGB stores light L as 12.92 L up to 0.0031, and above that as 1.055 L^(1/2.4) - 0.055.
TEST_CASE("a PNG in linear light gets the sRGB curve, before its 16 bits become 8") {
  const std::string linear = big_endian(100'000);
  CHECK(pixels(with_chunk(png_of({64, 2, 255}, 1), "gAMA", linear)) == Bytes{137, 22, 255});
  CHECK(pixels(with_chunk(png_of({64, 2, 255}, 3), "gAMA", linear)) == Bytes{137, 22, 255});
  const Shell shell;
  const std::string deep = shell.output(
      "echo P3 1 1 65535 100 16448 0 | convert - -strip -define png:exclude-chunk=all PNG48:-");
  CHECK(pixels(deep) == Bytes{0, 64, 0});
  CHECK(pixels(with_chunk(deep, "gAMA", linear)) == Bytes{5, 137, 0});
  const std::string swapped = with_chunk(deep, "cHRM", chromaticities(kGreen, kRed));
  CHECK(pixels(with_chunk(swapped, "gAMA", linear)) == Bytes{137, 5, 0});
}

TEST_CASE("a PNG that is sRGB by its chunks, or whose chunks mean nothing, keeps its values") {
  const Bytes dark{8, 20, 200};
  const std::string png = png_of(dark, 3);
  const std::string usual = with_chunk(png, "gAMA", big_endian(45'455));
  CHECK(pixels(usual) == dark);
  CHECK(pixels(with_chunk(usual, "cHRM", chromaticities(kRed, kGreen))) == dark);
  CHECK(pixels(with_chunk(png, "cHRM", chromaticities(kGreen, kRed))) == dark);
  CHECK(pixels(with_chunk(usual, "cHRM", std::string(32, '\0'))) == dark);
  CHECK(pixels(with_chunk(usual, "cHRM", chromaticities(kRed, kRed))) == dark);
  CHECK(pixels(with_chunk(png, "gAMA", big_endian(0))) == dark);
  CHECK(pixels(with_chunk(with_chunk(png, "gAMA", big_endian(100'000)), "sRGB", {'\0'})) == dark);
}

TEST_CASE("a Display P3 photograph is converted, in each format that holds a profile") {
  const Shell shell;
  // So large that JPEG splits it.
  shell.write("p3.icc", rgb_profile(kDisplayP3, 70'000));
  for (const char* format : {"PNG24", "PNG48", "jpg", "tif", "webp"}) {
    CAPTURE(format);
    const Bytes shown = pixels(shell.output(
        fmt::format("convert -size 1x1 'xc:rgb(200,100,50)' -depth 8 -type truecolor -profile "
                    "p3.icc -quality 100 -define webp:lossless=true {}:-",
                    format)));
    // As light it is .5776 .1274 .0319, and the rows that take P3 to sRGB are 1.2249 -.2249 0,
    // -.0421 1.0421 0 and -.0196 -.0786 1.0983.
    CHECK(mean_difference(shown, {char(215), 93, 31}) < 0.7);
  }
}

TEST_CASE("a grey profile is applied, and one that is sRGB, damaged or for colour is not") {
  const std::string linear = icc_profile("GRAY", {{"kTRC", "curv" + std::string(8, '\0')}});
  const std::string grey = png_of({64, 2, 255}, 1);
  CHECK(pixels(with_profile(grey, linear)) == Bytes{137, 22, 255});
  CHECK(pixels(with_profile(grey, rgb_profile(kDisplayP3))) == Bytes{64, 2, 255});
  CHECK(pixels(with_profile(png_of({64, 2, 255}, 3), linear)) == Bytes{64, 2, 255});
  testing::check_property([] {
    const auto values = *rc::gen::container<Bytes>(30, rc::gen::arbitrary<std::uint8_t>());
    const std::string png = png_of(values, 3);
    RC_ASSERT(pixels(with_profile(png, rgb_profile(kSrgb))) == values);
    const std::string whole = rgb_profile(kDisplayP3);
    const std::size_t size = *rc::gen::inRange<std::size_t>(0, whole.size());
    RC_ASSERT(pixels(with_profile(png, whole.substr(0, size))) == values);
  });
}

TEST_CASE("shrinking averages, even while the other side grows, and grey follows Rec. 601") {
  const Shell shell;
  shell.write("a.pgm", "P2 4 1 255 0 0 0 200\n");
  CHECK(data::read_image(shell.path("a.pgm"), {{2, 1, 1}}).pixels == Bytes{50, 50});
  shell.write("a.ppm", "P3 3 1 255 255 0 0 0 255 0 0 0 255\n");
  CHECK(data::read_image(shell.path("a.ppm"), {{1, 3, 1}}).pixels == Bytes{76, 150, 29});
}

TEST_CASE("a large JPEG, decoded at reduced size, is the average of its pixels") {
  const Shell shell;
  shell.output(kScene + " && convert scene.png -scale 480x320 big.jpg"s);
  CHECK(mean_difference(data::read_image(shell.path("big.jpg"), {{4, 6, 3}}).pixels,
                        shell.output("convert big.jpg -scale 6x4 rgb:-")) < 1.5);
}

TEST_CASE("a file cut at any point is an error, never half a picture") {
  const Shell shell;
  shell.output(kScene + " && convert scene.png a.jpg && convert scene.png a.webp"s);
  for (const char* name : {"scene.png", "a.jpg", "a.webp"}) {
    const std::string whole = shell.read(name);
    testing::check_property([&] {
      const std::size_t size = *rc::gen::inRange<std::size_t>(0, whole.size());
      RC_ASSERT_THROWS((void)data::imaging().decode(whole.substr(0, size), {}));
    });
  }
}

TEST_CASE("an image that cannot be read is named, with the cause") {
  const Shell shell;
  const auto read = [&](const std::string& bytes) {
    shell.write("x.png", bytes);
    data::read_image(shell.path("x.png"));
  };
  CHECK_THROWS_WITH_AS(read("<html>"), Contains("x.png: cannot read the image: it is damaged"),
                       InputError);
  CHECK_THROWS_WITH_AS(read("GIF89a"), Contains("convert it"), InputError);
  CHECK_THROWS_WITH_AS(read("P5 20000 20000 255\n"), Contains("scale it down"), InputError);
  CHECK_THROWS_WITH_AS(read(png_of({0}, 1).replace(16, 8, big_endian(16'385) + big_endian(16'384))),
                       Contains("more than 268435456 pixels"), InputError);
  const std::vector<fs::path> many(4000, "x.png");
  CHECK_THROWS_WITH_AS(data::read_images(many, {1000, 1000, 3}, {}), Contains("limit"), InputError);
}

TEST_CASE("strays are skipped and counted, and sub-folders are read") {
  const Shell shell;
  touch(shell, {"d/été chaud/a.JPG", "d/été chaud/more/b.png", "d/été chaud/._a.JPG",
                "d/cat/c.webp", "d/cat/.DS_Store", "d/cat/Thumbs.db", "d/README.md",
                "d/__MACOSX/cat/c.png", "d/docs/notes.txt"});
  fs::create_directory_symlink("..", shell.path("d/cat/up"));
  data::ClassFolders found = data::list_classes(shell.path("d"));
  CHECK(found.class_names == Names{"cat", "été chaud"});
  CHECK(found.labels == std::vector{0, 1, 1});
  CHECK(found.skipped == 6);
  CHECK(found.empty_folders == Names{"docs"});

  CHECK_THROWS_WITH_AS(data::match_classes(found, {"cat"}), Contains("'été chaud'"), InputError);
  data::match_classes(found, {"été chaud", "dog", "Cat"});
  CHECK(found.labels == std::vector{2, 0, 0});
}

TEST_CASE("train/ beside test/ or val/ is a split, and beside bus/ a class") {
  const Shell shell;
  touch(shell, {"s/Train/a/1.png", "s/valid/a/1.png", "s/test/a/1.png", "v/train/1.png",
                "v/bus/1.png", "o/train/a/1.png"});
  const data::Splits splits = data::find_splits(shell.path("s"));
  CHECK(splits.training == shell.path("s/Train"));
  CHECK(splits.validation == shell.path("s/valid"));
  CHECK(splits.test == shell.path("s/test"));
  CHECK(data::find_splits(shell.path("v")).training == shell.path("v"));
  CHECK(data::find_splits(shell.path("o")).training == shell.path("o/train"));
}

TEST_CASE("the cache lives outside the data, and notices added and edited files") {
  const Shell shell;
  setenv("XDG_CACHE_HOME", shell.path("cache").c_str(), 1);
  const auto read = [&] {
    usleep(30'000);  // a file this fresh is not cached
    return data::read_images(data::list_images(shell.path("d")).files, {1, 1, 1}, {2},
                             shell.path("d"));
  };
  shell.output("mkdir d && echo P2 1 1 255 10 > d/b.pgm && echo P2 1 1 255 20 > d/c.pgm");
  CHECK(read().from_cache == 0);
  CHECK(read().from_cache == 2);
  CHECK(shell.output("ls -A d") == "b.pgm\nc.pgm\n");

  // The edit keeps the size, the inode and the modification time.
  shell.output(
      "echo P2 1 1 255 5 > d/a.pgm && cp -p d/c.pgm old && echo P2 1 1 255 99 > d/c.pgm && "
      "touch -r old d/c.pgm");
  const data::LoadedImages changed = read();
  CHECK(changed.pixels == Bytes{5, 10, 99});
  CHECK(changed.from_cache == 1);

  shell.output("truncate -s -1 cache/synapsex/* && echo text > d/d.pgm");
  CHECK(read().pixels == Bytes{5, 10, 99, 0});
  CHECK(read().failures.contains(3));
}

TEST_CASE("grey pictures stored as RGB are not colour") {
  const Shell shell;
  shell.write("grey.ppm", "P3 1 1 255 90 92 88\n");
  shell.write("red.ppm", "P3 1 1 255 200 92 88\n");
  CHECK(!data::are_colour(std::vector{shell.path("grey.ppm")}, {}));
  CHECK(data::are_colour(std::vector{shell.path("grey.ppm"), shell.path("red.ppm")}, {}));
}

TEST_CASE("Fashion-MNIST's files hold the package's pixels, and force spares other files") {
  const Shell shell;
  data::SampleRequest request{"fashion-mnist", shell.path("f"), 2};
  CHECK(data::write_samples(request, {2}).test == 20);
  // The first test image is an ankle boot.
  const std::string first =
      shell.output("zcat " + request.source.string() +
                   "/t10k-images-idx3-ubyte.gz > all; head -c 800 all | tail -c 784");
  const fs::path boot = shell.path("f/test/ankle-boot/fashion-mnist-00000.png");
  CHECK(mean_difference(data::read_image(boot).pixels, first) == 0);

  shell.write("f/train/bag/mine.png", "mine");
  request.name = "letters";
  CHECK_THROWS_WITH_AS(data::write_samples(request, {}), Contains("--force"), InputError);
  request.force = true;
  data::write_samples(request, {});
  CHECK(shell.output("LC_ALL=C ls f/train") == "A\nB\nC\nbag\n");
  CHECK(shell.output("ls f/train/bag") == "mine.png\n");
  CHECK(shell.read("f/train/A/letters-00000.png") != shell.read("f/test/A/letters-00000.png"));
}

#include <png.h>

#include <cmath>

#include "analysis/pictures/picture.hpp"
#include "cli/cli_support.hpp"

namespace infall::test {
namespace {

/// A PNG file in shades of grey.
struct Decoded {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> greys;

  explicit Decoded(std::string const& path) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&image, path.c_str()) != 0);
    image.format = PNG_FORMAT_GRAY;
    width = static_cast<int>(image.width);
    height = static_cast<int>(image.height);
    greys.resize(PNG_IMAGE_SIZE(image));
    REQUIRE(png_image_finish_read(&image, nullptr, greys.data(), 0, nullptr) != 0);
  }

  [[nodiscard]] int at(int x, int y) const { return greys.at(y * width + x); }
  /// The share of a square map's pixels that stand out from the black of empty space.
  [[nodiscard]] double lit_share() const {
    auto const is_lit = [](int grey) { return grey > 30; };
    return std::count_if(greys.begin(), greys.begin() + width * width, is_lit) /
           (1.0 * width * width);
  }
  /// The strip of labels under a square map, between two shares of its width.
  [[nodiscard]] std::vector<int> strip(double from, double to) const {
    std::vector<int> part;
    for (int y = width; y < height; ++y) {
      for (int x = from * width; x < to * width; ++x) part.push_back(at(x, y));
    }
    return part;
  }
};

TEST_CASE("plot puts each body in its place, brighter by the logarithm of its mass") {
  ScratchFolder folder;
  folder.write("in.txt", "m x y z\n1000 2.005 7 1.005\n10 0.505 -9 -0.495\n");
  Result const result(folder,
                      "plot in.txt --view xz --centre 1,0,0 --width 4 --pixels 400,300 "
                      "--range 1e3,1e7");
  CHECK(result.text("output") == "in.png");
  Decoded const picture(folder.path("in.png"));
  CHECK(picture.width == 400);
  CHECK(picture.height == 332);

  // A point on a pixel's centre leaves it this share of its mass, by the kernel (1 - r^2
  // / 1.5^2)^3.
  double const share = 1 / (1 + 4 * std::pow(5.0 / 9, 3) + 4 * std::pow(1.0 / 9, 3));
  auto const colour_bar_at = [&](double mass) {
    double const level = std::log10(mass * share / 1e-4 / 1e3) / 4;
    return picture.at(std::lround(400 * (0.61 + 0.35 * level)), 314);
  };
  CHECK(std::abs(picture.at(300, 49) - colour_bar_at(1000)) <= 3);
  CHECK(std::abs(picture.at(150, 199) - colour_bar_at(10)) <= 3);
  CHECK(picture.at(300, 250) < 10);
}

TEST_CASE("A run's pictures share their scale bar and colour bar, and each has its time") {
  ScratchFolder const folder;
  Result const made(folder, "ic uniform -n 300 -o a.hdf5");
  Result const run(folder,
                   "run a.hdf5 -o run --softening 0.1 --t-end 1 --dt 0.05 "
                   "--snapshot-every 0.5");
  CHECK(Result(folder, "plot run -o frames --pixels 256").number("pictures") == 3);
  CHECK(folder.list("frames") ==
        std::vector<std::string>{"snapshot_0000.png", "snapshot_0001.png", "snapshot_0002.png"});
  Decoded const first(folder.path("frames/snapshot_0000.png"));
  Decoded const last(folder.path("frames/snapshot_0002.png"));
  CHECK((first.strip(0.3, 1) == last.strip(0.3, 1)));
  CHECK((first.strip(0, 0.3) != last.strip(0, 0.3)));
  // The sphere has collapsed.
  CHECK(last.at(128, 128) > first.at(128, 128) + 50);
  CHECK(last.at(128, 60) < first.at(128, 60));
}

TEST_CASE("run --pictures draws each snapshot, and keeps its view when it is resumed") {
  ScratchFolder const folder;
  Result const made(folder, "ic uniform -n 300 -o a.hdf5");
  std::string const run = "run a.hdf5 --pictures --softening 0.1 --dt 0.125 --snapshot-every 0.5 ";
  Result const whole(folder, run + "-o whole --t-end 1");
  Result const start(folder, run + "-o parts --t-end 0.5");
  Result const rest(folder, run + "-o parts --t-end 1 --resume");
  Decoded const first(folder.path("whole/snapshot_0000.png"));
  Decoded const last(folder.path("whole/snapshot_0002.png"));
  CHECK((first.strip(0.3, 1) == last.strip(0.3, 1)));
  CHECK(last.at(512, 512) > first.at(512, 512) + 20);
  CHECK((Decoded(folder.path("parts/snapshot_0002.png")).greys == last.greys));
}

TEST_CASE("Every picture shows a cluster that travels far, while it runs and afterwards") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 300 -o a.hdf5");
  std::string const speed = GENERATE("20", "1e4");
  Result const moved(folder, "convert a.hdf5 b.hdf5 --boost " + speed + ",0,0");
  Result const run(folder,
                   "run b.hdf5 -o run --pictures --softening 0.1 --t-end 1 --snapshot-every 0.5");
  Result const drawn(folder, "plot run -o frames --pixels 256");
  for (std::string const name : {"snapshot_0000.png", "snapshot_0001.png", "snapshot_0002.png"}) {
    CAPTURE(speed, name);
    CHECK(Decoded(folder.path("run/" + name)).lit_share() > 0.1);
    CHECK(Decoded(folder.path("frames/" + name)).lit_share() > 0.01);
  }
}

TEST_CASE("Every picture shows a box that starts nearly even and ends in clumps") {
  ScratchFolder folder;
  folder.write("pk.txt", "0.01 1e5\n100 0.1\n");
  Result const made(folder,
                    "ic zeldovich -n 1728 --box 30 --spectrum pk.txt --omega-matter 0.3 -o a.hdf5");
  Result const run(folder,
                   "run a.hdf5 -o run --pictures --softening 0.3 --accuracy 0.01 --z-end 0 "
                   "--redshifts 3");
  for (std::string const name : {"snapshot_0000.png", "snapshot_0001.png", "snapshot_0002.png"}) {
    CAPTURE(name);
    CHECK(Decoded(folder.path("run/" + name)).lit_share() > 0.3);
  }
}

TEST_CASE("plot takes degenerate and extreme input") {
  ScratchFolder folder;
  folder.write("in", std::string("m x y z\n") + GENERATE("1 1 2 3\n", "0 0 0 0\n0 1 1 1\n",
                                                         "2e33 0 0 0\n6e27 1.5e13 0 0\n",
                                                         "1e-30 0 0 0\n1e-30 0 1e-20 0\n"));
  Result const result(folder, "plot in -o a.png --pixels 256");
  CHECK(Decoded(folder.path("a.png")).width == 256);
  CHECK(result.number("range/high") > result.number("range/low"));
}

TEST_CASE("Labels are in the astronomers' units, and the lettering has them all") {
  UnitSystem const gadget{3.085678e21, 1.989e43, 1e5};
  analysis::Frame frame{.pixels = {256, 256}, .width = 100};
  analysis::Legend const galaxy = analysis::legend_for({1, false, false, gadget}, frame);
  CHECK(galaxy.time == "t = 0.9778 Gyr");
  CHECK(galaxy.length.name == "kpc");
  CHECK_THAT(galaxy.length.per_own, WithinRel(1, 1e-6));
  CHECK_THAT(galaxy.density.per_own, WithinRel(1e4, 1e-3));

  frame.width = 5e4;
  analysis::Legend const box = analysis::legend_for({0.25, true, true, gadget}, frame);
  CHECK(box.time == "z = 3.00");
  CHECK(box.length.name == "cMpc/h");
  CHECK(box.density.name == "h M@/cpc{2}");

  std::vector<double> const map(std::size_t{256} * 256, 1);
  for (int power = -24; power < 9; power += 2) {
    frame.width = std::pow(10, power);
    analysis::Epoch const epoch{-frame.width / 3, power > 0, power > 2, gadget};
    CHECK_NOTHROW(
        analysis::compose(map, frame, {frame.width, 3e8}, analysis::legend_for(epoch, frame)));
  }
}

TEST_CASE("The colours only get lighter") {
  double last = -1;
  for (int step = 0; step <= 256; ++step) {
    auto const [red, green, blue] = analysis::colour_at(step / 256.0);
    double const luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    REQUIRE(luma > last);
    last = luma;
  }
}

}  // namespace
}  // namespace infall::test

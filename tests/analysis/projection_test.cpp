#include "analysis/pictures/projection.hpp"

#include <numeric>

#include "analysis/clouds.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

/// The mass in the pixels whose centres satisfy `is_inside(x, y)`.
template <class IsInside>
double mass_where(std::vector<double> const& map, analysis::Frame const& frame,
                  IsInside const& is_inside) {
  double const pixel = frame.pixel_size();
  double mass = 0;
  for (int row = 0; row < frame.pixels[1]; ++row) {
    for (int column = 0; column < frame.pixels[0]; ++column) {
      double const x = frame.centre[0] + (column + 0.5 - frame.pixels[0] / 2.0) * pixel;
      double const y = frame.centre[1] + (row + 0.5 - frame.pixels[1] / 2.0) * pixel;
      if (is_inside(x, y)) mass += map[row * frame.pixels[0] + column] * pixel * pixel;
    }
  }
  return mass;
}

TEST_CASE("A projection keeps all the mass, whatever the kernels' widths and the units") {
  Particles particles = cloud(GENERATE("cusp", "heaps", "clumps"), 2000);
  double const scale = GENERATE(1.0, 1e33, 1e-30);
  double total = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    total += particles.masses[row] *= scale;
    particles.types.push_back(row < 3 ? 5 : row % 2);
  }
  PeriodicBox const box = GENERATE(PeriodicBox(), PeriodicBox(Vector3{2, 1, 3}));
  analysis::Frame const frame{{0, 1}, {512, 256}, {0.3, 7}, box ? 2.0 : 120.0};
  std::vector<double> const map = analysis::project(particles, box, frame, 32, {});
  CHECK_THAT(mass_where(map, frame, [](double, double) { return true; }), WithinRel(total, 1e-9));
}

TEST_CASE("A Plummer sphere has its closed form in projection, and lies where it should") {
  constexpr int count = 40'000;
  Particles sphere = cloud("cusp", count);
  for (int k = 0; k < count; ++k) {
    auto const [x, y, z] = sphere.positions[k];
    double const radius = 1 / std::sqrt(std::pow((k + 0.5) / count, -2.0 / 3) - 1);
    double const stretch = radius / std::hypot(x, y, z);
    sphere.positions[k] = {1 + stretch * x, 50 + stretch * y, stretch * z - 2};
    sphere.masses[k] = 1.0 / count;
  }
  analysis::Frame const frame{{2, 0}, {601, 433}, {-1, 0.5}, 12};
  std::vector<double> const map = analysis::project(sphere, {}, frame, 32, {});
  for (double const radius : {0.5, 1.0, 2.0, 3.0}) {
    auto const is_inside = [&](double z, double x) { return std::hypot(z + 2, x - 1) < radius; };
    CHECK_THAT(mass_where(map, frame, is_inside),
               WithinAbs(radius * radius / (1 + radius * radius), 0.008));
  }
}

TEST_CASE("A periodic lattice is even up to the edges of the picture") {
  analysis::Frame frame{.pixels = {GENERATE(256, 777), 300}};
  Particles const particles = lattice(12);
  analysis::fit(frame, analysis::extent_to_show(particles, Vector3{1, 1, 1}, {}).value());
  auto const [least, most] =
      std::ranges::minmax(analysis::project(particles, Vector3{1, 1, 1}, frame, 81, {}));
  CHECK_THAT(least, WithinRel(12 * 12 * 12, 0.02));
  CHECK_THAT(most, WithinRel(12 * 12 * 12, 0.02));
}

TEST_CASE("A far outlier does not widen the frame") {
  analysis::Frame frame;
  analysis::fit(frame, analysis::extent_to_show(cloud("outlier", 1000), {}, {}).value());
  CHECK(frame.width > 1.3);
  CHECK(frame.width < 1.6);
  CHECK_THAT(frame.centre[0], WithinAbs(0.45, 0.02));
}

}  // namespace
}  // namespace infall::test

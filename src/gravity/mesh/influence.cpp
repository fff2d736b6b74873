#include "gravity/mesh/influence.hpp"

#include <numbers>

namespace infall {
namespace {

/// The splitting's shape is tabulated in steps of this much over the cut-off. Cubics through them
/// are good to 1e-10.
constexpr double shape_step = 1.0 / 32;

double widest_spacing(Triple<double> const& sides, Triple<int> const& points) {
  return std::max({sides.x / points.x, sides.y / points.y, sides.z / points.z});
}

/// A thread for each wave with k_z from 0 up, which also scales its mirror image.
///
/// The factor is the one with the least rms error in the force, where that is the gradient of the
/// interpolated potential (Ballenegger, Cerda and Holm 2012). The aliases of the smooth part itself
/// are too weak to count.
template <class Real>
struct ScaleWaves {
  Mesh<Real> waves;
  int first_row;
  Triple<int> octant;  ///< Of the whole mesh.
  AliasSums const* axes;
  double const* shapes;
  double steps_per_wavenumber;
  double per_volume;

  INFALL_FUNCTION Sums<1> operator()(int wave) const {
    int const i = wave % octant.x;
    int const row = wave / octant.x % waves.points.y;
    int const j = min(first_row + row, 2 * (octant.y - 1) - (first_row + row));
    int const k = wave / octant.x / waves.points.y;
    AliasSums const x = axes[i];
    AliasSums const y = axes[octant.x + j];
    AliasSums const z = axes[octant.x + octant.y + k];
    double const power = x.power * y.power * z.power;
    double const factor = i + j + k == 0
                              ? 0
                              : 4 * std::numbers::pi * per_volume * x.own * y.own * z.own *
                                    shape(sqrt(x.k * x.k + y.k * y.k + z.k * z.k)) /
                                    (power * power * (x.slope + y.slope + z.slope));

    auto const images = [](int index, int count) {
      return index == 0 || index == count - 1 ? 1 : 2;
    };
    for (int image = 0; image < images(k, octant.z); ++image) {
      Real* const amplitude =
          waves.values + waves.index(2 * i, row, image == 0 ? k : waves.points.z - k);
      amplitude[0] *= static_cast<Real>(factor);
      amplitude[1] *= static_cast<Real>(factor);
    }
    return {factor * power * images(i, octant.x) * images(k, octant.z)};
  }

  /// The table starts one step below 0.
  [[nodiscard]] INFALL_FUNCTION double shape(double wavenumber) const {
    double const place = wavenumber * steps_per_wavenumber;
    double const* const near = shapes + static_cast<int>(place);
    double const t = place - static_cast<int>(place);
    return t * (t - 1) * ((t + 1) * near[3] - (t - 2) * near[0]) * (1.0 / 6) +
           (t + 1) * (t - 2) * ((t - 1) * near[1] - t * near[2]) * 0.5;
  }
};

}  // namespace

InfluenceFunction::InfluenceFunction(Exec const& exec, Triple<double> const& sides,
                                     Triple<int> const& points, Window const& window, double cutoff)
    : points_(points),
      cutoff_(cutoff),
      volume_(sides.x * sides.y * sides.z),
      splitting_(window, cutoff / widest_spacing(sides, points)),
      steps_per_wavenumber_(cutoff / shape_step) {
  std::vector<AliasSums> axes;
  double most_k2 = 0;
  for (auto const& [side, count] :
       {std::pair(sides.x, points.x), std::pair(sides.y, points.y), std::pair(sides.z, points.z)}) {
    for (int n = 0; n <= count / 2; ++n) {
      axes.push_back(AliasSums::of(window, 2 * std::numbers::pi * n / side, side / count));
    }
    most_k2 += axes.back().k * axes.back().k;
  }
  axes_.upload(exec, axes);

  std::vector<double> shapes(static_cast<int>(std::sqrt(most_k2) * steps_per_wavenumber_) + 5);
  for (int n = 0; n < std::ssize(shapes); ++n) {
    shapes[n] = splitting_.shape(std::abs(n - 1) * shape_step);
  }
  shapes_.upload(exec, shapes);
}

template <class Real>
double InfluenceFunction::apply(Exec const& exec, Mesh<Real> const& waves, int first_row) {
  Triple<int> const octant{points_.x / 2 + 1, points_.y / 2 + 1, points_.z / 2 + 1};
  Sums<1> const own =
      own_potential_.reduce("infall::mesh::scale_waves", exec, octant.x * waves.points.y * octant.z,
                            ScaleWaves<Real>{waves, first_row, octant, axes_.data(), shapes_.data(),
                                             steps_per_wavenumber_, 1 / volume_});
  return own.values[0];
}

PotentialOffset InfluenceFunction::offset(double total_mass, double own_potential) const {
  // The pairs of a unit mass add this to the mean potential.
  double const pairs = splitting_.remainder() * cutoff_ * cutoff_ / volume_;
  return {total_mass * pairs, own_potential - pairs};
}

template double InfluenceFunction::apply(Exec const&, Mesh<float> const&, int);
template double InfluenceFunction::apply(Exec const&, Mesh<double> const&, int);

}  // namespace infall

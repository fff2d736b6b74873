#include "gravity/mesh/pairs/pairs.hpp"

#include "gravity/mesh/pairs/tile_pairs.hpp"

namespace infall {
namespace {

/// A thread for each target, with offsets straight from the input.
template <class Real>
struct PairsInDouble {
  CellGrid<Real> grid;
  Neighbourhood<Real> neighbourhood;
  SmoothPull<double, finest_window.degree> smooth_pull;
  SofteningLaw law;
  Quad<Real> const* smooth;
  Tide<Real> const* smooth_tides;
  Tally* tally;

  explicit PairsInDouble(PairSum<Real> const& sum)
      : grid(sum.grid),
        neighbourhood(sum.grid, sum.cutoff),
        smooth_pull(*sum.splitting, sum.cutoff),
        law(sum.law),
        smooth(sum.smooth),
        smooth_tides(sum.smooth_tides),
        tally(sum.tally) {}

  /// Writes a sorted particle's field, and its tide if the mesh gave any, at a `row`.
  INFALL_FUNCTION void write(int particle, int row, Quad<Real>* fields,
                             TideRows<Real> const& tides) const {
    auto const position = grid.position(particle);
    Triple<int> const cell = grid.cell_at(position);
    Quad<double> field = as<double>(smooth[particle]);
    auto tide =
        Tide<double>::isotropic(Quad<Real>(grid.sites[particle]).w * smooth_pull.own_squeeze());
    neighbourhood.for_each_run(grid, {cell, cell.x}, [&](auto const& run) {
      int const end = run.particles.first + run.particles.count;
      for (int source = run.particles.first; source < end; ++source) {
        Triple<double> const rough = as<double>(grid.position(source) - (position - run.shift));
        if (source == particle || norm2(rough) * smooth_pull.inverse_cutoff2 >= 1) continue;
        add_pair(field, tide, grid.rows[particle], grid.rows[source]);
      }
    });
    tally->check_finite(fields[row] = as<Real>(field));
    if (smooth_tides == nullptr) return;
    Tide<Real> const whole = as<Real>(tide) + smooth_tides[particle];
    tally->check_finite(join(whole.diagonal, 0));
    tides.set(row, whole);
  }

  INFALL_FUNCTION void add_pair(Quad<double>& field, Tide<double>& tide, int target,
                                int source) const {
    Quad<double> const body = grid.bodies.position_mass[source];
    if (body.w == 0) return;
    auto const nearest = [](double offset, double side) {
      return abs(offset) < 0.5 * side ? offset : offset - side * std::rint(offset / side);
    };
    Triple<double> const raw = (xyz(body) - grid.bodies.position(target)) * grid.units.length;
    Triple<double> const offset{nearest(raw.x, grid.sides.x), nearest(raw.y, grid.sides.y),
                                nearest(raw.z, grid.sides.z)};
    // For a unit mass, since the spline's terms could overflow with these masses.
    Quad<double> pull{};
    DoublePairs{grid.bodies, grid.bodies, true, law, grid.units, tally}.add(pull, target, source, 1,
                                                                            offset);
    add_pull(pull, smooth_pull.remainder(StretchingPull<double>{}, 1.0, norm2(offset)), offset);
    double const mass = body.w * grid.units.mass;
    field = field + join(xyz(pull) * mass, pull.w * mass);
    if (smooth_tides != nullptr) tide = tide + tide_of_pair(target, source, offset) * mass;
  }

  /// For a unit mass.
  [[nodiscard]] INFALL_FUNCTION Tide<double> tide_of_pair(int target, int source,
                                                          Triple<double> const& offset) const {
    double const softening =
        law.of_pair(grid.bodies.softening(source), grid.bodies.softening(target)) *
        grid.units.length;
    double const r2 = norm2(offset);
    bool const is_within = law.is_spline() && sqrt(r2) < spline_support * softening;
    StretchingPull<double> const rest = smooth_pull.remainder(
        is_within ? smooth_pull.spline(spline_distance(r2, inverse_support(softening)))
                  : smooth_pull.plummer(law.is_spline() ? r2 : r2 + softening * softening),
        1.0, r2);
    auto tide = Tide<double>::isotropic(-rest.force);
    tide.add_along(offset, rest.stretch * smooth_pull.inverse_cutoff2);
    return tide;
  }
};

template <class Real, int Degree, bool HasTides>
void sum_tiles(Exec const& exec, PairSum<Real> const& sum, PairRounding const& rounding,
               std::uint8_t* flags, Quad<Real>* fields, TideRows<Real> const& tides) {
  using Kernel = TilePairs<Real, Degree, HasTides>;
  CellGrid<Real> const& grid = sum.grid;
  double const resolution =
      std::max(coordinate_resolution<Real>,
               0.5 * longest_tile * sum.cutoff * std::numeric_limits<Real>::epsilon());
  double const softening = grid.bodies.most_softening * grid.units.length;
  double const spoilt = std::cbrt(rounding.most_mass * resolution /
                                  (rounding.tolerance * rounding.least_acceleration));
  bool const is_one_plummer = !sum.law.is_spline() && !grid.bodies.softenings_differ();
  double const plummer2 = is_one_plummer ? softening * softening : 0;
  // A particle must also find itself among the close ones.
  double const softened = sum.law.is_spline() ? spline_support * softening
                                              : (is_one_plummer ? 0.1 * softening : sum.cutoff);
  double const close = std::max({softened, spoilt, 2 * resolution});
  lanes::for_each_group("infall::mesh::pairs", exec,
                        (grid.bodies.count - 1) / Kernel::group_size + 1,
                        Kernel{grid,
                               {grid, sum.cutoff},
                               {*sum.splitting, sum.cutoff, plummer2},
                               sum.law,
                               static_cast<Real>(resolution),
                               static_cast<Real>(plummer2),
                               static_cast<Real>(close * close + plummer2),
                               static_cast<Real>(softening),
                               static_cast<Real>(rounding.tolerance),
                               static_cast<Real>(rounding.least_acceleration),
                               sum.smooth,
                               sum.smooth_tides,
                               sum.tally,
                               flags,
                               fields,
                               tides});
}

}  // namespace

template <class Real>
void add_pairs(Exec const& exec, PairSum<Real> const& sum, PairRounding const& rounding,
               std::uint8_t* flags, Quad<Real>* fields, TideRows<Real> const& tides) {
  if (sum.grid.bodies.count == 0) return;
  constexpr int low_degree = sizeof(Real) == 4 ? windows.front().degree : finest_window.degree;
  auto const of_degree = [&]<int Degree>() {
    (sum.smooth_tides != nullptr
         ? sum_tiles<Real, Degree, true>
         : sum_tiles<Real, Degree, false>)(exec, sum, rounding, flags, fields, tides);
  };
  if (std::ssize(sum.splitting->coefficients()) <= low_degree + 1) {
    of_degree.template operator()<low_degree>();
  } else {
    of_degree.template operator()<finest_window.degree>();
  }
  PairsInDouble<Real> const exact(sum);
  for_each_index(
      "infall::mesh::close_pairs", exec, sum.grid.bodies.count, KOKKOS_LAMBDA(int particle) {
        Span const targets = exact.grid.targets();
        if (particle < targets.first || particle >= targets.first + targets.count) return;
        if (flags[particle] != 0) exact.write(particle, exact.grid.rows[particle], fields, tides);
      });
}

template <class Real>
void add_pairs_in_double(Exec const& exec, PairSum<Real> const& sum, int const* particles,
                         int count, Quad<Real>* fields, TideRows<Real> const& tides) {
  PairsInDouble<Real> const exact(sum);
  for_each_index(
      "infall::mesh::sample_pairs", exec, count,
      KOKKOS_LAMBDA(int k) { exact.write(particles[k], k, fields, tides); });
}

template void add_pairs(Exec const&, PairSum<float> const&, PairRounding const&, std::uint8_t*,
                        Quad<float>*, TideRows<float> const&);
template void add_pairs(Exec const&, PairSum<double> const&, PairRounding const&, std::uint8_t*,
                        Quad<double>*, TideRows<double> const&);
template void add_pairs_in_double(Exec const&, PairSum<float> const&, int const*, int, Quad<float>*,
                                  TideRows<float> const&);
template void add_pairs_in_double(Exec const&, PairSum<double> const&, int const*, int,
                                  Quad<double>*, TideRows<double> const&);

}  // namespace infall

#include "gravity/mesh/transfer/transfer.hpp"

#include "gravity/mesh/transfer/patches.hpp"

namespace infall {
namespace {

template <class Real>
using Fixed = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long long>;

template <class Real, int Order>
struct Spread {
  static constexpr int row = Weights<Real, Order>::row;
  /// Adding this rounds a smaller number to a whole one, which is then in the sum's low bits.
  static constexpr Real rounder = sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52;

  struct Scratch {
    Fixed<Real> sums[Patches<Real>::capacity + row];
  };
  [[maybe_unused]] static constexpr int registers = tuning::mesh::transfer_registers;

  Patches<Real> patches;
  double quanta_per_mass;

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    auto const patch = patches[group];
    int const row_length = patches.extent.x;
    int const plane_size = row_length * patches.extent.y;
    share_among_lanes(patches.size() + row, [&](int k) { scratch.sums[k] = 0; });

    patches.for_each_particle(patch, [&](int, Real mass, int corner, Triple<Real> const& offset) {
      Weights<Real, Order> const x(offset.x);
      Weights<Real, Order> const y(offset.y);
      Weights<Real, Order> const z(offset.z);
      auto const quanta = static_cast<Fixed<Real>>(std::rint(mass * quanta_per_mass));
      Fixed<Real> given[row] = {};
      INFALL_UNROLL
      for (int k = 0; k < Order; ++k) {
        Real const in_plane = static_cast<Real>(quanta) * z.at[k];
        INFALL_UNROLL
        for (int j = 0; j < Order; ++j) {
          Real const in_row = in_plane * y.at[j];
          Fixed<Real>* const sums = scratch.sums + corner + k * plane_size + j * row_length;
          INFALL_ALONG_ROW
          for (int i = 0; i < row; ++i) {
            Fixed<Real> const term = whole(in_row * x.at[i]);
            add_within_group(sums + i, term);
            given[i] += term;
          }
        }
      }
      // Rounding loses the window's faint edges. The middle gets those, to keep long waves exact.
      Fixed<Real> rest = quanta;
      INFALL_UNROLL
      for (int i = 0; i < Order; ++i) rest -= given[i];
      add_within_group(scratch.sums + corner + Order / 2 * (plane_size + row_length + 1), rest);
    });

    auto* const sums = reinterpret_cast<Fixed<Real>*>(patches.mesh.values);
    patches.for_each_point(patch, [&](int own, int point) {
      if (scratch.sums[own] != 0) add_between_groups(sums + point, scratch.sums[own]);
    });
  }

  /// In two's complement, since the window has negative lobes.
  INFALL_FUNCTION static Fixed<Real> whole(Real value) {
    constexpr auto zero = std::bit_cast<Fixed<Real>>(rounder);
    return std::bit_cast<Fixed<Real>>(value + rounder) - zero;
  }
};

template <class Real, int Order, bool HasTides>
struct Interpolate {
  static constexpr int row = Weights<Real, Order>::row;

  struct Scratch {
    Real potentials[Patches<Real>::capacity + row];
  };
  [[maybe_unused]] static constexpr int registers =
      tuning::mesh::transfer_registers * sizeof(Real) / 4;

  Patches<Real> patches;
  Real constant_offset;
  Real offset_per_mass;
  Quad<Real>* fields;
  Tide<Real>* tides;

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    auto const patch = patches[group];
    share_among_lanes(row, [&](int k) { scratch.potentials[patches.size() + k] = 0; });
    Real const* const values = patches.mesh.values;
    patches.for_each_point(patch,
                           [&](int own, int point) { scratch.potentials[own] = values[point]; });

    Triple<Real> const scale = as<Real>(patches.points_per_length);
    patches.for_each_particle(
        patch, [&](int particle, Real mass, int corner, Triple<Real> const& offset) {
          Tide<Real> curvature{};
          Quad<Real> const sum = weighted_sum(scratch.potentials + corner, offset, curvature);
          fields[particle] = {sum.x * scale.x, sum.y * scale.y, sum.z * scale.z,
                              sum.w - (constant_offset + offset_per_mass * mass)};
          if constexpr (HasTides) {
            auto const& [diagonal, mixed] = curvature;
            auto const [x, y, z] = scale;
            tides[particle] = {{diagonal.x * x * x, diagonal.y * y * y, diagonal.z * z * z},
                               {mixed.x * y * z, mixed.y * x * z, mixed.z * x * y}};
          }
        });
  }

  /// Sums over y, then z, and last along the rows. With tides, also adds to `curvature`.
  INFALL_FUNCTION Quad<Real> weighted_sum(Real const* corner, Triple<Real> const& offset,
                                          Tide<Real>& curvature) const {
    int const row_length = patches.extent.x;
    int const plane_size = row_length * patches.extent.y;
    Weights<Real, Order> const y(offset.y);
    Weights<Real, Order> const z(offset.z);
    Weights<Real, Order, 1> const y_slope(offset.y);
    Weights<Real, Order, 1> const z_slope(offset.z);
    Weights<Real, Order, 2> const y_bend(offset.y);
    Weights<Real, Order, 2> const z_bend(offset.z);
    Real values[row];
    Real y_slopes[row];
    Real z_slopes[row];
    [[maybe_unused]] Real yy_bends[row];
    [[maybe_unused]] Real yz_bends[row];
    [[maybe_unused]] Real zz_bends[row];
    INFALL_ALONG_ROW
    for (int i = 0; i < row; ++i) {
      Real value = 0;
      Real along_y = 0;
      Real along_z = 0;
      Real yy = 0;
      Real yz = 0;
      Real zz = 0;
      INFALL_UNROLL
      for (int k = 0; k < Order; ++k) {
        Real in_plane = 0;
        Real slope_in_plane = 0;
        Real bend_in_plane = 0;
        INFALL_UNROLL
        for (int j = 0; j < Order; ++j) {
          Real const potential = corner[k * plane_size + j * row_length + i];
          in_plane += y.at[j] * potential;
          slope_in_plane += y_slope.at[j] * potential;
          bend_in_plane += y_bend.at[j] * potential;
        }
        value += z.at[k] * in_plane;
        along_y += z.at[k] * slope_in_plane;
        along_z += z_slope.at[k] * in_plane;
        yy += z.at[k] * bend_in_plane;
        yz += z_slope.at[k] * slope_in_plane;
        zz += z_bend.at[k] * in_plane;
      }
      values[i] = value;
      y_slopes[i] = along_y;
      z_slopes[i] = along_z;
      if constexpr (HasTides) {
        yy_bends[i] = yy;
        yz_bends[i] = yz;
        zz_bends[i] = zz;
      }
    }

    Weights<Real, Order> const x(offset.x);
    Weights<Real, Order, 1> const x_slope(offset.x);
    Weights<Real, Order, 2> const x_bend(offset.x);
    Quad<Real> sum{};
    INFALL_UNROLL
    for (int i = 0; i < Order; ++i) {
      sum = sum + Quad<Real>{x_slope.at[i] * values[i], x.at[i] * y_slopes[i],
                             x.at[i] * z_slopes[i], x.at[i] * values[i]};
      if constexpr (HasTides) {
        curvature =
            curvature +
            Tide<Real>{
                {x_bend.at[i] * values[i], x.at[i] * yy_bends[i], x.at[i] * zz_bends[i]},
                {x.at[i] * yz_bends[i], x_slope.at[i] * z_slopes[i], x_slope.at[i] * y_slopes[i]}};
      }
    }
    return sum;
  }
};

/// Calls `action` with the order as a constant.
template <class Real, class Action>
void with_order(int order, Action const& action) {
  if constexpr (sizeof(Real) == 4) {
    if (order == windows[0].order) return action(std::integral_constant<int, windows[0].order>());
    if (order == windows[1].order) return action(std::integral_constant<int, windows[1].order>());
  }
  KOKKOS_EXPECTS(order == finest_window.order)
  action(std::integral_constant<int, finest_window.order>());
}

/// The most steps in the largest mass with which no term outgrows `rounder`, and no sum its type.
template <class Real>
double quanta_in_most_mass(Patches<Real> const& patches, int most_in_cell) {
  // No window is higher, or has a larger integral of its envelope.
  constexpr double peak = 0.55;
  constexpr double area = 1.2;
  // A bound on the sum over a row of cells of the most weight that a point can get from each.
  auto const row_weight = [](double points_per_cell) { return area / points_per_cell + 2 * peak; };
  auto const [x, y, z] = patches.points_per_cell;
  double const most_sum = most_in_cell * row_weight(x) * row_weight(y) * row_weight(z);
  constexpr double most_term = peak * peak * peak;
  return std::floor(sizeof(Real) == 4 ? std::min({0x1p22 / most_term, 0x1p24, 0x1p31 / most_sum})
                                      : std::min(0x1p51 / most_term, 0x1p63 / most_sum));
}

template <class Real>
void convert_sums(Exec const& exec, Mesh<Real> const& mesh, double quantum, double mean) {
  // In two parts, so that it is the same for all ranks, whatever their quanta.
  auto const whole_mean = static_cast<Fixed<Real>>(mean / quantum);
  auto const rest = static_cast<Real>(mean - quantum * static_cast<double>(whole_mean));
  auto const step = static_cast<Real>(quantum);
  Real* const values = mesh.values;
  for_each_index(
      "infall::mesh::convert_sums", exec, mesh.size(), KOKKOS_LAMBDA(int k) {
        auto const sum = std::bit_cast<Fixed<Real>>(values[k]);
        values[k] = step * static_cast<Real>(
                               static_cast<std::make_signed_t<Fixed<Real>>>(sum - whole_mean)) -
                    rest;
      });
}

}  // namespace

template <class Real>
void spread_masses(Exec const& exec, CellList<Real> const& cells, MassScales const& masses,
                   int order, Mesh<Real> const& mesh) {
  Patches<Real> const patches(cells.grid(), mesh, order, 0);
  // Equal masses are then not rounded, which would scale them all alike.
  double const quantum =
      static_cast<Real>(masses.most) /
      std::max(quanta_in_most_mass(patches, std::max(cells.most_in_cell(), 1)), 1.0);
  clear(exec, mesh.values, mesh.size());
  with_order<Real>(order, [&](auto constant) {
    lanes::for_each_group("infall::mesh::spread", exec, patches.count(),
                          Spread<Real, decltype(constant)::value>{patches, 1 / quantum});
  });
  convert_sums(exec, mesh, quantum, masses.mean);
}

template <class Real>
void interpolate_field(Exec const& exec, CellGrid<Real> const& grid, int order,
                       Mesh<Real> const& mesh, PotentialOffset const& offset, Quad<Real>* fields,
                       Tide<Real>* tides) {
  Patches<Real> const patches(grid, mesh, order, grid.target_layers.first);
  with_order<Real>(order, [&](auto constant) {
    auto const enqueue = [&]<bool HasTides>() {
      lanes::for_each_group("infall::mesh::interpolate", exec, patches.count(),
                            Interpolate<Real, decltype(constant)::value, HasTides>{
                                patches, static_cast<Real>(offset.constant),
                                static_cast<Real>(offset.per_mass), fields, tides});
    };
    tides != nullptr ? enqueue.template operator()<true>() : enqueue.template operator()<false>();
  });
}

template void spread_masses(Exec const&, CellList<float> const&, MassScales const&, int,
                            Mesh<float> const&);
template void spread_masses(Exec const&, CellList<double> const&, MassScales const&, int,
                            Mesh<double> const&);
template void interpolate_field(Exec const&, CellGrid<float> const&, int, Mesh<float> const&,
                                PotentialOffset const&, Quad<float>*, Tide<float>*);
template void interpolate_field(Exec const&, CellGrid<double> const&, int, Mesh<double> const&,
                                PotentialOffset const&, Quad<double>*, Tide<double>*);

}  // namespace infall

#include "gravity/mesh/pairs.hpp"

#include <atomic_sum.hpp>
#include <lanes.hpp>
#include <mesh_tuning.hpp>

#include "gravity/mesh/neighbourhood.hpp"

namespace infall {
namespace {

/// In cut-offs. It keeps the offsets within a tile small, where particles are sparse.
constexpr int longest_tile = 4;

/// A Splitting, as a force between two particles.
template <class Real, int Degree>
struct SmoothPull {
  Real inverse_cutoff2;
  Real most_v;
  Real potential[Degree + 1] = {};
  Real force[Degree] = {};

  /// The squared distances that it is given will have `added2` added.
  SmoothPull(Splitting const& splitting, double cutoff, double added2 = 0)
      : inverse_cutoff2(static_cast<Real>(1 / (cutoff * cutoff))),
        most_v(static_cast<Real>(1 + added2 / (cutoff * cutoff))) {
    for (int j = 0; double const coefficient : splitting.coefficients()) {
      potential[j] = static_cast<Real>(coefficient / cutoff);
      if (j > 0) force[j - 1] = static_cast<Real>(2 * j * coefficient / std::pow(cutoff, 3));
      ++j;
    }
  }

  /// What it leaves of the `whole` pull of a unit mass, times `mass`.
  template <class V>
  INFALL_FUNCTION Pull<V> remainder(Pull<V> const& whole, V const& mass, V const& r2) const {
    V const v = max(most_v - r2 * inverse_cutoff2, V(0));
    V smooth_potential = potential[Degree];
    V smooth_force = force[Degree - 1];
    INFALL_UNROLL
    for (int j = Degree - 1; j >= 0; --j) {
      smooth_potential = smooth_potential * v + potential[j];
      if (j > 0) smooth_force = smooth_force * v + force[j - 1];
    }
    V const within = select(v > V(0), mass, V(0));
    return {within * (whole.potential - smooth_potential), within * (whole.force - smooth_force)};
  }
};

/// A lane group takes a tile of targets at a time, all from one pencil. Each slice of its lanes
/// holds the whole tile, and takes a share of the sources.
///
/// A warp first lists the sources that can reach the tile's box, which is about half of them. For a
/// group of one slice, that would cost more than it saves.
template <class Real, int Degree>
struct TilePairs {
  using V = lanes::Vec<Real>;
  using Indices = lanes::Vec<int>;
  using Places = Triple<lanes::Vec<Coordinate<Real>>>;
  using Stretch = typename Neighbourhood<Real>::Stretch;
  using Run = typename Neighbourhood<Real>::Run;

  static constexpr int tile_size = tuning::mesh::targets(lanes::width);
  static constexpr int slices = lanes::width / tile_size;
  static constexpr int group_size = 8 * tile_size;
  /// A lane takes this many sources at a time, so that their arithmetic overlaps.
  static constexpr int batch = 2;
  /// The list is summed and emptied once it is this long.
  static constexpr int full_list = 144;

  struct Scratch {
    static constexpr int room = slices > 1 ? full_list + lanes::width + batch* slices : 1;
    Quad<Real> sources[room];  ///< From the tile's first target, with the mass.
    int particles[room];
    Run runs[slices > 1 ? lanes::width : 1];
  };
  [[maybe_unused]] static constexpr int registers = tuning::mesh::pair_registers * sizeof(Real) / 4;

  CellGrid<Real> grid;
  Neighbourhood<Real> neighbourhood;
  SmoothPull<Real, Degree> smooth_pull;
  SofteningLaw law;
  Real resolution;  ///< About the error of an offset.
  Real plummer2;    ///< The square of Plummer's softening, if all have the same.
  Real close2;  ///< With that added. Pairs beyond it need no other softening, and are not spoilt by
                ///< rounding.
  Real most_softening;
  Real tolerance;
  Real least_acceleration;
  Quad<Real> const* smooth;
  Tally* tally;
  std::uint8_t* needs_double;
  Quad<Real>* fields;

  struct Targets {
    Indices particle;
    Quad<V> field;
    V gradient;  ///< About the steepest that any one pull has.
  };

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    Span const all = grid.targets();
    int const end = all.first + min((group + 1) * group_size, all.count);
    Tally::Count pairs = 0;
    for (int first = all.first + group * group_size; first < end;) {
      Triple<int> const cell = grid.cell_at(grid.position(first));
      int const end_x = min(cell.x + longest_tile * neighbourhood.reach_x(), grid.cells.x);
      int const stop = min(end, grid.starts[grid.number_of(end_x, cell.y, cell.z)]);
      Span const tile{first, min(int{tile_size}, stop - first)};
      int const last = first + tile.count - 1;
      Stretch const stretch{cell, grid.cell_at(grid.position(last)).x};

      Targets targets{
          min(lanes::place<slices>() + first, Indices(last)), {V(0), V(0), V(0), V(0)}, V(0)};
      if constexpr (slices > 1) {
        pairs += sum_from_list(targets, grid.position(first), stretch, scratch) * Tally::Count{1} *
                 tile.count;
      } else {
        pairs += sum_from_runs(targets, stretch) * Tally::Count{1} * tile.count;
      }
      finish(targets, tile);
      first += tile.count;
    }
    lanes::for_each_lane(1, [&](int, int) { add_atomically(&tally->p2p, pairs); });
  }

  /// These two return how many sources they summed.
  INFALL_FUNCTION int sum_from_runs(Targets& targets, Stretch const& stretch) const {
    Places const position = positions(targets.particle);
    int total = 0;
    neighbourhood.for_each_run(grid, stretch, [&](Run const& run) {
      Places const origin = position - as<lanes::Vec<Coordinate<Real>>>(run.shift);
      int const end = run.particles.first + run.particles.count;
      for (int first = run.particles.first; first < end; first += batch) {
        add_batch(
            targets,
            [&](int k) {
              return join(reals(positions(first + k) - origin),
                          first + k < end ? grid.sites[first + k].w : 0);
            },
            [&](int k) { return Indices(min(first + k, end - 1)); });
      }
      total += run.particles.count;
    });
    return total;
  }

  INFALL_FUNCTION int sum_from_list(Targets& targets, Triple<Coordinate<Real>> const& origin,
                                    Stretch const& stretch, Scratch& scratch) const {
    auto const offsets_from = [&](Indices const& particle, Triple<Coordinate<Real>> const& point) {
      return reals(positions(particle) - as<lanes::Vec<Coordinate<Real>>>(point));
    };
    Triple<V> const position = offsets_from(targets.particle, origin);
    Box<Real> const box{
        {lanes::least(position.x), lanes::least(position.y), lanes::least(position.z)},
        {-lanes::least(-position.x), -lanes::least(-position.y), -lanes::least(-position.z)}};
    int listed = 0;
    int total = 0;
    for_each_run_together(stretch, scratch, [&](Run const& run) {
      int const end = run.particles.first + run.particles.count;
      for (int first = run.particles.first; first < end; first += lanes::width) {
        Indices const particle = lanes::index() + first;
        Quad<V> const source =
            join(offsets_from(particle, origin - run.shift),
                 lanes::gather(particle, [&](int i) { return Quad<Real>(grid.sites[i]).w; }));
        Triple<V> const gap = magnitudes(xyz(source) - as<V>(box.centre())) - as<V>(box.half());
        V const gap2 = norm2(upper(gap, {V(0), V(0), V(0)})) * smooth_pull.inverse_cutoff2;
        lanes::Ballot const kept =
            lanes::ballot(select(particle < Indices(end), gap2, V(1)) < V(1));
        lanes::for_each_lane(kept, [&](int lane, int rank) {
          scratch.sources[listed + rank] = lanes::at(source, lane);
          scratch.particles[listed + rank] = first + lane;
        });
        listed += lanes::count(kept);
        if (listed < full_list) continue;
        add_list(targets, position, listed, scratch);
        total += listed;
        listed = 0;
      }
    });
    add_list(targets, position, listed, scratch);
    return total + listed;
  }

  /// The lanes each find a run, and then all take them in turn.
  template <class Action>
  INFALL_FUNCTION void for_each_run_together(Stretch const& stretch, Scratch& scratch,
                                             Action const& action) const {
    for (int image = neighbourhood.first_image(stretch);
         image <= neighbourhood.last_image(grid, stretch); ++image) {
      for (int first = 0; first < neighbourhood.pencils(); first += lanes::width) {
        int const count = min(neighbourhood.pencils() - first, int{lanes::width});
        lanes::for_each_lane(first_lanes(count), [&](int lane, int) {
          scratch.runs[lane] = neighbourhood.run(grid, stretch, image, first + lane);
        });
        for (int k = 0; k < count; ++k) action(Run(scratch.runs[k]));
        lanes::sync();
      }
    }
  }

  INFALL_FUNCTION void add_list(Targets& targets, Triple<V> const& position, int count,
                                Scratch& scratch) const {
    lanes::for_each_lane(first_lanes(batch * slices), [&](int lane, int) {
      scratch.sources[count + lane] = {};
      scratch.particles[count + lane] = 0;
    });
    INFALL_NO_UNROLL
    for (int first = 0; first < count; first += batch * slices) {
      auto const place = [&](int k) { return lanes::slice<slices>() + (first + k * slices); };
      add_batch(
          targets,
          [&](int k) {
            Quad<V> const source = lanes::load(scratch.sources, place(k));
            return join(xyz(source) - position, source.w);
          },
          [&](int k) { return lanes::load(scratch.particles, place(k)); });
    }
    lanes::sync();
  }

  /// `source(k)` is the offset and the mass of the batch's k-th, and `particle(k)` its index.
  template <class Source, class Particle>
  INFALL_FUNCTION void add_batch(Targets& targets, Source const& source,
                                 Particle const& particle) const {
    Quad<V> sources[batch];
    V r2[batch];
    Pull<V> whole[batch];
    INFALL_UNROLL
    for (int k = 0; k < batch; ++k) {
      sources[k] = source(k);
      r2[k] = norm2(xyz(sources[k]), V(plummer2));
      whole[k] = plummer_pull(V(1), r2[k]);
    }
    static_assert(batch == 2);
    if (lanes::ballot(min(r2[0], r2[1]) < V(close2)) != 0) {
      INFALL_UNROLL
      for (int k = 0; k < batch; ++k) {
        sources[k].w = select(particle(k) == targets.particle, V(0), sources[k].w);
        whole[k] = close_pull(targets, particle(k), sources[k].w, norm2(xyz(sources[k])));
      }
    }
    INFALL_UNROLL
    for (int k = 0; k < batch; ++k) {
      add_pull(targets.field, smooth_pull.remainder(whole[k], sources[k].w, r2[k]),
               xyz(sources[k]));
    }
  }

  /// Of a unit mass. Notes how much a rounded offset would change it.
  INFALL_FUNCTION Pull<V> close_pull(Targets& targets, Indices const& source, V const& mass,
                                     V const& r2) const {
    V const least_r2 = resolution * resolution;
    V softening = most_softening;
    if (grid.bodies.softenings != nullptr) {
      auto const softening_of = [&](int i) {
        return static_cast<Real>(grid.bodies.softenings[grid.rows[i]] * grid.units.length);
      };
      softening = law.of_pair(lanes::gather(targets.particle, softening_of),
                              lanes::gather(source, softening_of));
    }
    // Much less is no softening, as far as these numbers can tell.
    V const inverse_h =
        rsqrt(max(softening * softening, least_r2 * Real(0.01))) * Real(1 / spline_support);
    Pull<V> const whole = law.is_spline()
                              ? spline_pull(V(1), spline_distance(max(r2, least_r2), inverse_h))
                              : plummer_pull(V(1), max(r2 + softening * softening, least_r2));
    // However light the source, only double can tell whether the two are at one point.
    V const unresolved_mass = select(r2 + softening * softening < least_r2, mass, V(0));
    targets.gradient =
        select(unresolved_mass > V(0), V(1e30F), max(targets.gradient, mass * whole.force));
    return whole;
  }

  INFALL_FUNCTION void finish(Targets const& targets, Span tile) const {
    Quad<V> const pairs{
        lanes::sum_slices<slices>(targets.field.x), lanes::sum_slices<slices>(targets.field.y),
        lanes::sum_slices<slices>(targets.field.z), lanes::sum_slices<slices>(targets.field.w)};
    V const gradient = -lanes::least_of_slices<slices>(-targets.gradient);
    lanes::for_each_lane(first_lanes(tile.count), [&](int lane, int) {
      int const particle = tile.first + lane;
      Quad<Real> const field = smooth[particle] + lanes::at(pairs, lane);
      Real const strength = max(largest(magnitudes(xyz(field))), least_acceleration);
      bool const is_spoilt = lanes::at(gradient, lane) * resolution > tolerance * strength;
      needs_double[particle] = is_spoilt ? 1 : 0;
      fields[grid.rows[particle]] = field;
      if (!is_spoilt) tally->check_finite(field);
    });
  }

  template <class Index>
  INFALL_FUNCTION Places positions(Index const& particle) const {
    return {lanes::gather(particle, [&](int i) { return grid.position(i).x; }),
            lanes::gather(particle, [&](int i) { return grid.position(i).y; }),
            lanes::gather(particle, [&](int i) { return grid.position(i).z; })};
  }

  INFALL_FUNCTION static Triple<V> reals(Places const& offset) {
    return {lanes::convert<Real>(offset.x), lanes::convert<Real>(offset.y),
            lanes::convert<Real>(offset.z)};
  }

  INFALL_FUNCTION static lanes::Ballot first_lanes(int count) {
    return lanes::all >> (lanes::width - count);
  }
};

/// A thread for each target, with offsets straight from the input.
template <class Real>
struct PairsInDouble {
  CellGrid<Real> grid;
  Neighbourhood<Real> neighbourhood;
  SmoothPull<double, finest_window.degree> smooth_pull;
  SofteningLaw law;
  Quad<Real> const* smooth;
  Tally* tally;

  explicit PairsInDouble(PairSum<Real> const& sum)
      : grid(sum.grid),
        neighbourhood(sum.grid, sum.cutoff),
        smooth_pull(*sum.splitting, sum.cutoff),
        law(sum.law),
        smooth(sum.smooth),
        tally(sum.tally) {}

  [[nodiscard]] INFALL_FUNCTION Quad<Real> field_of(int particle) const {
    auto const position = grid.position(particle);
    Triple<int> const cell = grid.cell_at(position);
    Quad<double> field = as<double>(smooth[particle]);
    neighbourhood.for_each_run(grid, {cell, cell.x}, [&](auto const& run) {
      int const end = run.particles.first + run.particles.count;
      for (int source = run.particles.first; source < end; ++source) {
        Triple<double> const rough = as<double>(grid.position(source) - (position - run.shift));
        if (source == particle || norm2(rough) * smooth_pull.inverse_cutoff2 >= 1) continue;
        add_pair(field, grid.rows[particle], grid.rows[source]);
      }
    });
    tally->check_finite(as<Real>(field));
    return as<Real>(field);
  }

  INFALL_FUNCTION void add_pair(Quad<double>& field, int target, int source) const {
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
    add_pull(pull, smooth_pull.remainder(Pull<double>{}, 1.0, norm2(offset)), offset);
    double const mass = body.w * grid.units.mass;
    field = field + join(xyz(pull) * mass, pull.w * mass);
  }
};

template <class Real, int Degree>
void sum_tiles(Exec const& exec, PairSum<Real> const& sum, PairRounding const& rounding,
               std::uint8_t* flags, Quad<Real>* fields) {
  using Kernel = TilePairs<Real, Degree>;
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
                               sum.tally,
                               flags,
                               fields});
}

}  // namespace

template <class Real>
void add_pairs(Exec const& exec, PairSum<Real> const& sum, PairRounding const& rounding,
               std::uint8_t* flags, Quad<Real>* fields) {
  if (sum.grid.bodies.count == 0) return;
  constexpr int low_degree = sizeof(Real) == 4 ? windows.front().degree : finest_window.degree;
  if (std::ssize(sum.splitting->coefficients()) <= low_degree + 1) {
    sum_tiles<Real, low_degree>(exec, sum, rounding, flags, fields);
  } else {
    sum_tiles<Real, finest_window.degree>(exec, sum, rounding, flags, fields);
  }
  PairsInDouble<Real> const exact(sum);
  for_each_index(
      "infall::mesh::close_pairs", exec, sum.grid.bodies.count, KOKKOS_LAMBDA(int particle) {
        Span const targets = exact.grid.targets();
        if (particle < targets.first || particle >= targets.first + targets.count) return;
        if (flags[particle] != 0) fields[exact.grid.rows[particle]] = exact.field_of(particle);
      });
}

template <class Real>
void add_pairs_in_double(Exec const& exec, PairSum<Real> const& sum, int const* particles,
                         int count, Quad<Real>* fields) {
  PairsInDouble<Real> const exact(sum);
  for_each_index(
      "infall::mesh::sample_pairs", exec, count,
      KOKKOS_LAMBDA(int k) { fields[k] = exact.field_of(particles[k]); });
}

template void add_pairs(Exec const&, PairSum<float> const&, PairRounding const&, std::uint8_t*,
                        Quad<float>*);
template void add_pairs(Exec const&, PairSum<double> const&, PairRounding const&, std::uint8_t*,
                        Quad<double>*);
template void add_pairs_in_double(Exec const&, PairSum<float> const&, int const*, int,
                                  Quad<float>*);
template void add_pairs_in_double(Exec const&, PairSum<double> const&, int const*, int,
                                  Quad<double>*);

}  // namespace infall

#pragma once

#include <atomic_sum.hpp>
#include <mesh_tuning.hpp>

#include "gravity/mesh/pairs/neighbourhood.hpp"
#include "gravity/mesh/pairs/pairs.hpp"
#include "gravity/mesh/pairs/smooth_pull.hpp"

namespace infall {

/// In cut-offs. It keeps the offsets within a tile small, where particles are sparse.
inline constexpr int longest_tile = 4;

/// A lane group takes a tile of targets at a time, all from one pencil. Each slice of its lanes
/// holds the whole tile, and takes a share of the sources.
///
/// A warp first lists the sources that can reach the tile's box, which is about half of them. For a
/// group of one slice, that would cost more than it saves.
template <class Real, int Degree, bool HasTides>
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
  [[maybe_unused]] static constexpr int registers =
      (tuning::mesh::pair_registers + (HasTides ? 32 : 0)) * sizeof(Real) / 4;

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
  Tide<Real> const* smooth_tides;
  Tally* tally;
  std::uint8_t* needs_double;
  Quad<Real>* fields;
  TideRows<Real> tides;

  struct Targets {
    Indices particle;
    Quad<V> field;
    V gradient;                                  ///< About the steepest that any one pull has.
    Tide<V> stretch = Tide<V>::isotropic(V(0));  ///< Times the cut-off squared.
    V squeeze = Real(0);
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
    StretchingPull<V> whole[batch];
    INFALL_UNROLL
    for (int k = 0; k < batch; ++k) {
      sources[k] = source(k);
      r2[k] = norm2(xyz(sources[k]), V(plummer2));
      whole[k] = smooth_pull.plummer(r2[k]);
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
      StretchingPull<V> const rest = smooth_pull.remainder(whole[k], sources[k].w, r2[k]);
      add_pull(targets.field, rest, xyz(sources[k]));
      if constexpr (HasTides) {
        targets.stretch.add_along(xyz(sources[k]), rest.stretch);
        targets.squeeze += rest.force;
      }
    }
  }

  /// Of a unit mass. Notes how much a rounded offset would change it.
  INFALL_FUNCTION StretchingPull<V> close_pull(Targets& targets, Indices const& source,
                                               V const& mass, V const& r2) const {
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
    StretchingPull<V> const whole =
        law.is_spline() ? smooth_pull.spline(spline_distance(max(r2, least_r2), inverse_h))
                        : smooth_pull.plummer(max(r2 + softening * softening, least_r2));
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
    if constexpr (HasTides) finish_tides(targets, tile);
  }

  INFALL_FUNCTION void finish_tides(Targets const& targets, Span tile) const {
    auto const of_slices = [](Triple<V> const& a) {
      return join(Triple<V>{lanes::sum_slices<slices>(a.x), lanes::sum_slices<slices>(a.y),
                            lanes::sum_slices<slices>(a.z)},
                  V(0));
    };
    Tide<V> const own =
        targets.stretch * V(smooth_pull.inverse_cutoff2) - Tide<V>::isotropic(targets.squeeze);
    Quad<V> const diagonal = of_slices(own.diagonal);
    Quad<V> const mixed = of_slices(own.mixed);
    lanes::for_each_lane(first_lanes(tile.count), [&](int lane, int) {
      int const particle = tile.first + lane;
      Real const mass = Quad<Real>(grid.sites[particle]).w;
      Tide<Real> const tide =
          smooth_tides[particle] + Tide<Real>::isotropic(mass * smooth_pull.own_squeeze()) +
          Tide<Real>{xyz(lanes::at(diagonal, lane)), xyz(lanes::at(mixed, lane))};
      tides.set(grid.rows[particle], tide);
      if (needs_double[particle] == 0) tally->check_finite(join(tide.diagonal, 0));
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

}  // namespace infall

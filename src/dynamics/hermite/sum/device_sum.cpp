// All pairs in two passes, with no atomic sums. A lane group first takes some targets through a
// part of the sources. Another then adds up one target's parts.

#include <hermite_tuning.hpp>
#include <lanes.hpp>

#include "dynamics/hermite/sum/job.hpp"
#include "dynamics/hermite/sum/pair_term.hpp"

namespace infall::hermite {
namespace {

using lanes::Vec;
using Wide = Vec<double>;

/// The pair loop keeps just the least distance and its tile. Putting the tile's number in the
/// distance's last bits lets one minimum carry both.
constexpr std::int64_t tag_bits = (1 << 21) - 1;
constexpr double no_distance2 = 1e305;

INFALL_FUNCTION double tagged(double distance2, int tag) {
  auto const bits = std::bit_cast<std::int64_t>(min(max(distance2, 1e-305), double{no_distance2}));
  return std::bit_cast<double>((bits & ~tag_bits) | tag);
}

INFALL_FUNCTION int tag_of(double value) {
  return static_cast<int>(std::bit_cast<std::int64_t>(value) & tag_bits);
}

/// For each target and part: acceleration and potential, jerk and tagged distance, and the snap.
struct Partials {
  Quad<double>* data;
  int parts;
  int quads;

  [[nodiscard]] INFALL_FUNCTION Quad<double>* of(int target, int part) const {
    return data + (std::ptrdiff_t{target} * parts + part) * quads;
  }
};

/// The lanes form `Slices` runs, which hold the same targets and take turns at the sources.
template <Derivative Summed, Arithmetic In, int Slices, int PerLane>
struct SumPart {
  using Real = std::conditional_t<In == Arithmetic::double_, double, float>;
  using V = Vec<Real>;
  static constexpr int quads = Records::quads_of(Summed, In);
  static constexpr int places = lanes::width / Slices;
  static constexpr int group_size = places * PerLane;
  /// Floats are added to the double sums after every 256 terms.
  static constexpr int tiles_per_run = (sizeof(Real) == 4 ? 256 : 65536) * Slices / tile_size;

  struct Scratch {
    lanes::Stage<Real, tile_size * quads> stage;
  };
  [[maybe_unused]] static constexpr int registers =
      tuning::registers::hermite_sum(Summed == Derivative::snap);

  Job job;
  Partials partials;
  int target_groups;

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    int const first_target = group % target_groups * group_size;
    int const part = group / target_groups;
    Span const tiles = part_of((job.slots.count + tile_size - 1) / tile_size, part, partials.parts);
    Quad<Real> const* const sources =
        job.sources.at<Real>(job.slots.first + tiles.first * tile_size);
    scratch.stage.request(0, sources, tile_size * quads);

    Point<V> targets[PerLane];
    for (int k = 0; k < PerLane; ++k) targets[k] = load_target(first_target + k * places);
    double const length = job.sources.scales.length;
    V const softening2 = static_cast<Real>(job.softening2 * length * length);

    INFALL_NO_UNROLL
    for (int start = 0; start < tiles.count; start += tiles_per_run) {
      Series<V> sums[PerLane];
      Vec<int> nearest_tile[PerLane];
      for (int k = 0; k < PerLane; ++k) {
        sums[k] = Series<V>::empty();
        nearest_tile[k] = 0;
      }
      INFALL_NO_UNROLL
      for (int turn = start; turn < min(start + tiles_per_run, tiles.count); ++turn) {
        Quad<Real> const* const tile = sources + turn * tile_size * quads;
        scratch.stage.request(turn + 1, tile + tile_size * quads,
                              turn + 1 < tiles.count ? tile_size * quads : 0);
        V before[PerLane];
        for (int k = 0; k < PerLane; ++k) before[k] = sums[k].nearest2;
        add_tile(sums, targets, scratch.stage.receive(turn, tile, tile_size * quads), softening2);
        for (int k = 0; k < PerLane; ++k) {
          nearest_tile[k] =
              select(sums[k].nearest2 < before[k], Vec<int>(tiles.first + turn), nearest_tile[k]);
        }
      }
      for (int k = 0; k < PerLane; ++k) {
        store(sums[k], nearest_tile[k], first_target + k * places, part, start == 0);
      }
    }
  }

  template <class Place>
  INFALL_FUNCTION static Point<V> load(Quad<Real> const* records, Place const& slot) {
    Place const first = slot * Place(quads);
    return {lanes::load(records, first), lanes::load(records + 1, first),
            lanes::load(records + quads - 1, first)};
  }

  /// Lanes past the end repeat the last target.
  [[nodiscard]] INFALL_FUNCTION Point<V> load_target(int first) const {
    Vec<int> slot = min(lanes::place<Slices>() + first, Vec<int>(job.count - 1));
    if (job.chosen != nullptr) slot = lanes::load(job.chosen, slot);
    return load(job.targets.at<Real>(0), slot);
  }

  INFALL_FUNCTION static void add_tile(Series<V> (&sums)[PerLane],
                                       Point<V> const (&targets)[PerLane], Quad<Real> const* tile,
                                       V const& softening2) {
    constexpr int unroll = device_is_host ? 1 : 4;
    INFALL_NO_UNROLL
    for (int done = 0; done < tile_size; done += unroll * Slices) {
      add_sources<unroll>(sums, targets, tile + done * quads, softening2);
    }
  }

  /// A recursion, since nvcc would not unroll so long a loop.
  template <int Count>
  INFALL_FUNCTION static void add_sources(Series<V> (&sums)[PerLane],
                                          Point<V> const (&targets)[PerLane],
                                          Quad<Real> const* records, V const& softening2) {
    Point<V> const source = load(records, lanes::slice<Slices>());
    for (int k = 0; k < PerLane; ++k) {
      add_pair<Summed, In, Vec<Word<Real>>>(sums[k], targets[k], source, softening2);
    }
    if constexpr (Count > 1)
      add_sources<Count - 1>(sums, targets, records + Slices * quads, softening2);
  }

  INFALL_FUNCTION static Quad<V> over_slices(Triple<V> const& own, V const& w) {
    return {lanes::sum_slices<Slices>(own.x), lanes::sum_slices<Slices>(own.y),
            lanes::sum_slices<Slices>(own.z), w};
  }

  INFALL_FUNCTION void store(Series<V> const& sum, Vec<int> const& nearest_tile, int first,
                             int part, bool is_first_run) const {
    if (first >= job.count) return;
    Wide nearest;
    lanes::for_each_lane(lanes::all, [&](int lane, int) {
      lanes::at(nearest, lane) =
          tagged(lanes::at(sum.nearest2, lane), lanes::at(nearest_tile, lane));
    });
    nearest = lanes::least_of_slices<Slices>(nearest);
    Quad<V> const pull = over_slices(sum.acceleration, lanes::sum_slices<Slices>(sum.potential));
    Quad<V> const jerk = over_slices(sum.jerk, V(0));
    Quad<V> snap = jerk;
    if constexpr (Summed == Derivative::snap) snap = over_slices(sum.snap, V(0));

    lanes::for_each_lane(
        lanes::ballot(lanes::index() < Vec<int>(min(int{places}, job.count - first))),
        [&](int lane, int) {
          Quad<double>* const stored = partials.of(first + lane, part);
          Quad<double> earlier[] = {{}, {0, 0, 0, no_distance2}, {}};
          if (!is_first_run) {
            for (int k = 0; k < (Summed == Derivative::snap ? 3 : 2); ++k) earlier[k] = stored[k];
          }
          stored[0] = earlier[0] + as<double>(lanes::at(pull, lane));
          stored[1] = join(xyz(earlier[1] + as<double>(lanes::at(jerk, lane))),
                           min(earlier[1].w, lanes::at(nearest, lane)));
          if (Summed == Derivative::snap)
            stored[2] = earlier[2] + as<double>(lanes::at(snap, lane));
        });
  }
};

/// One lane group for each target, with a part for each lane.
struct AddParts {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::hermite_add_parts;

  Job job;
  Partials partials;

  INFALL_FUNCTION void operator()(int target, Scratch& /*scratch*/) const {
    Quad<double> sums[3] = {};
    Wide nearest = no_distance2;
    Quad<Wide> own[3];
    for (Quad<Wide>& quad : own) quad = as<Wide>(Quad<double>{});
    for (int done = 0; done < partials.parts; done += lanes::width) {
      lanes::for_each_lane(lanes::ballot(lanes::index() < Vec<int>(partials.parts - done)),
                           [&](int lane, int) {
                             Quad<double> const* const part = partials.of(target, done + lane);
                             add(own[0], lane, part[0]);
                             add(own[1], lane, part[1]);
                             if (partials.quads == 3) add(own[2], lane, part[2]);
                             lanes::at(nearest, lane) = min(lanes::at(nearest, lane), part[1].w);
                           });
    }
    for (int k = 0; k < 3; ++k) {
      sums[k] = {lanes::sum(own[k].x), lanes::sum(own[k].y), lanes::sum(own[k].z), 0};
    }
    double const potential = lanes::sum(own[0].w);
    int const slot = job.target_slot(target);
    int const neighbour = nearest_in(tag_of(lanes::least(nearest)), slot);

    lanes::for_each_lane(1, [&](int, int) {
      auto const [length, speed, mass] = job.sources.scales;
      double const unit = length / mass * length;
      double const distance2 = job.sources.distance2(neighbour, job.targets, slot);
      job.totals[target] = {
          xyz(sums[0]) * unit, xyz(sums[1]) * (unit * (length / speed)),
          xyz(sums[2]),        -potential * (length / mass),
          distance2,           distance2 < HUGE_VAL ? job.sources.id(neighbour) : -1};
    });
  }

  INFALL_FUNCTION static void add(Quad<Wide>& sum, int lane, Quad<double> const& part) {
    lanes::at(sum.x, lane) += part.x;
    lanes::at(sum.y, lane) += part.y;
    lanes::at(sum.z, lane) += part.z;
    lanes::at(sum.w, lane) += part.w;
  }

  /// The slot of a tile's source that is nearest to the target.
  [[nodiscard]] INFALL_FUNCTION int nearest_in(int tile, int target_slot) const {
    int const first = job.slots.first + tile * tile_size;
    Wide nearest = no_distance2 * 2;
    for (int done = 0; done < tile_size; done += lanes::width) {
      lanes::for_each_lane(lanes::all, [&](int lane, int) {
        double const distance2 =
            job.sources.distance2(first + done + lane, job.targets, target_slot);
        lanes::at(nearest, lane) = min(lanes::at(nearest, lane), tagged(distance2, done + lane));
      });
    }
    return first + tag_of(lanes::least(nearest));
  }
};

/// Enough to fill the device, and many times that if they would be long, so that all end together.
int parts_for(int target_groups, int tiles) {
  int const filling =
      std::min(tuning::hermite_groups / target_groups, tiles / tuning::hermite_least_tiles);
  return std::max({1, filling, std::min(16 * tuning::hermite_groups / target_groups, tiles / 128)});
}

template <class Kernel>
void sum_with(Exec const& exec, Job const& job, Buffer<Quad<double>>& room) {
  int const target_groups = (job.count - 1) / Kernel::group_size + 1;
  Partials partials{nullptr, parts_for(target_groups, tiles_of(job.slots.count)),
                    job.sources.derivative == Derivative::snap ? 3 : 2};
  partials.data =
      room.reserve_with_headroom(std::size_t{1} * job.count * partials.parts * partials.quads);
  lanes::for_each_group("infall::hermite::sum_part", exec, target_groups * partials.parts,
                        Kernel{job, partials, target_groups});
  lanes::for_each_group("infall::hermite::add_parts", exec, job.count, AddParts{job, partials});
}

template <Derivative Summed, Arithmetic In>
void sum_as(Exec const& exec, Job const& job, Buffer<Quad<double>>& room) {
  using Few =
      SumPart<Summed, In, tuning::hermite_slices(lanes::width), tuning::hermite_few_per_lane>;
  using Many = SumPart<Summed, In, 1, tuning::hermite_targets_per_lane(sizeof(typename Few::Real))>;
  (job.count <= tuning::hermite_few_targets(lanes::width) ? sum_with<Few>
                                                          : sum_with<Many>)(exec, job, room);
}

}  // namespace

void sum_on_device(Exec const& exec, Job const& job, Buffer<Quad<double>>& partials) {
  using enum Derivative;
  using enum Arithmetic;
  if (job.sources.derivative == acceleration)
    return sum_as<acceleration, single>(exec, job, partials);
  if (job.sources.derivative == snap) return sum_as<snap, double_>(exec, job, partials);
  if (job.sources.arithmetic == single) return sum_as<jerk, single>(exec, job, partials);
  if (job.sources.arithmetic == double_) return sum_as<jerk, double_>(exec, job, partials);
  sum_as<jerk, double_single>(exec, job, partials);
}

}  // namespace infall::hermite

#include "analysis/haloes/unbinding.hpp"

#include "analysis/haloes/catalogue.hpp"
#include "core/ranks/communicator.hpp"
#include "core/region.hpp"
#include "gravity/softening.hpp"
#include "primitives/reduce.hpp"

namespace infall::analysis {
namespace {

using Frame = Unbinding::Frame;

/// The solver takes all of a batch's haloes at once, this many times their size apart. The others
/// then add about 1e-4 to the potential of the lightest.
constexpr double halo_spacing = 0x1p20;
/// Likewise the least softening, which only keeps particles at one point from an infinite
/// potential.
constexpr double least_softening = 0x1p-30;

/// An unbinding that is under way.
struct Progress {
  Haloes haloes;
  double pull;  ///< G / a.
  SofteningLaw law;
  double softening_floor;

  std::uint8_t* is_bound;
  double* depths;
  std::uint8_t* is_unsettled;
  Frame* frames;
  Span* changes;  ///< Each halo's part of the list of the members that came or went.

  [[nodiscard]] INFALL_FUNCTION bool is_held(int i) const {
    Frame const& frame = frames[haloes.halo_of[i]];
    return frame.members > 1 &&
           0.5 * norm2(haloes.velocities[i] - frame.velocity) < pull * depths[i];
  }
  [[nodiscard]] INFALL_FUNCTION bool is_open(int i) const {
    return is_bound[i] != 0 && is_unsettled[haloes.halo_of[i]] != 0;
  }
  [[nodiscard]] INFALL_FUNCTION double softening(int i) const {
    return max(haloes.softenings[i], softening_floor);
  }
};

struct ReachOfMember {
  Haloes haloes;

  INFALL_FUNCTION Highest operator()(int i) const {
    return {largest(magnitudes(xyz(haloes.offset_mass[i]))), i};
  }
};

void admit_all(Exec const& exec, Progress const& progress, std::uint8_t* has_changed) {
  for_each_index(
      "infall::analysis::admit", exec, progress.haloes.members, KOKKOS_LAMBDA(int i) {
        progress.is_bound[i] = has_changed[i] = 1;
        progress.depths[i] = 0;
      });
}

void flag_leavers(Exec const& exec, Progress const& progress, std::uint8_t* has_changed) {
  for_each_index(
      "infall::analysis::leavers", exec, progress.haloes.members, KOKKOS_LAMBDA(int i) {
        has_changed[i] = progress.is_open(i) && !progress.is_held(i) ? 1 : 0;
        if (has_changed[i] != 0) progress.is_bound[i] = 0;
      });
}

/// A halo without a change is settled, if it may be.
void divide_changes(Exec const& exec, Progress const& progress, int const* changed, int count,
                    bool may_settle) {
  for_each_index(
      "infall::analysis::changes", exec, progress.haloes.haloes, KOKKOS_LAMBDA(int halo) {
        auto const before = [&](int next) {
          return partition_point(0, count,
                                 [&](int k) { return changed[k] < progress.haloes.starts[next]; });
        };
        Span const own{before(halo), before(halo + 1) - before(halo)};
        progress.changes[halo] = own;
        progress.is_unsettled[halo] = own.count > 0 || !may_settle ? 1 : 0;
      });
}

struct PairsOfChanges {
  Progress progress;

  INFALL_FUNCTION Sums<1> operator()(int halo) const {
    return {{1.0 * progress.haloes.size(halo) * progress.changes[halo].count}};
  }
};

/// Adds the potential of the members that came, or with a `sign` of -1 takes off that of the
/// leavers.
void add_pairs(Exec const& exec, Progress const& progress, int const* changed, double sign) {
  for_each_index(
      "infall::analysis::pair_depths", exec, progress.haloes.members, KOKKOS_LAMBDA(int i) {
        if (!progress.is_open(i)) return;
        Span const sources = progress.changes[progress.haloes.halo_of[i]];
        Triple<double> const target = xyz(progress.haloes.offset_mass[i]);
        double const own_softening = progress.softening(i);
        double depth = 0;
        for (int k = sources.first; k < sources.first + sources.count; ++k) {
          int const j = changed[k];
          Quad<double> const source = progress.haloes.offset_mass[j];
          double const square = norm2(xyz(source) - target);
          double const softening = progress.law.of_pair(own_softening, progress.softening(j));
          double const support = spline_support * softening;
          if (j == i) continue;
          depth += progress.law.is_spline() && square >= support * support
                       ? source.w * rsqrt(square)
                       : pull(progress.law, source.w, square, softening).potential;
        }
        progress.depths[i] += sign * depth;
      });
}

/// On a cubic grid, with no mass for those that have left.
void lay_out(Exec const& exec, Progress const& progress, double spacing, Quad<double>* bodies,
             double* softenings) {
  auto const side = static_cast<int>(std::ceil(std::cbrt(progress.haloes.haloes)));
  for_each_index(
      "infall::analysis::lay_out", exec, progress.haloes.members, KOKKOS_LAMBDA(int i) {
        int const halo = progress.haloes.halo_of[i];
        Triple<int> const site{halo % side, halo / side % side, halo / side / side};
        Quad<double> const body = progress.haloes.offset_mass[i];
        bodies[i] =
            join(xyz(body) + as<double>(site) * spacing, progress.is_bound[i] != 0 ? body.w : 0);
        softenings[i] = progress.softening(i);
      });
}

void take_potentials(Exec const& exec, Progress const& progress, double const* potentials) {
  for_each_index(
      "infall::analysis::solver_depths", exec, progress.haloes.members, KOKKOS_LAMBDA(int i) {
        if (progress.is_open(i)) progress.depths[i] = -potentials[i];
      });
}

/// Keeps the depths of a batch up to date: by pairs while few members come or go, and else anew by
/// the solver.
class Potentials {
 public:
  Potentials(Exec const& exec, double extent) : exec_(exec), extent_(extent) {}

  void update(Progress const& progress, int const* changed, double sign) {
    Sums<1> const pairs = counting_.reduce("infall::analysis::count_pairs", exec_,
                                           progress.haloes.haloes, PairsOfChanges{progress});
    if (pairs.values[0] <= 1.0 * most_members_by_pairs * progress.haloes.members) {
      add_pairs(exec_, progress, changed, sign);
    } else {
      solve(progress);
    }
  }

 private:
  void solve(Progress const& progress) {
    std::size_t const count = progress.haloes.members;
    lay_out(exec_, progress, halo_spacing * extent_, bodies_.reserve(count),
            values_.reserve(count));
    auto const* const numbers = reinterpret_cast<double const*>(bodies_.data());
    InputArray positions(numbers, count, 3, Location::device);
    InputArray masses(numbers + 3, count, 1, Location::device);
    positions.row_stride = masses.row_stride = 4;
    if (solver_) {
      solver_->move_particles(positions, masses);
    } else {
      solver_.emplace(
          SolverOptions{.kernel = progress.law.kernel, .pair_softening = progress.law.rule},
          Communicator(), Execution{.kokkos_instance = &exec_});
      solver_->set_particles(positions, masses,
                             InputArray(values_.data(), count, 1, Location::device));
    }
    solver_->write_forces({}, OutputArray(values_.data(), count, 1, Location::device));
    take_potentials(exec_, progress, values_.data());
  }

  Exec exec_;
  double extent_;
  ReducePlan<Sums<1>> counting_;
  std::optional<Solver> solver_;
  Buffer<Quad<double>> bodies_{"infall::analysis::laid_out"};
  Buffer<double> values_{"infall::analysis::potentials"};
};

/// Whose mean velocity a frame has. The first two find where to start, since tidal tails can drag
/// the mean of all members far from the velocity of what is bound.
enum class Voters : std::uint8_t { core, held, bound };

void set_frames(Exec const& exec, Progress const& progress, Voters voters, Allocation& scratch) {
  using Vote = Both<WeightedSum, Sums<1>>;
  reduce_each_halo<Vote>(
      "infall::analysis::frames", exec, progress.haloes, progress.is_unsettled, scratch,
      KOKKOS_LAMBDA(int, int i) {
        if (progress.is_bound[i] == 0) return Vote{};
        double weight = progress.haloes.offset_mass[i].w;
        if (voters == Voters::core)
          weight *= progress.haloes.density_shares[i] * progress.haloes.density_shares[i];
        if (voters == Voters::held && !progress.is_held(i)) weight = 0;
        return Vote{WeightedSum::of(weight, progress.haloes.velocities[i]), {{1}}};
      },
      KOKKOS_LAMBDA(int halo, Vote const& total) {
        if (voters == Voters::held && total.first.weight == 0) return;
        progress.frames[halo] = {total.first.mean(), static_cast<int>(total.second.values[0])};
      });
}

}  // namespace

BoundMembers Unbinding::unbind(Haloes const& haloes) {
  Region const region("infall::analysis::unbind");
  double const reach =
      ReducePlan<Highest>()
          .reduce("infall::analysis::reach", exec_, haloes.members, ReachOfMember{haloes})
          .value;
  double const extent = reach > 0 ? std::ldexp(2.0, std::ilogb(reach)) : 1;
  Progress const progress{haloes,
                          binding_.gravitational_constant / binding_.expansion,
                          {binding_.kernel, binding_.pair_softening},
                          least_softening * extent,
                          is_bound_.reserve(haloes.members),
                          depths_.reserve(haloes.members),
                          is_unsettled_.reserve(haloes.haloes),
                          frames_.reserve(haloes.haloes),
                          changes_.reserve(haloes.haloes)};
  Potentials potentials(exec_, extent);
  auto const list_changes = [&](bool may_settle) {
    int const count = changed_.compact(exec_, haloes.members);
    divide_changes(exec_, progress, changed_.indices(), count, may_settle);
    return count;
  };

  admit_all(exec_, progress, changed_.flags(haloes.members));
  list_changes(false);
  potentials.update(progress, changed_.indices(), 1);
  set_frames(exec_, progress, Voters::core, scratch_);
  set_frames(exec_, progress, Voters::held, scratch_);
  // The first round's frame is not yet that of all that are left.
  for (bool may_settle = false;; may_settle = true) {
    flag_leavers(exec_, progress, changed_.flags(haloes.members));
    if (list_changes(may_settle) == 0 && may_settle) break;
    potentials.update(progress, changed_.indices(), -1);
    set_frames(exec_, progress, Voters::bound, scratch_);
  }
  return {progress.is_bound, progress.depths};
}

}  // namespace infall::analysis

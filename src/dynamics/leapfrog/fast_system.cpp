#include "dynamics/leapfrog/fast_system.hpp"

#include <bit>

#include "core/mailbox.hpp"
#include "core/region.hpp"

namespace infall {
namespace {

/// The solver audits itself on each size of system once in this many sub-steps.
constexpr std::uint64_t substeps_per_fast_review = 512;

void flag_members(Exec const& exec, ParticleArrays const& arrays, int const* order, int bodies,
                  int cap, std::uint8_t* is_member) {
  for_each_index(
      "infall::dynamics::flag_fast", exec, bodies, KOKKOS_LAMBDA(int place) {
        int const row = order != nullptr ? order[place] : place;
        is_member[place] = row < arrays.count && arrays.rung[row] > cap ? 1 : 0;
      });
}

/// Returns the sums of the squares and the fourth powers of their speeds.
Sums<2> gather_velocities(Exec const& exec, ReducePlan<Sums<2>>& plan, ParticleArrays const& arrays,
                          int const* order, int const* places, int count, int* rows,
                          Triple<double>* velocities) {
  if (count == 0) return {};
  return plan.reduce(
      "infall::dynamics::gather_fast", exec, count, KOKKOS_LAMBDA(int k) {
        int const row = rows[k] = order != nullptr ? order[places[k]] : places[k];
        Triple<double> const velocity = velocities[k] = arrays.velocity[row];
        return Sums<2>{norm2(velocity), norm2(velocity) * norm2(velocity)};
      });
}

/// For each of so many equal runs of the rows, from the rung of its first particle. Deeper rungs
/// get more forces, and lie where each costs more.
std::vector<double> likely_work(Exec const& exec, std::uint8_t const* rungs, int const* rows,
                                int count, int runs, int cap) {
  auto* const sample = mailbox<std::uint8_t>(runs);
  for_each_index(
      "infall::dynamics::sample_rungs", exec, runs,
      KOKKOS_LAMBDA(int run) { sample[run] = rungs[rows[part_of(count, run, runs).first]]; });
  fence(exec);
  std::vector<double> work(runs);
  // Of the first rung beyond the cap, the second, and all others. Fitted to a box at z = 1.
  constexpr std::array by_depth{1.0, 2.5, 6.0};
  for (int run = 0; run < runs; ++run) work[run] = by_depth[std::min(sample[run] - cap - 1, 2)];
  return work;
}

/// In a box of these `sides`, each gets the image nearest to where it is in the whole.
void scatter(Exec const& exec, ParticleArrays const& whole, int const* rows, int count,
             Quad<double> const* position_mass, Triple<double> const* velocities,
             Triple<double> const& sides) {
  for_each_index(
      "infall::dynamics::scatter_fast", exec, count, KOKKOS_LAMBDA(int k) {
        Quad<double> body = position_mass[k];
        if (sides.x > 0) {
          Triple<double> const apart = xyz(whole.position_mass[rows[k]]) - xyz(body);
          body = body + Quad<double>{sides.x * std::rint(apart.x / sides.x),
                                     sides.y * std::rint(apart.y / sides.y),
                                     sides.z * std::rint(apart.z / sides.z), 0};
        }
        whole.position_mass[rows[k]] = body;
        whole.velocity[rows[k]] = velocities[k];
      });
}

/// The acceleration at the origin, which lies inside it, of a box of unit density (Nagy 1966,
/// Geophysics 31, 362).
INFALL_FUNCTION Triple<float> pull_of_cuboid(Box<float> const& cuboid) {
  Triple<float> pull{};
  for (int corner = 0; corner < 8; ++corner) {
    float const x = (corner & 1) != 0 ? cuboid.high.x : cuboid.low.x;
    float const y = (corner & 2) != 0 ? cuboid.high.y : cuboid.low.y;
    float const z = (corner & 4) != 0 ? cuboid.high.z : cuboid.low.z;
    float const r = sqrt(x * x + y * y + z * z);
    Triple<float> const logs{std::asinh(x / sqrt(y * y + z * z)),
                             std::asinh(y / sqrt(z * z + x * x)),
                             std::asinh(z / sqrt(x * x + y * y))};
    Triple<float> const term{x * std::atan(y * z / (x * r)) - y * logs.z - z * logs.y,
                             y * std::atan(z * x / (y * r)) - z * logs.x - x * logs.z,
                             z * std::atan(x * y / (z * r)) - x * logs.y - y * logs.x};
    pull = x * y * z > 0 ? pull + term : pull - term;
  }
  return pull;
}

/// In units of the density and the longest side of the `extent`.
void find_pulls_of_extent(Exec const& exec, Quad<double> const* position_mass, int count,
                          Box<double> const& extent, Triple<float>* pulls) {
  double const per_side = 1 / extent.longest_side();
  for_each_index(
      "infall::dynamics::mean_density_pull", exec, count, KOKKOS_LAMBDA(int i) {
        Triple<double> const x = xyz(position_mass[i]);
        pulls[i] = pull_of_cuboid(
            {as<float>((extent.low - x) * per_side), as<float>((extent.high - x) * per_side)});
      });
}

}  // namespace

FastSystem::FastSystem(SteppedSystem& whole, SolverOptions const& options, History& history)
    : SteppedSystem(whole.exec(), whole.ranks()),
      whole_(&whole),
      history_(&history),
      subsystem_(exec(), ranks(), options) {}

void FastSystem::take(int cap, double drift) {
  Region const region("infall::dynamics::take_fast");
  ParticleArrays const whole = whole_->arrays();
  Bodies const& bodies = whole_->bodies();
  int const* const order = whole_->tree_order();
  flag_members(exec(), whole, order, bodies.count, cap, members_.flags(bodies.count));
  taken_ = members_.compact(exec(), bodies.count);
  velocities_.reserve(exec(), taken_);
  Sums<2> const speeds =
      ranks().combine(gather_velocities(exec(), speeds_, whole, order, members_.indices(), taken_,
                                        rows_.reserve_with_headroom(taken_), velocities_.data()));

  int const runs = std::min(taken_, std::max(2048, 16 * ranks().size()));
  subsystem_.take({bodies, whole_->labels(), whole.field}, rows_.data(), taken_,
                  reach(speeds.values[0], speeds.values[1], drift),
                  ranks().size() > 1
                      ? likely_work(exec(), whole.rung, rows_.data(), taken_, runs, cap)
                      : std::vector{1.0});
  subsystem_.deal(velocities_);
  rungs_.reserve_with_headroom(subsystem_.count() + 1);
  if (auto const& ghosts = subsystem_.ghosts()) cancel_mean_density(*ghosts);
  calibrate();
}

/// Taken out of a box, the particles would fall together, the more so the larger it is. The slow
/// kicks would make up for that, but would shake any halo that a face cuts. So each gets a steady
/// pull the other way.
void FastSystem::cancel_mean_density(Ghosts const& ghosts) {
  find_pulls_of_extent(exec(), subsystem_.position_mass(), subsystem_.count(), ghosts.extent(),
                       steady_.reserve_with_headroom(subsystem_.count() + 1));
  auto const [x, y, z] = ghosts.sides();
  steady_unit_ = -subsystem_.mass() / x / y / z * ghosts.extent().longest_side();
}

void FastSystem::calibrate() {
  size_class_ = std::bit_width(total_count()) / 2;
  History& history = *history_;
  history.fast_calibrations.resize(std::max(history.fast_calibrations.size(), size_class_ + 1));
  history.last_fast_reviews.resize(history.fast_calibrations.size());
  std::vector<std::uint64_t> const& words = history.fast_calibrations[size_class_];
  std::uint64_t& last_review = history.last_fast_reviews[size_class_];
  is_review_due_ = words.empty() || history.substeps - last_review >= substeps_per_fast_review;
  if (is_review_due_) last_review = history.substeps;
  subsystem_.calibrate(words);
}

Evaluation FastSystem::evaluate(ParticleFlags const& is_active) {
  if (is_set(is_active)) return subsystem_.evaluate_active(is_active);
  Evaluation const report = subsystem_.evaluate(std::exchange(is_review_due_, false));
  history_->fast_calibrations[size_class_] = subsystem_.calibration();
  return report;
}

ParticleArrays FastSystem::arrays() const {
  ParticleArrays arrays = whole_->arrays();
  arrays.count = subsystem_.count();
  arrays.position_mass = subsystem_.position_mass();
  arrays.velocity = velocities_.data();
  arrays.rung = rungs_.data();
  arrays.field = subsystem_.field();
  arrays.steady = steady_.data();
  arrays.steady_unit = steady_unit_;
  given().lend_to(arrays);
  return arrays;
}

void FastSystem::give_back() {
  subsystem_.take_back_positions();
  subsystem_.take_back(velocities_);
  auto const& ghosts = subsystem_.ghosts();
  scatter(exec(), whole_->arrays(), rows_.data(), taken_, subsystem_.position_mass(),
          velocities_.data(), ghosts ? ghosts->sides() : Triple<double>{});
}

}  // namespace infall

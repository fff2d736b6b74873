#include "ensemble/device_systems.hpp"

#include <algorithm>
#include <bit>
#include <lanes.hpp>

#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "core/stopwatch.hpp"
#include "ensemble/integrators/all.hpp"
#include "ensemble/kernels/time_loop.hpp"
#include "primitives/plans.hpp"
#include "primitives/reduce.hpp"

namespace infall::ensemble {
namespace {

using Launch = void (*)(Exec const&, Job const&);

/// Calls `visit` with the integrator that the options name.
template <class Visit>
void with_method(EnsembleOptions const& options, Visit const& visit) {
  auto const offer = [&](auto... method) {
    ((method.serves(options.integrator) ? visit(method) : void()), ...);
  };
  std::apply(offer, Integrators{});
}

template <class Method, class Crew, class N>
void launch(Exec const& exec, Job const& job) {
  int const systems_per_group = doubles::width / job.team_width;
  lanes::for_each_group("infall::ensemble::advance", exec,
                        (job.running + systems_per_group - 1) / systems_per_group,
                        TimeLoop<Method, Crew, N>{job});
}

/// The kernel that keeps so many bodies in one lane's registers, if there is one.
template <class Method, int Bodies = 3>
Launch solo_kernel(int bodies, bool megno) {
  if constexpr (Bodies > Method::most_solo) {
    return nullptr;
  } else {
    if (bodies != Bodies) return solo_kernel<Method, Bodies + 1>(bodies, megno);
    if (!megno) return launch<Method, Solo<Bodies>, Real>;
    // Stability maps of two planets.
    if constexpr (Bodies == 3 && Method::cost == 1 && Method::most_solo > 3) {
      return launch<Method, Solo<Bodies>, Dual>;
    } else {
      return nullptr;
    }
  }
}

struct Mapping {
  Launch kernel = nullptr;
  int team_width = 1;
};

/// From the options and the number of bodies alone, so that no result depends on the other systems.
template <class Method>
Mapping mapping_for(EnsembleOptions const& options, int bodies) {
  Launch const solo = solo_kernel<Method>(bodies, options.megno);
  if (solo != nullptr && options.mapping != EnsembleMapping::team) return {solo, 1};
  bool const wants_team = options.mapping == EnsembleMapping::team ||
                          (options.mapping == EnsembleMapping::automatic && !device_is_host);
  unsigned const lanes = wants_team ? bodies : (bodies + AnyCrew::slots - 1) / AnyCrew::slots;
  int const width = std::min(static_cast<int>(std::bit_ceil(lanes)), doubles::width);
  if (options.megno) return {launch<Method, AnyCrew, Dual>, width};
  // The integrators that are used most also get a kernel with one body in each lane's registers.
  if constexpr (Method::most_solo > 3) {
    if (width >= bodies) return {launch<Method, Team<1>, Real>, width};
  }
  return {launch<Method, AnyCrew, Real>, width};
}

/// The work of one launch.
struct Batch {
  int systems;
  int steps;
};

/// About a tenth of a second's. Of very many systems it takes only some, so that each makes enough
/// steps to repay loading it.
Batch batch_for(int running, int bodies, int team_width, int cost, int threads) {
  constexpr double enough_steps = 1024;
  constexpr double enough_waves = 8;
  double const lanes_at_once = device_is_host ? threads * doubles::width : tuning::ensemble_lanes;
  double const pairs_per_lane = device_is_host ? 4e6 : 4e5;
  double const budget = pairs_per_lane * team_width / (cost * bodies * std::max(bodies, 3));
  double const waves = std::max(1.0, running / lanes_at_once * team_width);
  double const steps =
      std::max({budget / waves, std::min(budget / enough_waves, enough_steps), 1.0});
  double const batches = std::max(std::round(waves * steps / budget), 1.0);
  return {static_cast<int>(std::ceil(running / batches)), static_cast<int>(steps)};
}

}  // namespace

/// Flags the systems that are short of the target, and returns the time that they have to go.
double flag_running(Exec const& exec, ReducePlan<Sums<1>>& plan, Job const& job, int count,
                    std::uint8_t* flags) {
  double const* const records = job.records;
  std::int64_t const size = job.layout.size();
  double const target = job.target;
  auto const time_left = KOKKOS_LAMBDA(int row) {
    double const* const record = records + row * size;
    double const left = record[head::status] == 0 ? abs(target - record[head::reached]) : 0;
    flags[row] = left > 0 ? 1 : 0;
    return Sums<1>{left};
  };
  return plan.reduce("infall::ensemble::flag_running", exec, count, time_left).values[0];
}

Layout layout_for(EnsembleOptions const& options, int bodies) {
  Layout layout{bodies, 0, options.megno};
  with_method(options, [&](auto method) { layout.vectors = method.vectors; });
  return layout;
}

double default_step(EnsembleOptions const& options) {
  double step = 0;
  with_method(options, [&](auto method) { step = method.default_step(options); });
  return step;
}

struct DeviceSystems::Parts {
  Exec exec;
  int count = 0;
  int cost = 0;
  Launch kernel = nullptr;
  Job job{};
  // The list of running systems, which launches work through.
  int listed = 0;
  int served = 0;
  double time_left = 0;

  Buffer<double> records{"infall::ensemble::records"};
  Buffer<double> constants{"infall::ensemble::constants"};
  Buffer<double> velocity_times{"infall::ensemble::velocity_times"};
  Buffer<double> log{"infall::ensemble::log"};
  Buffer<Counters> counters{"infall::ensemble::counters"};
  IndexList compaction{};
  ReducePlan<Sums<1>> sum{};

  void set_up_physics(EnsembleOptions const& options) {
    with_method(options, [&](auto method) {
      Mapping const mapping = mapping_for<decltype(method)>(options, job.layout.bodies);
      kernel = mapping.kernel;
      job.team_width = mapping.team_width;
      cost = method.cost * (options.megno ? 3 : 1);
      job.physics.constants = constants.upload(exec, method.constants(options));
    });
    double const c = options.speed_of_light.value_or(HUGE_VAL);
    job.gravitational_constant = options.gravitational_constant;
    job.physics.inverse_c2 = 1 / (c * c);
    job.physics.eta = options.eta.value_or(
        options.integrator == EnsembleIntegrator::hermite_adaptive ? 0.005 : 0);
    job.physics.min_step = options.min_time_step;
    job.physics.tolerance = options.tolerance;
    job.physics.stages = options.gauss_stages;
  }

  void set_up_events(EnsembleOptions const& options) {
    job.monitors = Monitors::asked(options);
    job.transits = options.transits;
    job.occultations = options.occultations;
    job.watches_steps = job.transits || job.occultations;
    for (Watch const& watch : job.monitors.watches) {
      job.watches_steps = job.watches_steps || watch.response != Response::ignore;
    }
    std::vector<double> times = options.radial_velocity_times;
    std::sort(times.begin(), times.end());
    job.schedule = {options.snapshot_interval.value_or(0), velocity_times.upload(exec, times),
                    static_cast<int>(times.size())};
    job.counters = counters.reserve(1);
    if (!job.watches_steps && times.empty() && !options.snapshot_interval) return;
    job.log_capacity = std::max<std::size_t>(options.event_buffer_bytes / sizeof(double),
                                             entry::size + 6 * job.layout.bodies);
    job.log = log.reserve(job.log_capacity);
  }

  void list_running() {
    served = 0;
    if (count == 0) return;
    time_left = flag_running(exec, sum, job, count, compaction.flags(count));
    listed = compaction.compact(exec, count);
  }

  /// Launches the job, and drains the log.
  Counters run(Round& round) const {
    clear(exec, job.counters, 1);
    kernel(exec, job);
    Counters const counted = fetch(exec, job.counters);
    std::size_t const size =
        counted.log_asked <= job.log_capacity ? counted.log_asked : counted.log_end;
    round.log.resize(round.log.size() + size);
    copy_to_host(exec, round.log.data() + (round.log.size() - size), job.log,
                 size * sizeof(double));
    round.steps += counted.steps;
    return counted;
  }
};

DeviceSystems::DeviceSystems(EnsembleOptions const& options, int bodies, std::size_t count,
                             Communicator const& ranks)
    : parts_(new Parts{start_runtime(ranks)}) {
  Parts& parts = *parts_;
  parts.count = static_cast<int>(count);
  parts.job.layout = layout_for(options, bodies);
  parts.job.records = parts.records.reserve(count * parts.job.layout.size());
  parts.set_up_physics(options);
  parts.set_up_events(options);
}

DeviceSystems::~DeviceSystems() { abandon_if_runtime_stopped(parts_); }

void DeviceSystems::write(std::size_t first, std::span<double const> records) {
  Job const& job = parts_->job;
  copy_to_device(parts_->exec, job.records + first * job.layout.size(), records.data(),
                 records.size_bytes());
}

void DeviceSystems::read(std::size_t first, std::span<double> records) const {
  enter_runtime();
  Job const& job = parts_->job;
  copy_to_host(parts_->exec, records.data(), job.records + first * job.layout.size(),
               records.size_bytes());
}

Round DeviceSystems::advance(double target) {
  enter_runtime();
  Parts& parts = *parts_;
  Job& job = parts.job;
  Stopwatch stopwatch(parts.exec);
  bool const is_new = std::exchange(job.target, target) != target;
  if (is_new || parts.listed == 0) parts.list_running();
  Round round;
  if (parts.listed == 0) return round;

  Batch const batch = batch_for(parts.listed, job.layout.bodies, job.team_width, parts.cost,
                                parts.exec.concurrency());
  job.rows = parts.compaction.indices() + parts.served;
  job.running = std::min(batch.systems, parts.listed - parts.served);
  job.steps = batch.steps;
  job.is_for_midway = false;
  Counters counted = parts.run(round);
  // No system is left in the middle of a step's events, since the next target may be another.
  job.is_for_midway = true;
  job.steps = 1;
  while (counted.midway > 0) counted = parts.run(round);
  parts.served += job.running;
  if (parts.served == parts.listed) parts.list_running();
  round.running = parts.listed;
  round.time_left = parts.time_left;
  round.seconds = stopwatch.lap();
  return round;
}

}  // namespace infall::ensemble

#include "ensemble/device_systems.hpp"

#include <algorithm>
#include <bit>
#include <lanes.hpp>
#include <map>
#include <numeric>

#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "core/stopwatch.hpp"
#include "ensemble/family.hpp"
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

/// From the options and the family alone, so that no result depends on the other systems.
template <class Method>
Mapping mapping_for(EnsembleOptions const& options, Family const& family) {
  int const bodies = family.bodies();
  Launch const solo = solo_kernel<Method>(bodies, options.megno);
  bool const may_be_solo =
      options.mapping != EnsembleMapping::team && family.is_chain() && !options.speed_of_light;
  if (solo != nullptr && may_be_solo) return {solo, 1};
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

Mapping mapping_of(EnsembleOptions const& options, Family const& family) {
  // A body that is left alone only coasts, which this rule does in any integrator's record.
  if (family.bodies() == 1) return mapping_for<Midpoint>(options, family);
  Mapping mapping;
  with_method(options,
              [&](auto method) { mapping = mapping_for<decltype(method)>(options, family); });
  return mapping;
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
  std::int64_t const size = job.record_size;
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
  EnsembleOptions options;
  Layout layout;
  int count = 0;
  int cost = 0;
  Launch kernel = nullptr;
  Job job{};

  std::vector<Family> families{};
  std::map<Family, int> family_numbers{};
  std::vector<int> family_of_row{};
  // The list of running systems, by family, which launches work through.
  int const* rows = nullptr;
  std::vector<int> family_ends{};
  int listed = 0;
  int served = 0;
  double time_left = 0;

  Buffer<double> records{"infall::ensemble::records"};
  Buffer<double> constants{"infall::ensemble::constants"};
  Buffer<int> partners{"infall::ensemble::partners"};
  Buffer<int> rows_by_family{"infall::ensemble::rows_by_family"};
  Buffer<double> velocity_times{"infall::ensemble::velocity_times"};
  Buffer<double> log{"infall::ensemble::log"};
  Buffer<Counters> counters{"infall::ensemble::counters"};
  IndexList compaction{};
  ReducePlan<Sums<1>> sum{};

  void set_up_physics() {
    with_method(options, [&](auto method) {
      cost = method.cost * (options.megno ? 3 : 1) * (options.speed_of_light ? 4 : 1);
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

  void set_up_events() {
    job.transits = options.transits;
    job.occultations = options.occultations;
    std::vector<double> times = options.radial_velocity_times;
    std::sort(times.begin(), times.end());
    job.schedule = {options.snapshot_interval.value_or(0), velocity_times.upload(exec, times),
                    static_cast<int>(times.size())};
    job.counters = counters.reserve(1);
  }

  void set_up_family(Family const& family) {
    Mapping const mapping = mapping_of(options, family);
    kernel = mapping.kernel;
    job.team_width = mapping.team_width;
    job.layout.bodies = family.bodies();
    job.physics.partners = family.is_chain() ? nullptr : partners.upload(exec, family.partners);

    job.monitors = Monitors::asked(options);
    // Point masses never touch, and are spared the cost of watching.
    if (!family.has_radii && options.collision_distance == 0) job.monitors.ignore<Collision>();
    job.watches_steps = job.transits || job.occultations || job.monitors.is_any_in_use();
    if (!job.watches_steps && job.schedule.velocity_count == 0 && !options.snapshot_interval)
      return;
    job.log_capacity = std::max<std::size_t>(options.event_buffer_bytes / sizeof(double),
                                             entry::size + 6 * layout.bodies);
    job.log = log.reserve(job.log_capacity);
  }

  void note_families(std::size_t first, std::span<double const> written) {
    Family family;
    for (std::size_t at = 0; at < written.size(); at += layout.size()) {
      family.read(&written[at], layout);
      auto const [found, is_new] = family_numbers.try_emplace(family, families.size());
      if (is_new) families.push_back(family);
      family_of_row[first++] = found->second;
    }
  }

  void list_running() {
    served = 0;
    if (count == 0) return;
    time_left = flag_running(exec, sum, job, count, compaction.flags(count));
    listed = compaction.compact(exec, count);
    rows = compaction.indices();
    family_ends.assign(families.size(), listed);
    if (families.size() > 1 && listed > 0) sort_by_family();
  }

  void sort_by_family() {
    std::vector<int> running(listed);
    copy_to_host(exec, running.data(), rows, running.size() * sizeof(int));
    std::vector<int> sizes(families.size());
    for (int const row : running) ++sizes[family_of_row[row]];
    std::exclusive_scan(sizes.begin(), sizes.end(), family_ends.begin(), 0);
    std::vector<int> sorted(listed);
    for (int const row : running) sorted[family_ends[family_of_row[row]]++] = row;
    rows = rows_by_family.upload(exec, sorted);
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
    : parts_(new Parts{start_runtime(ranks), options, layout_for(options, bodies)}) {
  Parts& parts = *parts_;
  parts.count = static_cast<int>(count);
  parts.family_of_row.resize(count);
  parts.job.layout = parts.layout;
  parts.job.record_size = parts.layout.size();
  parts.job.records = parts.records.reserve(count * parts.layout.size());
  parts.set_up_physics();
  parts.set_up_events();
}

DeviceSystems::~DeviceSystems() { abandon_if_runtime_stopped(parts_); }

void DeviceSystems::write(std::size_t first, std::span<double const> records) {
  Job const& job = parts_->job;
  copy_to_device(parts_->exec, job.records + first * job.record_size, records.data(),
                 records.size_bytes());
  parts_->note_families(first, records);
}

void DeviceSystems::read(std::size_t first, std::span<double> records) const {
  enter_runtime();
  Job const& job = parts_->job;
  copy_to_host(parts_->exec, records.data(), job.records + first * job.record_size,
               records.size_bytes());
}

Round DeviceSystems::advance(double target) {
  enter_runtime();
  Parts& parts = *parts_;
  Job& job = parts.job;
  Stopwatch stopwatch(parts.exec);
  bool const is_new = std::exchange(job.target, target) != target;
  if (is_new || parts.served == parts.listed) parts.list_running();
  Round round;
  if (parts.listed == 0) return round;

  std::vector<int> const& ends = parts.family_ends;
  auto const end = std::upper_bound(ends.begin(), ends.end(), parts.served);
  parts.set_up_family(parts.families[end - ends.begin()]);
  int const kin = *end - (end == ends.begin() ? 0 : end[-1]);
  Batch const batch =
      batch_for(kin, job.layout.bodies, job.team_width, parts.cost, parts.exec.concurrency());
  job.rows = parts.rows + parts.served;
  job.running = std::min(batch.systems, *end - parts.served);
  job.steps = batch.steps;
  job.is_for_midway = false;
  Counters counted = parts.run(round);
  // No system is left in the middle of a step's events, since the next target may be another.
  job.is_for_midway = true;
  job.steps = 1;
  while (counted.midway > 0) counted = parts.run(round);
  parts.served += job.running;
  round.seconds = stopwatch.lap();
  return round;
}

Backlog DeviceSystems::backlog() {
  Parts& parts = *parts_;
  if (parts.listed > 0 && parts.served == parts.listed) parts.list_running();
  return {static_cast<std::uint64_t>(parts.listed), parts.time_left};
}

}  // namespace infall::ensemble

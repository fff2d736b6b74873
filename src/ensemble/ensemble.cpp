#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <infall/ensemble.hpp>
#include <infall/error.hpp>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/ranks/communicator.hpp"
#include "core/ranks/place.hpp"
#include "ensemble/device_systems.hpp"
#include "ensemble/measures.hpp"
#include "ensemble/saved_ensemble.hpp"

namespace infall {
namespace {

namespace head = ensemble::head;
namespace part = ensemble::part;
namespace entry = ensemble::entry;

/// Records cross in pieces of about this many doubles, so that the host needs no copy of them all.
constexpr std::size_t piece_doubles = std::size_t{1} << 18;

Vector3 vector_at(double const* values) { return {values[0], values[1], values[2]}; }

/// The order of the events of one round: by system, and then as they happened.
auto order_of(double const* e) {
  return std::tuple(e[entry::row], e[entry::direction] * e[entry::time], e[entry::kind],
                    e[entry::body], e[entry::other]);
}

/// The step into a close approach is taken however coarse it is, and its status says as much.
bool is_cut_off(SystemStatus status) {
  return status == SystemStatus::encounter || status == SystemStatus::collision ||
         status == SystemStatus::unresolved;
}

/// Chaos gives a few systems of a sound ensemble far larger errors than the rest, so the bulk is
/// held to this share of the limit.
constexpr double typical_share_of_limit = 0.1;

/// Counts of systems, by their energy errors.
struct EnergyTally {
  std::uint64_t judged = 0;
  std::uint64_t over_typical = 0;
  std::uint64_t over_limit = 0;
  std::uint64_t worst_id = 0;
  double worst_error = 0;

  void include(EnergyTally const& other) {
    judged += other.judged;
    over_typical += other.over_typical;
    over_limit += other.over_limit;
    if (other.worst_error <= worst_error) return;
    worst_id = other.worst_id;
    worst_error = other.worst_error;
  }
};

/// A step that holds both a least and a greatest separation on the sky hides the conjunction. The
/// other integrators stop as unresolved long before.
void check_step_finds_transits(EnsembleOptions const& options, double time_scale,
                               std::uint64_t id) {
  bool const takes_long_steps = options.integrator == EnsembleIntegrator::wh ||
                                options.integrator == EnsembleIntegrator::gauss;
  double const quarter_turn = std::numbers::pi / 2 * time_scale;
  if (!(options.transits || options.occultations) || !takes_long_steps) return;
  if (options.time_step.value_or(0) <= quarter_turn) return;
  throw InputError(fmt::format(
      "--dt would step over transits of system {}, where a planet turns a quarter of the way in "
      "{:.3g}; give a shorter one, or none",
      id, quarter_turn));
}

}  // namespace

struct Ensemble::State {
  State(EnsembleOptions const& settled, int bodies, std::size_t systems, Communicator const& all)
      : options(settled),
        ranks(all),
        layout(ensemble::layout_for(options, bodies)),
        count(systems),
        device(options, bodies, count, ranks) {}

  EnsembleOptions options;
  Communicator ranks;
  ensemble::Layout layout;
  std::size_t count;
  ensemble::DeviceSystems device;
  // For events, which hold neither.
  std::vector<std::uint64_t> ids;
  std::vector<double> masses;

  EnsembleProgress progress;
  std::vector<Event> events;
  std::vector<std::size_t> event_rows;

  /// Calls `work(first, records)` on room for each piece of the records.
  template <class Work>
  void in_pieces(Work const& work) const {
    std::size_t const most = piece_doubles / layout.size();
    std::vector<double> piece(std::min(most, count) * layout.size());
    for (std::size_t first = 0; first < count; first += most) {
      work(first, std::span(piece).first(std::min(most, count - first) * layout.size()));
    }
  }

  /// Calls `visit(record, bodies)` for each system in turn.
  template <class Visit>
  void each_record(Visit const& visit) const {
    std::vector<BodyState> bodies(layout.bodies);
    in_pieces([&](std::size_t first, std::span<double> piece) {
      device.read(first, piece);
      for (std::size_t at = 0; at < piece.size(); at += layout.size()) {
        read_bodies(&piece[at], bodies);
        visit(&piece[at], bodies);
      }
    });
  }

  void read_bodies(double const* record, std::vector<BodyState>& bodies) const {
    for (int k = 0; k < layout.bodies; ++k) {
      double const* const own = record + layout.body(k);
      bodies[k] = {own[part::mass], vector_at(own + part::position),
                   vector_at(own + part::velocity)};
    }
  }

  void write_bodies(Systems const& systems, std::size_t row, double* record) const {
    for (int k = 0; k < layout.bodies; ++k) {
      std::size_t const i = row * layout.bodies + k;
      double* const own = record + layout.body(k);
      own[part::mass] = systems.masses[i];
      own[part::radius] = systems.radii.empty() ? 0 : systems.radii[i];
      std::ranges::copy(systems.positions[i], own + part::position);
      std::ranges::copy(systems.velocities[i], own + part::velocity);
    }
  }

  /// Any direction will do that is not special to the orbits.
  void seed_tangent(double* record) const {
    for (int k = 0; k < layout.bodies; ++k) {
      for (int axis = 0; axis < 6; ++axis) {
        double const number = 6 * k + axis + 1;
        double const unit =
            std::sqrt(3.0 * layout.bodies) * (axis < 3 ? 1 : record[head::time_scale]);
        record[layout.body(k) + layout.tangents() + axis] = std::sin(number * number) / unit;
      }
    }
  }

  void upload(Systems const& systems) {
    double const step_in_scales = ensemble::default_step(options);
    std::vector<BodyState> bodies(layout.bodies);
    in_pieces([&](std::size_t row, std::span<double> piece) {
      std::ranges::fill(piece, 0);
      for (std::size_t at = 0, i = row; at < piece.size(); at += layout.size(), ++i) {
        double* const record = &piece[at];
        write_bodies(systems, i, record);
        read_bodies(record, bodies);
        record[head::id] = std::bit_cast<double>(ids[i]);
        record[head::first_energy] = ensemble::energy_of(bodies, options).total();
        record[head::time_scale] = ensemble::time_scale_of(bodies, options.gravitational_constant);
        record[head::longest_step] =
            options.time_step.value_or(step_in_scales * record[head::time_scale]);
        record[head::status] = systems.statuses.empty() ? 0 : static_cast<int>(systems.statuses[i]);
        record[head::reached] = systems.times.empty() ? 0 : systems.times[i];
        if (layout.has_tangents) seed_tangent(record);
        if (record[head::status] != 0) continue;
        check_step_finds_transits(options, record[head::time_scale], ids[i]);
        ++progress.running;
      }
      device.write(row, piece);
    });
  }

  [[nodiscard]] Event event_from(double const* e) const {
    auto const row = static_cast<std::size_t>(e[entry::row]);
    Event event{static_cast<EventKind>(e[entry::kind]),
                ids[row],
                e[entry::time] + 0.0,
                static_cast<int>(e[entry::body]),
                static_cast<int>(e[entry::other]),
                e[entry::distance],
                e[entry::speed],
                std::vector<BodyState>(static_cast<std::size_t>(e[entry::bodies]))};
    for (std::size_t k = 0; k < event.bodies.size(); ++k) {
      double const* const own = e + entry::size + 6 * k;
      event.bodies[k] = {masses[row * layout.bodies + k], vector_at(own), vector_at(own + 3)};
    }
    return event;
  }

  void keep_events(std::vector<double> const& log) {
    std::vector<double const*> entries;
    for (std::size_t at = 0; at < log.size();) {
      entries.push_back(&log[at]);
      at += entry::size + 6 * static_cast<std::size_t>(log[at + entry::bodies]);
    }
    std::ranges::sort(entries, {}, order_of);
    for (double const* const e : entries) {
      events.push_back(event_from(e));
      event_rows.push_back(static_cast<std::size_t>(e[entry::row]));
    }
  }

  void sum_progress() {
    progress.systems = ranks.sum<std::uint64_t>(count);
    progress.running = ranks.sum(progress.running);
    progress.steps = ranks.sum(progress.steps);
  }
};

Ensemble::Ensemble(Systems systems, EnsembleOptions const& options)
    : Ensemble(std::move(systems), options, Communicator()) {}

Ensemble::Ensemble(Systems share, EnsembleOptions const& options, Communicator const& ranks) {
  std::uint64_t const first = place_of(share.size(), ranks).first;
  ranks.together([&] {
    validate(options);
    ensemble::validate(share, first);
    state_ = std::make_unique<State>(options, share.bodies, share.size(), ranks);
    state_->ids = std::move(share.ids);
    if (state_->ids.empty()) {
      state_->ids.resize(share.size());
      std::iota(state_->ids.begin(), state_->ids.end(), first);
    }
    state_->upload(share);
    state_->masses = std::move(share.masses);
  });
  state_->sum_progress();
}

Ensemble::Ensemble(Communicator const& ranks, SavedEnsemble saved, EnsembleOptions const& options) {
  ranks.together([&] {
    validate(options);
    if (saved.record_size != ensemble::layout_for(options, saved.bodies).size()) {
      throw InputError("the checkpoint was made with another integrator, or differs in --megno");
    }
    state_ = std::make_unique<State>(options, saved.bodies,
                                     saved.records.size() / saved.record_size, ranks);
    State& state = *state_;
    state.device.write(0, saved.records);
    state.each_record([&](double const* record, std::vector<BodyState> const& bodies) {
      state.ids.push_back(std::bit_cast<std::uint64_t>(record[head::id]));
      for (BodyState const& body : bodies) state.masses.push_back(body.mass);
      if (record[head::status] == 0) ++state.progress.running;
      state.progress.steps +=
          static_cast<std::uint64_t>(record[head::steps] + record[head::landing_steps]);
    });
  });
  state_->sum_progress();
}

Ensemble::Ensemble(Ensemble&&) noexcept = default;
Ensemble& Ensemble::operator=(Ensemble&&) noexcept = default;
Ensemble::~Ensemble() = default;

bool Ensemble::step_towards(double time) {
  State& state = *state_;
  ensemble::Round round;
  state.ranks.together([&] {
    if (!std::isfinite(time)) throw InputError(fmt::format("--t-end is {}; give a time", time));
    round = state.device.advance(time);
    state.keep_events(round.log);
  });
  EnsembleProgress& progress = state.progress;
  progress.running = state.ranks.sum(round.running);
  progress.steps += state.ranks.sum(round.steps);
  progress.time_left = state.ranks.sum(round.time_left);
  progress.kernel_seconds += std::ranges::max(state.ranks.gather(round.seconds));
  return progress.running == 0;
}

void Ensemble::advance_to(double time) {
  while (!step_towards(time)) {
  }
  check();
}

void Ensemble::check() const {
  double const limit = state_->options.max_energy_error;
  double const typical = typical_share_of_limit * limit;
  EnergyTally own;
  state_->ranks.together([&] {
    for (SystemSummary const& system : summaries()) {
      if (is_cut_off(system.status) || system.steps == 0) continue;
      double const error = system.energy_error;
      own.include({1, error > typical ? 1U : 0U, error > limit ? 1U : 0U, system.id, error});
    }
  });
  EnergyTally const all = state_->ranks.combine(own);
  bool const are_most_over = 2 * all.over_typical > all.judged;
  if (all.over_limit == 0 && !are_most_over) return;
  throw Error(fmt::format(
      "the energy error is over {:.3g} in {} of {} systems, and {:.2g} in system {}; give a "
      "shorter "
      "step or --integrator hermite-adaptive, or accept it with --max-energy-error",
      are_most_over ? typical : limit, are_most_over ? all.over_typical : all.over_limit,
      state_->progress.systems, all.worst_error, all.worst_id));
}

EnsembleProgress Ensemble::progress() const { return state_->progress; }

Systems Ensemble::systems() const {
  State const& state = *state_;
  Systems systems{.bodies = state.layout.bodies, .masses = state.masses, .ids = state.ids};
  systems.positions.reserve(state.masses.size());
  systems.velocities.reserve(state.masses.size());
  systems.radii.reserve(state.masses.size());
  state.each_record([&](double const* record, std::vector<BodyState> const& bodies) {
    for (int k = 0; k < systems.bodies; ++k) {
      systems.positions.push_back(bodies[k].position);
      systems.velocities.push_back(bodies[k].velocity);
      systems.radii.push_back(record[state.layout.body(k) + part::radius]);
    }
    systems.times.push_back(record[head::reached]);
    systems.statuses.push_back(static_cast<SystemStatus>(record[head::status]));
  });
  return systems;
}

std::vector<SystemSummary> Ensemble::summaries() const {
  State const& state = *state_;
  std::vector<SystemSummary> summaries;
  summaries.reserve(state.count);
  state.each_record([&](double const* record, std::vector<BodyState> const& bodies) {
    ensemble::Energy const energy = ensemble::energy_of(bodies, state.options);
    double const first = record[head::first_energy];
    // A parabolic system has no energy to compare with.
    double const scale = std::abs(first) > -1e-9 * energy.potential ? first : energy.potential;
    double const elapsed = std::abs(record[head::time] - record[head::start]);
    summaries.push_back(
        {state.ids[summaries.size()], record[head::reached],
         static_cast<SystemStatus>(record[head::status]),
         static_cast<std::uint64_t>(record[head::steps] + record[head::landing_steps]),
         record[head::direction] == 0 ? 0 : std::abs((energy.total() - first) / scale),
         elapsed > 0 ? record[head::growth_sum] / elapsed : 0});
  });
  return summaries;
}

std::vector<Event> Ensemble::take_events() {
  std::vector<Event> events = std::exchange(state_->events, {});
  std::vector<std::size_t> const rows = std::exchange(state_->event_rows, {});
  if (std::ranges::is_sorted(rows)) return events;
  std::vector<std::size_t> order(events.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(rows[i], i); });
  std::vector<Event> sorted;
  sorted.reserve(events.size());
  for (std::size_t const i : order) sorted.push_back(std::move(events[i]));
  return sorted;
}

SavedEnsemble Ensemble::save() const {
  State const& state = *state_;
  SavedEnsemble saved{state.layout.bodies, state.layout.size(),
                      std::vector<double>(state.count * state.layout.size())};
  state.device.read(0, saved.records);
  return saved;
}

}  // namespace infall

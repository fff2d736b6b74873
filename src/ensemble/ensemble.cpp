#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <infall/ensemble.hpp>
#include <infall/error.hpp>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/ranks/communicator.hpp"
#include "core/ranks/place.hpp"
#include "ensemble/device_systems.hpp"
#include "ensemble/measures.hpp"
#include "ensemble/record_keeper.hpp"
#include "ensemble/upgrade.hpp"

namespace infall {
namespace {

namespace head = ensemble::head;
namespace part = ensemble::part;
namespace entry = ensemble::entry;

/// Records cross in pieces of about this many doubles, so that the host needs no copy of them all.
constexpr std::size_t piece_doubles = std::size_t{1} << 18;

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
        keeper(options, bodies),
        layout(keeper.layout()),
        count(systems),
        device(options, bodies, count, ranks),
        ids(count),
        seats(count * bodies) {}

  /// What events lack of the body in a place of a record.
  struct Seat {
    double mass;
    int number;
    int carrier;  ///< The place whose motion it has.
  };

  EnsembleOptions options;
  Communicator ranks;
  ensemble::RecordKeeper keeper;
  ensemble::Layout layout;
  std::size_t count;
  ensemble::DeviceSystems device;
  std::vector<std::uint64_t> ids;
  std::vector<Seat> seats;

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

  /// Calls `visit(record)` for each system in turn.
  template <class Visit>
  void each_record(Visit const& visit) const {
    in_pieces([&](std::size_t first, std::span<double> piece) {
      device.read(first, piece);
      for (std::size_t at = 0; at < piece.size(); at += layout.size()) visit(&piece[at]);
    });
  }

  void remember(std::size_t row, double const* record) {
    ids[row] = std::bit_cast<std::uint64_t>(record[head::id]);
    for (int place = 0; place < layout.bodies; ++place) {
      double const* const own = record + layout.body(place);
      seats[row * layout.bodies + place] = {
          own[part::mass], static_cast<int>(own[part::number]),
          place < record[head::bodies] ? place : static_cast<int>(own[part::partner])};
    }
  }

  void upload(Systems const& systems, std::uint64_t first_id) {
    ensemble::Members members(layout.bodies);
    in_pieces([&](std::size_t row, std::span<double> piece) {
      std::ranges::fill(piece, 0);
      for (std::size_t at = 0, i = row; at < piece.size(); at += layout.size(), ++i) {
        double* const record = &piece[at];
        record[head::id] =
            std::bit_cast<double>(systems.ids.empty() ? first_id + i : systems.ids[i]);
        record[head::status] = systems.statuses.empty() ? 0 : static_cast<int>(systems.statuses[i]);
        record[head::reached] = systems.times.empty() ? 0 : systems.times[i];
        members.assign(systems, i);
        if (options.on_collision == Response::merge) members.merge_coincident();
        keeper.arrange(members, record);
        keeper.begin(record);
        remember(i, record);
        if (record[head::status] != 0) continue;
        if (record[head::bodies] > 1) {
          check_step_finds_transits(options, record[head::time_scale], ids[i]);
        }
        ++progress.running;
      }
      device.write(row, piece);
    });
  }

  [[nodiscard]] Event event_from(double const* e) const {
    auto const row = static_cast<std::size_t>(e[entry::row]);
    std::span<Seat const> const own = std::span(seats).subspan(row * layout.bodies, layout.bodies);
    auto const number_at = [&](double place) {
      return place < 0 ? -1 : own[static_cast<std::size_t>(place)].number;
    };
    Event event{static_cast<EventKind>(e[entry::kind]),
                ids[row],
                e[entry::time] + 0.0,
                number_at(e[entry::body]),
                number_at(e[entry::other]),
                e[entry::distance],
                e[entry::speed]};
    if (event.other >= 0 && event.other < event.body) std::swap(event.body, event.other);
    if (e[entry::bodies] == 0) return event;
    event.bodies.resize(layout.bodies);
    for (Seat const& seat : own) {
      double const* const motion = e + entry::size + std::ptrdiff_t{6} * seat.carrier;
      event.bodies[seat.number] = {seat.mass, ensemble::vector_at(motion),
                                   ensemble::vector_at(motion + 3)};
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

  /// A collision has stopped its system. With fewer bodies it goes on, in another kernel.
  void merge_collided(std::size_t first_event, double target) {
    std::map<std::size_t, std::vector<std::array<int, 2>>> collided;
    for (std::size_t i = first_event; i < events.size(); ++i) {
      if (events[i].kind != EventKind::collision) continue;
      collided[event_rows[i]].push_back({events[i].body, events[i].other});
    }
    std::vector<double> piece;
    for (auto from = collided.begin(); from != collided.end();) {
      std::size_t const first = from->first;
      auto const end = collided.lower_bound(first + piece_doubles / layout.size());
      piece.resize((std::prev(end)->first + 1 - first) * layout.size());
      device.read(first, piece);
      for (; from != end; ++from) {
        double* const record = &piece[(from->first - first) * layout.size()];
        keeper.merge(from->second, record);
        // A step may pass the target by rounding, which must not turn the system round.
        if ((record[head::reached] - target) * record[head::direction] > 0) {
          record[head::reached] = target;
        }
        remember(from->first, record);
      }
      device.write(first, piece);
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
    ensemble::validate(share, first, options);
    state_ = std::make_unique<State>(options, share.bodies, share.size(), ranks);
    state_->upload(share, first);
  });
  state_->sum_progress();
}

Ensemble::Ensemble(Communicator const& ranks, SavedEnsemble saved, EnsembleOptions const& options) {
  ranks.together([&] {
    validate(options);
    saved = ensemble::upgraded(std::move(saved), options);
    state_ = std::make_unique<State>(options, saved.bodies,
                                     saved.records.size() / saved.record_size, ranks);
    State& state = *state_;
    state.device.write(0, saved.records);
    for (std::size_t row = 0; row < state.count; ++row) {
      double const* const record = &saved.records[row * saved.record_size];
      state.remember(row, record);
      if (record[head::status] == 0) ++state.progress.running;
      state.progress.steps +=
          static_cast<std::uint64_t>(record[head::steps] + record[head::landing_steps]);
    }
  });
  state_->sum_progress();
}

Ensemble::Ensemble(Ensemble&&) noexcept = default;
Ensemble& Ensemble::operator=(Ensemble&&) noexcept = default;
Ensemble::~Ensemble() = default;

bool Ensemble::step_towards(double time) {
  State& state = *state_;
  ensemble::Round round;
  ensemble::Backlog backlog;
  state.ranks.together([&] {
    if (!std::isfinite(time)) throw InputError(fmt::format("--t-end is {}; give a time", time));
    round = state.device.advance(time);
    std::size_t const earlier_events = state.events.size();
    state.keep_events(round.log);
    if (state.options.on_collision == Response::merge) state.merge_collided(earlier_events, time);
    backlog = state.device.backlog();
  });
  EnsembleProgress& progress = state.progress;
  progress.running = state.ranks.sum(backlog.running);
  progress.steps += state.ranks.sum(round.steps);
  progress.time_left = state.ranks.sum(backlog.time_left);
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
  Systems systems{.bodies = state.layout.bodies, .ids = state.ids};
  systems.masses.reserve(state.seats.size());
  systems.positions.reserve(state.seats.size());
  systems.velocities.reserve(state.seats.size());
  systems.radii.reserve(state.seats.size());
  ensemble::Members members(systems.bodies);
  state.each_record([&](double const* record) {
    state.keeper.read(record, members);
    for (BodyState const& body : members.states) {
      systems.masses.push_back(body.mass);
      systems.positions.push_back(body.position);
      systems.velocities.push_back(body.velocity);
    }
    systems.radii.insert(systems.radii.end(), members.radii.begin(), members.radii.end());
    systems.times.push_back(record[head::reached]);
    systems.statuses.push_back(static_cast<SystemStatus>(record[head::status]));
  });
  return systems;
}

std::vector<SystemSummary> Ensemble::summaries() const {
  State const& state = *state_;
  std::vector<SystemSummary> summaries;
  summaries.reserve(state.count);
  ensemble::RecordKeeper keeper = state.keeper;
  state.each_record([&](double const* record) {
    double const elapsed = std::abs(record[head::time] - record[head::start]);
    summaries.push_back(
        {state.ids[summaries.size()], record[head::reached],
         static_cast<SystemStatus>(record[head::status]),
         static_cast<std::uint64_t>(record[head::steps] + record[head::landing_steps]),
         std::abs(keeper.energy_error(record)),
         elapsed > 0 ? record[head::growth_sum] / elapsed : 0,
         state.layout.bodies - static_cast<int>(record[head::bodies])});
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

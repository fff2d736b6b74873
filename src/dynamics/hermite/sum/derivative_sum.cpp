#include "dynamics/hermite/sum/derivative_sum.hpp"

#include <hermite_tuning.hpp>
#include <infall/error.hpp>
#include <string>

#include "core/arrays/triples.hpp"
#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "dynamics/hermite/sum/neighbour_lists.hpp"
#include "dynamics/hermite/sum/summation.hpp"

namespace infall::hermite {

constexpr std::size_t target_limit = 1 << 24;

struct Slot {
  Motion motion{};
  /// How many predictions came before it was set. Negative if it was not.
  std::int64_t stamp = -1;
  int id = 0;
  int number = 0;
};

/// The latest prediction.
struct Moment {
  double time = 0;
  std::int64_t stamp = 0;

  [[nodiscard]] INFALL_FUNCTION Kinematics of(Slot const& slot, Derivative summed) const {
    return slot.motion.after(slot.stamp < stamp ? time - slot.motion.time : 0, summed);
  }
};

struct SentTarget {
  Kinematics body;
  int id;
};

struct StoreSlot {
  Slot const* changed;
  Slot* slots;

  INFALL_FUNCTION void operator()(int k) const {
    Slot const slot = changed[k];
    slots[slot.number] = slot;
  }
};

/// Makes the records of the targets, and after them those of the sources.
struct Prepare {
  Job job;
  SentTarget const* targets;
  Slot const* slots;
  Moment moment;

  INFALL_FUNCTION void operator()(int k) const {
    if (k < job.count) return job.targets.write(k, targets[k].body, 0, targets[k].id);
    int const number = job.slots.first + (k - job.count);
    if (k - job.count >= job.slots.count || slots[number].stamp < 0) {
      return job.sources.write_blank(number);
    }
    Slot const& slot = slots[number];
    job.sources.write(number, moment.of(slot, job.sources.derivative), slot.motion.mass, slot.id);
  }
};

/// The records on one site.
struct Workspace {
  explicit Workspace(Site const& where)
      : site(where),
        summation(where),
        sources("infall::hermite::sources", where.is_host),
        targets("infall::hermite::targets", where.is_host) {}

  Site site;
  Summation summation;
  SiteBuffer<std::byte> sources;
  SiteBuffer<std::byte> targets;
  /// What the sources' records were made for. The count is negative once a source has changed.
  int count = -1;
  Scales scales{};
};

struct DerivativeSum::State {
  State(Derivative summed, Arithmetic in, Communicator const& sharing)
      : derivative(summed), arithmetic(in), ranks(sharing), exec(start_runtime(ranks)) {}

  [[nodiscard]] Slot const& slot_at(int number) const {
    static Slot const unset;
    return number >= 0 && number < std::ssize(slots) ? slots[number] : unset;
  }

  void send_changes() {
    if (slots.size() > device_slots.capacity()) {
      device_slots.reserve(slots.capacity());
      changes.resize(slots.size());
      std::iota(changes.begin(), changes.end(), 0);
    }
    if (changes.empty()) return;
    Slot* const sent = sent_slots.reserve(changes.size());
    for (std::size_t k = 0; k < changes.size(); ++k) {
      sent[k] = slots[changes[k]];
      is_changed[changes[k]] = 0;
    }
    for_each_index("infall::hermite::store", exec, static_cast<int>(changes.size()),
                   StoreSlot{sent, device_slots.data()});
    changes.clear();
  }

  void note_change(int number) {
    if (std::exchange(is_changed[number], 1) == 0) changes.push_back(number);
    host.count = device.count = -1;
  }

  /// Returns the extent of all that takes part.
  Extent send_targets(std::span<Target const> targets, double softening2) {
    Extent all = extent;
    all.length = std::max(all.length, std::sqrt(softening2));
    SentTarget* const sent = sent_targets.reserve(targets.size());
    double* const radii = radii2.reserve(targets.size());
    for (std::size_t k = 0; k < targets.size(); ++k) {
      Target const& target = targets[k];
      sent[k] = {{triple(target.position), triple(target.velocity), triple(target.acceleration)},
                 target.id};
      radii[k] = target.neighbour_radius2;
      all.include(sent[k].body.position, sent[k].body.velocity, 0);
    }
    return all;
  }

  Derivative derivative;
  Arithmetic arithmetic;
  Communicator ranks;
  Exec exec;

  std::vector<Slot> slots;
  std::vector<std::uint8_t> is_changed;
  std::vector<int> changes;
  Extent extent;
  Moment moment;

  Buffer<Slot> device_slots{"infall::hermite::slots"};
  SiteBuffer<Slot> sent_slots{"infall::hermite::changes", true};
  SiteBuffer<SentTarget> sent_targets{"infall::hermite::sent_targets", true};
  SiteBuffer<double> radii2{"infall::hermite::radii", true};
  SiteBuffer<Total> totals{"infall::hermite::totals", true};
  Workspace host{{exec, true}};
  Workspace device{{exec, false}};

  // Of the last `start`.
  Workspace* used = &host;
  Job job{};
  bool is_running = false;
  std::vector<Result> results;
  bool has_lists = false;
  NeighbourLists lists;
};

DerivativeSum::DerivativeSum(Derivative derivative, Arithmetic arithmetic,
                             Communicator const& ranks)
    : state_(std::make_unique<State>(derivative, arithmetic, ranks)) {
  if ((derivative == Derivative::acceleration && arithmetic != Arithmetic::single) ||
      (derivative == Derivative::snap && arithmetic != Arithmetic::double_)) {
    throw InputError(
        "the acceleration alone is summed in single precision, and the snap in double");
  }
}

DerivativeSum::DerivativeSum(DerivativeSum&&) noexcept = default;
DerivativeSum& DerivativeSum::operator=(DerivativeSum&&) noexcept = default;
DerivativeSum::~DerivativeSum() { abandon_if_runtime_stopped(state_); }

void DerivativeSum::set_source(int slot, Source const& source) {
  if (slot < 0 || slot >= slot_limit) {
    throw InputError("a source's slot is " + std::to_string(slot) + "; give one from 0 to " +
                     std::to_string(slot_limit - 1));
  }
  State& state = *state_;
  for (auto number = static_cast<int>(state.slots.size()); number <= slot; ++number) {
    state.slots.push_back({.number = number});
    state.is_changed.push_back(0);
    state.note_change(number);
  }
  Motion const motion{source.mass,
                      source.time,
                      triple(source.position),
                      triple(source.velocity),
                      triple(source.acceleration),
                      triple(source.jerk),
                      triple(source.snap),
                      triple(source.crackle)};
  state.slots[slot] = {motion, state.moment.stamp, source.id, slot};
  state.extent.include(motion.position, motion.velocity, motion.mass);
  state.note_change(slot);
}

Source DerivativeSum::source(int slot) const {
  Slot const& stored = state_->slot_at(slot);
  auto const& [mass, time, x, v, a, jerk, snap, crackle] = stored.motion;
  return {vector3(x),       vector3(v), vector3(a), vector3(jerk), vector3(snap),
          vector3(crackle), time,       mass,       stored.id};
}

void DerivativeSum::predict(double time) {
  state_->moment = {time, state_->moment.stamp + 1};
  state_->host.count = state_->device.count = -1;
}

Target DerivativeSum::predicted(int slot) const {
  Slot const& stored = state_->slot_at(slot);
  auto const [x, v, a] = state_->moment.of(stored, state_->derivative);
  return {vector3(x), vector3(v), vector3(a), 0, stored.id};
}

void DerivativeSum::start(std::span<Target const> targets, int count, double softening2) {
  if (targets.size() > target_limit) throw InputError("give at most 2^24 targets at a time");
  State& state = *state_;
  if (std::exchange(state.is_running, true)) state.used->site.wait();
  state.has_lists = false;
  count = std::clamp(count, 0, static_cast<int>(state.slots.size()));
  bool const is_tiny = (targets.size() + 1) * count <= tuning::hermite_host_pairs;
  Workspace& space = *(state.used = is_tiny ? &state.host : &state.device);
  if (!is_tiny) state.send_changes();

  Records records{state.derivative, is_tiny ? Arithmetic::double_ : state.arithmetic};
  records.scales = state.send_targets(targets, softening2).scales(records.arithmetic);
  Job& job = state.job = {records,
                          own_slots(count, state.ranks),
                          records,
                          nullptr,
                          static_cast<int>(targets.size()),
                          softening2,
                          state.totals.reserve(targets.size())};
  job.sources.data = space.sources.reserve(records.bytes(count + tile_size));
  job.targets.data = space.targets.reserve(records.bytes(targets.size()));

  bool const is_predicted = space.count == count && space.scales == records.scales;
  space.count = count;
  space.scales = records.scales;
  int const padded = is_tiny ? job.slots.count : tiles_of(job.slots.count) * tile_size;
  space.site.for_each(
      "infall::hermite::predict", job.count + (is_predicted ? 0 : padded),
      Prepare{job, state.sent_targets.data(),
              is_tiny ? state.slots.data() : state.device_slots.data(), state.moment});
  space.summation.start(job);
}

std::span<Result const> DerivativeSum::finish() {
  State& state = *state_;
  if (!std::exchange(state.is_running, false)) return state.results;
  state.used->site.wait();
  std::span const totals(state.job.totals, state.job.count);
  add_over_ranks(state.ranks, totals);
  state.results.resize(totals.size());
  std::ranges::transform(totals, state.results.begin(), [](Total const& total) {
    return Result{vector3(total.acceleration),
                  vector3(total.jerk),
                  vector3(total.snap),
                  total.potential,
                  total.nearest2,
                  total.nearest_id};
  });
  return state.results;
}

std::span<int const> DerivativeSum::neighbours(int target) {
  State& state = *state_;
  if (target < 0 || target >= state.job.count) {
    throw InputError("there is no target " + std::to_string(target) + " in the last calculation");
  }
  if (!state.has_lists)
    state.lists.find(state.used->site, state.ranks, state.job, state.radii2.data());
  state.has_lists = true;
  return state.lists.of(target);
}

}  // namespace infall::hermite

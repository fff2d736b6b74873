#include "dynamics/hermite/blocks.hpp"

#include <chrono>
#include <hermite_tuning.hpp>

namespace infall::hermite {
namespace {

constexpr std::uint64_t whole_step = std::uint64_t{1} << deepest_level;

}  // namespace

Blocks::Blocks(Exec const& exec, Communicator ranks, SimulationOptions const& options,
               MovingFields& fields, double softening, std::size_t count)
    : site_{exec, count <= tuning::hermite_host_stars},
      ranks_(site_.is_host ? Communicator() : std::move(ranks)),
      added_(site_, ranks_, fields),
      softening2_(softening * softening) {
  bool const is_sixth = options.integrator == Integrator::hermite6;
  bool const is_wide = is_sixth || site_.is_host || options.gravity.precision == Precision::double_;
  records_ = {is_sixth ? Derivative::snap : Derivative::jerk,
              is_wide ? Arithmetic::double_ : Arithmetic::double_single};
  std::vector<ExternalSource> const sources = external_sources(options);
  sources_.upload(exec, sources);
  corrector_ = {.summed = records_.derivative,
                .g = options.gravity.gravitational_constant,
                .eta = options.eta.value_or(is_sixth ? 0.2 : 0.01),
                .total_mass = 0,
                .term_rounding = is_wide ? 0x1p-50 : 0x1p-22,
                .position_rounding = is_wide ? 0x1p-50 : 0x1p-46,
                .sources = sources_.data(),
                .source_count = static_cast<int>(sources.size()),
                .softening2 = softening2_,
                .masses = nullptr};
  counter_.upload(exec, {listed_});
  found_counter_.upload(exec, found_);
}

void Blocks::load(Start const& start) {
  std::span<Star const> const stars = start.stars;
  auto const is_dormant = [&](int i) { return !start.is_dormant.empty() && start.is_dormant[i]; };
  count_ = static_cast<int>(stars.size());
  double mass = 0;
  Vector momentum{};
  for (int i = 0; i < count_; ++i) {
    if (is_dormant(i)) continue;
    mass += stars[i].motion.mass;
    momentum = momentum + stars[i].motion.velocity * stars[i].motion.mass;
  }
  corrector_.total_mass = mass;
  // Floats then spend no digits on a cluster's own motion.
  frame_velocity_ = momentum * (mass > 0 && !is_double() ? 1 / mass : 0);
  Extent extent{.length = std::sqrt(softening2_)};
  for (Star const& star : stars) {
    extent.include(star.motion.position, star.motion.velocity - frame_velocity_, star.motion.mass);
  }
  records_.scales = extent.scales(records_.arithmetic);

  order_.clear();
  for (int i = 0; i < count_; ++i) {
    if (stars[i].motion.mass > 0) order_.push_back(i);
  }
  source_count_ = static_cast<int>(order_.size());
  for (int i = 0; i < count_; ++i) {
    if (stars[i].motion.mass == 0) order_.push_back(i);
  }

  start_ = start.time;
  time_ = {0, start.span, 0};
  tick_ = milestone_ = blocks_taken_ = star_steps_ = 0;
  approach_speed_ = start.approach_speed;
  population_ = {};
  own_levels_.assign(count_, dormant);
  held_.clear();
  places_.assign(count_, -1);
  slots_.resize(count_);
  loaded_.clear();
  std::vector<double> masses;
  std::vector<Watch> watches;
  for (int slot = 0; slot < count_; ++slot) {
    int const i = order_[slot];
    slots_[i] = slot;
    Star& star = loaded_.emplace_back(stars[i]);
    star.field_kick = {};
    star.field_input = 0;
    // A checkpoint does not have it.
    star.nearest = -1;
    masses.push_back(star.motion.mass);
    watches.push_back(start.watches.empty() ? Watch{} : start.watches[i]);
    if (!is_dormant(i)) set_level(slot, start.span == 0 ? 0 : level_for(star.wish, start.span, 0));
  }
  if (count_ == 0) return;
  stars_.upload(site_.exec, loaded_);
  levels_.upload(site_.exec, own_levels_);
  watches_.upload(site_.exec, watches);
  masses_.upload(site_.exec, masses);
  corrector_.masses = masses_.data();

  records_.data = record_bytes_.reserve(records_.bytes(source_count_ + hermite::tile_size));
  target_records_ = records_;
  if (source_count_ < count_) target_records_.data = target_bytes_.reserve(records_.bytes(count_));
  is_close_.reserve(stars.size());
  active_.reserve(stars.size());
  totals_.reserve(stars.size());
  reports_.reserve(stars.size());
  added_.reserve(stars.size());
  if (start.span != 0) add_fields(nullptr, count_);
}

AddedPull const* Blocks::add_fields(int const* list, int active) {
  return added_.renew({corrector_, stars_.data(), list, active, time_, time_at(time_.now)});
}

void Blocks::unload(std::vector<Star>& stars) {
  if (count_ == 0) return;
  give_back();
  stars_.download(site_.exec, loaded_);
  for (int slot = 0; slot < count_; ++slot) {
    Star& star = stars[order_[slot]] = loaded_[slot];
    star.motion.time = 0;
    if (own_levels_[slot] == dormant) star.wish = HUGE_VAL;
    if (star.nearest >= 0) star.nearest = order_[star.nearest];
  }
}

void Blocks::set_level(int slot, Level level) {
  Level const old = std::exchange(own_levels_[slot], level);
  if (old != dormant) --population_[old];
  if (level != dormant) ++population_[level];
  if (places_[slot] >= 0) held_[places_[slot]].level = level;
}

Blocks::Next Blocks::next_block() {
  if (tick_ == whole_step || count_ == 0) return Next::end;
  int deepest = deepest_level + 1;
  while (population_[deepest] == 0) --deepest;
  bool const is_crawling = ++blocks_taken_ % patience == 0 &&
                           tick_ - std::exchange(milestone_, tick_) < whole_step >> 10;
  if (deepest > deepest_level || is_crawling) return Next::stall;
  tick_ += whole_step >> deepest;
  time_.now = static_cast<double>(tick_) / whole_step;
  time_.level = deepest_level - std::countr_zero(tick_);
  return Next::block;
}

/// Returns the list of the active stars, or null if all are.
int const* Blocks::start_sums(int active_level, int active, bool seeks_pairs) {
  give_back();
  int* const list = active < count_ ? active_.data() : nullptr;
  Span const sources = hermite::own_slots(source_count_, ranks_);
  site_.for_each(
      "infall::hermite::predict",
      site_.is_host ? count_ : hermite::tiles_of(count_) * hermite::tile_size,
      Predict{stars_.data(), levels_.data(), count_, source_count_, sources, records_,
              target_records_, frame_velocity_, time_, active_level, list, counter_.data(), listed_,
              corrector_.g, seeks_pairs ? is_close_.data() : nullptr});
  if (list != nullptr) listed_ += active;
  bool const is_shared = ranks_.size() > 1;
  if (is_shared && list != nullptr) {
    site_.wait();
    std::sort(list, list + active);
  }
  summation_.start({records_, sources, target_records_, list, active, softening2_, totals_.data()});
  if (is_shared) {
    site_.wait();
    hermite::add_over_ranks(ranks_, std::span(totals_.data(), active));
  }
  return list;
}

std::span<Report const> Blocks::correct(int active_level, int active, bool wants_alerts) {
  int const* const list = start_sums(active_level, active, wants_alerts);
  site_.for_each("infall::hermite::correct", active,
                 Correct{corrector_, stars_.data(), levels_.data(), list, totals_.data(), time_,
                         reports_.data(), wants_alerts ? is_close_.data() : nullptr,
                         watches_.data(), approach_speed_, add_fields(list, active)});
  site_.wait();
  std::span<Report const> const reports(reports_.data(), active);
  for (Report const& report : reports) set_level(report.star, report.level);
  star_steps_ += active;
  return reports;
}

std::span<Report const> Blocks::step() {
  int const active = std::reduce(population_.begin() + time_.level, population_.end());
  alerts_.clear();
  // Softened stars need no regularisation.
  for (Report report : correct(time_.level, active, softening2_ == 0)) {
    if (!report.is_close && !report.is_watched && !report.intrudes) continue;
    report.star = order_[report.star];
    if (report.nearest >= 0) report.nearest = order_[report.nearest];
    alerts_.push_back(report);
  }
  std::ranges::sort(alerts_, {}, &Report::star);
  return alerts_;
}

void Blocks::catch_up(std::span<int const> stars) {
  borrow(stars);
  int active = 0;
  for (int const star : stars) {
    Loan& held = loan(star);
    if (held.star.motion.time != time_.now && std::exchange(held.level, summoned) != summoned) {
      ++active;
    }
  }
  if (active > 0) correct(summoned, active, false);
}

void Blocks::refresh(int active_level, int active) {
  int const* const list = start_sums(active_level, active, false);
  site_.for_each(
      "infall::hermite::refresh", active,
      Refresh{corrector_, stars_.data(), list, totals_.data(), add_fields(list, active)});
  site_.wait();
}

void Blocks::refresh(std::span<int const> stars) {
  borrow(stars);
  int active = 0;
  for (int const star : stars) active += std::exchange(loan(star).level, summoned) != summoned;
  if (active > 0) refresh(summoned, active);
  // A loan has the host's level, and so puts the device's right again.
  borrow(stars);
}

void Blocks::refresh() {
  if (count_ == 0) return;
  auto const start = std::chrono::steady_clock::now();
  refresh(0, std::reduce(population_.begin(), population_.end()));
  refresh_seconds_ =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace infall::hermite

#include "dynamics/hermite/blocks.hpp"

#include <chrono>
#include <hermite_tuning.hpp>

namespace infall::hermite {
namespace {

constexpr std::uint64_t whole_step = std::uint64_t{1} << Blocks::deepest_level;

/// The first level from `least` on whose step is within `wish`, or the one past the deepest.
INFALL_FUNCTION std::uint8_t level_for(double wish, double span, int least) {
  int level = least;
  double step = abs(span) / static_cast<double>(std::uint64_t{1} << least);
  for (; level <= Blocks::deepest_level && !(step <= wish); ++level) step *= 0.5;
  return static_cast<std::uint8_t>(level);
}

/// Makes the records of this rank's sources and of the active stars, and lists the latter.
struct Predict {
  Star const* stars;
  std::uint8_t const* levels;
  int count;
  int source_count;
  Span sources;
  Records records;
  Records target_records;
  Vector frame_velocity;
  double now;
  double span;
  int active_level;
  int* active;  ///< Null if all are.
  unsigned* counter;
  unsigned listed;

  INFALL_FUNCTION void operator()(int i) const {
    if (i >= source_count && i < source_count + tile_size) records.write_blank(i);
    if (i >= count) return;
    bool const is_active = active == nullptr || levels[i] >= active_level;
    if (!is_active && (i < sources.first || i >= sources.first + sources.count)) return;
    Motion const& motion = stars[i].motion;
    Kinematics body = motion.after((now - motion.time) * span, records.derivative);
    body.velocity = body.velocity - frame_velocity;
    if (i < source_count) records.write(i, body, motion.mass, i);
    if (is_active && source_count < count) target_records.write(i, body, motion.mass, i);
    // A target's sums do not depend on its place in the list.
    if (is_active && active != nullptr) active[Kokkos::atomic_fetch_add(counter, 1U) - listed] = i;
  }
};

struct Correct {
  Corrector corrector;
  Star* stars;
  std::uint8_t* levels;
  int const* active;
  Total const* totals;
  double now;
  double span;
  int active_level;
  std::uint8_t* new_levels;

  INFALL_FUNCTION void operator()(int k) const {
    int const i = active != nullptr ? active[k] : k;
    Star star = stars[i];
    corrector.correct(star, totals[k], (now - star.motion.time) * span);
    star.motion.time = now;
    stars[i] = star;
    new_levels[k] = levels[i] = level_for(star.wish, span, active_level);
  }
};

struct Refresh {
  Corrector corrector;
  Star* stars;
  Total const* totals;

  INFALL_FUNCTION void operator()(int i) const {
    corrector.refresh(stars[i], totals[i]);
    stars[i].motion.time = 0;
  }
};

}  // namespace

Blocks::Blocks(Exec const& exec, Communicator ranks, SimulationOptions const& options,
               double softening, std::size_t count)
    : site_{exec, count <= tuning::hermite_host_stars},
      ranks_(site_.is_host ? Communicator() : std::move(ranks)),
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
}

void Blocks::load(std::vector<Star> const& stars) {
  count_ = static_cast<int>(stars.size());
  double mass = 0;
  Vector momentum{};
  for (Star const& star : stars) {
    mass += star.motion.mass;
    momentum = momentum + star.motion.velocity * star.motion.mass;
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
  loaded_.clear();
  std::vector<double> masses;
  for (int const i : order_) {
    loaded_.push_back(stars[i]);
    loaded_.back().field_kick = {};
    masses.push_back(stars[i].motion.mass);
  }
  stars_.upload(site_.exec, loaded_);
  masses_.upload(site_.exec, masses);
  corrector_.masses = masses_.data();

  records_.data = record_bytes_.reserve(records_.bytes(source_count_ + hermite::tile_size));
  target_records_ = records_;
  if (source_count_ < count_) target_records_.data = target_bytes_.reserve(records_.bytes(count_));
  active_.reserve(stars.size());
  totals_.reserve(stars.size());
  new_levels_.reserve(stars.size());
}

void Blocks::unload(std::vector<Star>& stars) {
  stars_.download(site_.exec, loaded_);
  for (std::size_t k = 0; k < loaded_.size(); ++k) {
    Star& star = stars[order_[k]] = loaded_[k];
    if (star.nearest >= 0) star.nearest = order_[star.nearest];
  }
}

/// Returns the list of the active stars, or null if all are.
int const* Blocks::start_sums(double now, double span, int active_level, int active) {
  int* const list = active < count_ ? active_.data() : nullptr;
  Span const sources = hermite::own_slots(source_count_, ranks_);
  site_.for_each("infall::hermite::predict",
                 site_.is_host ? count_ : hermite::tiles_of(count_) * hermite::tile_size,
                 Predict{stars_.data(), levels_.data(), count_, source_count_, sources, records_,
                         target_records_, frame_velocity_, now, span, active_level, list,
                         counter_.data(), listed_});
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

void Blocks::refresh_loaded() {
  auto const start = std::chrono::steady_clock::now();
  start_sums(0, 0, 0, count_);
  site_.for_each("infall::hermite::refresh", count_,
                 Refresh{corrector_, stars_.data(), totals_.data()});
  site_.wait();
  refresh_seconds_ =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Blocks::refresh(std::vector<Star>& stars) {
  if (stars.empty()) return;
  load(stars);
  refresh_loaded();
  unload(stars);
}

Blocks::Outcome Blocks::advance(std::vector<Star>& stars, double span) {
  Outcome outcome;
  if (stars.empty()) return outcome;
  load(stars);
  std::array<int, deepest_level + 2> population{};
  std::vector<std::uint8_t> levels(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    levels[i] = level_for(loaded_[i].wish, span, 0);
    ++population[levels[i]];
  }
  levels_.upload(site_.exec, levels);

  for (std::uint64_t tick = 0, milestone = 0; tick < whole_step;) {
    int deepest = deepest_level + 1;
    while (population[deepest] == 0) --deepest;
    bool const is_crawling = ++outcome.blocks % patience == 0 &&
                             tick - std::exchange(milestone, tick) < whole_step >> 10;
    if (deepest > deepest_level || is_crawling) {
      outcome.stalled_at = static_cast<double>(tick) / whole_step;
      break;
    }
    tick += whole_step >> deepest;
    double const now = static_cast<double>(tick) / whole_step;
    int const active_level = deepest_level - std::countr_zero(tick);
    int active = 0;
    for (int level = active_level; level <= deepest; ++level) {
      active += std::exchange(population[level], 0);
    }

    int const* const list = start_sums(now, span, active_level, active);
    site_.for_each("infall::hermite::correct", active,
                   Correct{corrector_, stars_.data(), levels_.data(), list, totals_.data(), now,
                           span, active_level, new_levels_.data()});
    site_.wait();
    for (std::uint8_t const level : std::span(new_levels_.data(), active)) ++population[level];
    outcome.star_steps += active;
  }
  if (!outcome.stalled_at) refresh_loaded();
  unload(stars);
  return outcome;
}

}  // namespace infall::hermite

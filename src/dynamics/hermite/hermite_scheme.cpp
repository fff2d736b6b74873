#include <algorithm>
#include <sstream>

#include "core/arrays/triples.hpp"
#include "core/runtime.hpp"
#include "dynamics/breakdown.hpp"
#include "dynamics/hermite/blocks.hpp"
#include "dynamics/hermite/cluster.hpp"
#include "dynamics/hermite/groups/regrouping.hpp"
#include "dynamics/hermite/sum/derivative_sum.hpp"
#include "dynamics/scheme.hpp"
#include "gravity/accuracy/percentiles.hpp"

namespace infall::hermite {
namespace {

class Hermite final : public Scheme {
 public:
  Hermite(SchemeContext const& context, Particles const& share)
      : context_(context), cluster_(context.ranks, context.options, share) {
    refresh();
    for (std::size_t i = 0; i < stars().size(); ++i) {
      if (stars()[i].nearest2 > 0 || cluster_.softening() > 0) continue;
      throw InputError("the particles with " + cluster_.name_of(i) + " and " +
                       cluster_.name_of(stars()[i].nearest) +
                       " are at the same place; give --softening, or move one");
    }
    cluster_.require_room_for_radii();
    set_out();
  }

  Hermite(SchemeContext const& context, SavedSimulation const& saved)
      : context_(context), cluster_(context.ranks, saved) {
    add_up(context.history.time);
  }

  [[nodiscard]] ConservedSums const& totals() const override { return totals_; }
  [[nodiscard]] std::uint64_t count() const override { return stars().size(); }
  [[nodiscard]] Evaluation const& last_evaluation() const override { return evaluation_; }

  double choose_step() override {
    if (!suitable_step_) refresh();
    return *suitable_step_;
  }

  FieldWork step_to(double end) override {
    History& history = context_.history;
    Groups groups = load(end - history.time);
    take_blocks(groups);
    groups.finish();
    mergers_ = cluster_.take(moved_, groups.collisions());
    for (Merger& merger : mergers_) merger.time += history.time;
    suitable_step_.reset();
    history.substeps += blocks_.blocks_taken();
    history.particle_steps += blocks_.star_steps();
    double const external_before = totals_.external;
    double const callers_before = callers_energy_;
    add_up(end);
    // The stars have counted all the work of the caller's field, its potential's part too.
    double const callers_gain = callers_energy_ - callers_before;
    FieldWork work{{}, external_before - totals_.external + callers_gain, callers_gain};
    for (Star const& star : stars()) {
      double const input = star.field_input * star.motion.mass;
      work.include({star.field_kick * star.motion.mass, input, input});
    }
    return work;
  }

  std::vector<Merger> take_mergers() override { return std::exchange(mergers_, {}); }

  Particles remove_outside(Vector const& centre, double radius) override {
    auto [escapers, has_broken_groups] = cluster_.remove_outside(centre, radius);
    if (escapers.size() > 0) refresh();
    if (has_broken_groups) set_out();
    return std::move(escapers);
  }

  ErrorPercentiles check(std::size_t samples) override {
    DerivativeSum exact(Derivative::jerk, Arithmetic::double_, context_.ranks);
    int const all = static_cast<int>(count());
    for (int i = 0; i < all; ++i) {
      Motion const& motion = stars()[i].motion;
      exact.set_source(i, {.position = vector3(motion.position), .mass = motion.mass, .id = i});
    }
    std::vector<hermite::Target> targets(std::min<std::size_t>(samples, all));
    for (std::size_t k = 0; k < targets.size(); ++k) {
      targets[k] = exact.predicted(static_cast<int>(k * all / targets.size()));
    }
    exact.start(targets, all, cluster_.softening() * cluster_.softening());
    std::vector<double> errors(targets.size());
    std::span<hermite::Result const> const results = exact.finish();
    for (std::size_t k = 0; k < targets.size(); ++k) {
      Vector const right = triple(results[k].acceleration);
      double const miss = length(xyz(stars()[targets[k].id].own) - right);
      errors[k] = miss == 0 ? 0 : miss / length(right);
    }
    return percentiles(std::move(errors));
  }

  Particles particles() override { return cluster_.particles(); }

  std::vector<Force> forces() override {
    auto const [first, own] = cluster_.own_stars();
    std::vector<Force> forces(own);
    for (std::size_t k = 0; k < own; ++k) {
      Star const& star = stars()[first + k];
      ExternalPull const& field = pulls_[first + k];
      forces[k] = {vector3(xyz(star.own) * g() + field.acceleration),
                   g() * star.own.w + field.potential};
    }
    return forces;
  }

  SavedSimulation save() override { return cluster_.save(context_.history); }

 private:
  [[nodiscard]] std::vector<Star> const& stars() const { return cluster_.stars(); }
  [[nodiscard]] double g() const { return context_.options.gravity.gravitational_constant; }
  /// Of a body that is in a star's slot, at the time of the totals.
  [[nodiscard]] double field_rate(Star const& body, std::size_t slot) const {
    double const callers = callers_.empty() ? 0 : callers_[slot].rate;
    return fields_.built_in(body.motion, time_).rate + callers;
  }

  /// Works on a copy, so that a step that fails leaves the stars as they were.
  Groups load(double span) {
    cluster_.copy_to(moved_);
    return {blocks_, moved_, g(), fields_, context_.history.time, span};
  }

  void take_blocks(Groups& groups) try {
    Regrouping regrouping(blocks_, groups);
    for (Blocks::Next next{}; (next = blocks_.next_block()) != Blocks::Next::end;) {
      if (next == Blocks::Next::stall) throw Stall(describe_stall());
      std::vector<int> due = groups.advance_due();
      regrouping.review(std::move(due), blocks_.step());
    }
  } catch (GroupFailure const& failure) {
    throw Stall(at_block_time() + "no step is short enough for the group of " +
                cluster_.name_of(failure.first) + " and " + cluster_.name_of(failure.second) +
                "; give --softening");
  }

  void refresh() {
    Groups groups = load(0);
    settle(groups);
  }

  /// Finds the first steps and the groups of stars that have only their forces.
  void set_out() {
    // The snap needs the accelerations.
    if (blocks_.is_sixth_order()) refresh();
    // So does the jerk of a drag.
    if (depends_on_velocity(context_.options)) refresh();
    for (std::size_t i = 0; i < stars().size(); ++i) {
      Star& star = cluster_.stars()[i];
      star.wish = std::min(blocks_.first_step(time_scale(i, stars())),
                           fields_.longest_step(star.motion, time_));
      star.motion.crackle = {};
    }
    if (cluster_.softening() == 0) find_groups();
  }

  void find_groups() {
    Groups groups = load(0);
    if (Regrouping(blocks_, groups).begin(stars())) settle(groups);
  }

  /// Renews the forces where the stars stand.
  void settle(Groups& groups) {
    groups.finish();
    cluster_.take(moved_, {});
    add_up(context_.history.time);
    suitable_step_ = suitable_step(groups);
  }

  void add_up(double time) {
    time_ = time;
    totals_ = {};
    callers_energy_ = 0;
    if (context_.options.field_function) {
      context_.ranks.together([&] { callers_ = fields_.callers(stars(), time); });
    }
    pulls_.resize(stars().size());
    for (std::size_t i = 0; i < stars().size(); ++i) {
      Star const& star = stars()[i];
      Motion const& motion = star.motion;
      ExternalPull& field = pulls_[i] = fields_.built_in(motion, time);
      if (!callers_.empty()) {
        field = field + callers_[i];
        callers_energy_ += motion.mass * callers_[i].potential;
      }
      totals_.include(ConservedSums::of(motion.mass, motion.position, motion.velocity,
                                        g() * star.own.w, field.potential, field.rate));
    }
    evaluation_.precision = blocks_.is_double() ? Precision::double_ : Precision::mixed;
    evaluation_.seconds = blocks_.refresh_seconds();
    evaluation_.pair_interactions = count() * count();
    evaluation_.device_bytes = device_bytes_held();
  }

  [[nodiscard]] double encounter_rate(Star const& star, std::vector<Star> const& all) const {
    if (star.nearest < 0) return 0;
    return hermite::encounter_rate(star, body_of(all, star.nearest), g(), cluster_.softening());
  }

  [[nodiscard]] double time_scale(std::size_t i, std::vector<Star> const& all) const {
    return hermite::time_scale(all[i],
                               std::max(encounter_rate(all[i], all), field_rate(all[i], i)));
  }

  /// From the bodies that the block steps see, or from a lone group's own crossing time.
  [[nodiscard]] double suitable_step(Groups const& groups) const {
    double sum_of_logs = 0;
    double counted = 0;
    for (int i = 0; i < std::ssize(stars()); ++i) {
      if (groups.is_dormant(i)) continue;
      double time = time_scale(i, groups.bodies());
      if (!std::isnormal(time) && groups.at(i) != nullptr) {
        few_body::Hierarchy const shape = few_body::hierarchy_of(groups.at(i)->members);
        double const width = shape.most_width < HUGE_VAL ? shape.most_width : shape.width;
        time = width * std::sqrt(width / shape.mass);
      }
      if (!std::isnormal(time)) continue;
      sum_of_logs += std::log(time);
      ++counted;
    }
    return round_step(0.5 * std::exp(sum_of_logs / counted));
  }

  [[nodiscard]] std::string at_block_time() const {
    std::ostringstream text;
    text.precision(7);
    text << "at time " << context_.history.time + blocks_.time().now * blocks_.time().span << ", ";
    return text.str();
  }

  [[nodiscard]] std::string describe_stall() {
    std::vector<Star>& bodies = moved_.stars;
    blocks_.unload(bodies);
    auto const pace = [](Star const& star) { return std::isnan(star.wish) ? 0 : star.wish; };
    auto const fastest = std::ranges::min_element(bodies, {}, pace);
    auto const index = static_cast<int>(fastest - bodies.begin());
    // It has not yet taken a step.
    if (fastest->nearest < 0) fastest->nearest = stars()[index].nearest;
    std::ostringstream text;
    text << at_block_time();
    text.precision(3);
    if (fastest->nearest < 0 || field_rate(*fastest, index) > encounter_rate(*fastest, bodies)) {
      text << "the particle with " << cluster_.name_of(index) << " needs steps of "
           << pace(*fastest) << ", which are too short for --dt; give a shorter --dt";
    } else {
      text << "the pair with " << cluster_.name_of(std::min(index, fastest->nearest)) << " and "
           << cluster_.name_of(std::max(index, fastest->nearest)) << ", "
           << std::sqrt(fastest->nearest2) << " apart, needs steps of " << pace(*fastest)
           << ", which are too short for --dt; give --softening or a shorter --dt";
    }
    return text.str();
  }

  SchemeContext context_;
  Cluster cluster_;
  Blocks blocks_{
      start_runtime(context_.ranks), context_.ranks,       context_.options, context_.fields,
      cluster_.softening(),          cluster_.input_rows()};
  HostFields fields_{context_.fields};
  StarSet moved_;
  std::vector<Merger> mergers_;
  std::optional<double> suitable_step_;
  ConservedSums totals_{};
  double time_ = 0;  ///< Of the totals, and of the next three.
  std::vector<ExternalPull> pulls_;
  std::vector<ExternalPull> callers_;  ///< The field function's part of those, if there is one.
  double callers_energy_ = 0;
  Evaluation evaluation_;
};

}  // namespace
}  // namespace infall::hermite

namespace infall {

std::unique_ptr<Scheme> start_hermite(SchemeContext const& context, Particles const& share) {
  return std::make_unique<hermite::Hermite>(context, share);
}

std::unique_ptr<Scheme> resume_hermite(SchemeContext const& context, SavedSimulation const& saved) {
  return std::make_unique<hermite::Hermite>(context, saved);
}

}  // namespace infall

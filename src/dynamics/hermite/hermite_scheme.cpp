#include <algorithm>
#include <sstream>

#include "core/arrays/triples.hpp"
#include "core/runtime.hpp"
#include "dynamics/breakdown.hpp"
#include "dynamics/hermite/blocks.hpp"
#include "dynamics/hermite/cluster.hpp"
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
    // The snap needs the accelerations.
    if (is_sixth_order()) refresh();
    // With no higher derivatives yet, first steps are a sixteenth of what the criteria might allow.
    double const fraction = (is_sixth_order() ? blocks_.eta() : std::sqrt(blocks_.eta())) / 16;
    for (Star& star : cluster_.stars()) star.wish = fraction * time_scale(star);
  }

  Hermite(SchemeContext const& context, SavedSimulation const& saved)
      : context_(context), cluster_(context.ranks, saved) {
    add_up();
  }

  [[nodiscard]] ConservedSums const& totals() const override { return totals_; }
  [[nodiscard]] std::uint64_t count() const override { return stars().size(); }
  [[nodiscard]] Evaluation const& last_evaluation() const override { return evaluation_; }

  double choose_step() override {
    double sum_of_logs = 0;
    double counted = 0;
    for (Star const& star : stars()) {
      double const time = time_scale(star);
      if (!std::isnormal(time)) continue;
      sum_of_logs += std::log(time);
      ++counted;
    }
    return round_step(0.5 * std::exp(sum_of_logs / counted));
  }

  FieldWork step_to(double end) override {
    History& history = context_.history;
    double const span = end - history.time;
    // So that a step that fails leaves the stars as they were.
    moved_ = stars();
    auto const [blocks, star_steps, stalled_at] = blocks_.advance(moved_, span);
    if (stalled_at) throw Stall(describe_stall(history.time + *stalled_at * span));
    cluster_.stars().swap(moved_);
    history.substeps += blocks;
    history.particle_steps += star_steps;
    double const external_before = totals_.external;
    add_up();
    // The fields are static, so their work is the potential energy that they have lost.
    FieldWork work{{}, external_before - totals_.external};
    for (Star const& star : stars()) work.include({star.field_kick * star.motion.mass, 0});
    return work;
  }

  Particles remove_outside(Vector const& centre, double radius) override {
    Particles escapers = cluster_.remove_outside(centre, radius);
    if (escapers.size() > 0) refresh();
    return escapers;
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
      forces[k] = {vector3(star.motion.acceleration), g() * star.own.w + field_at(star).potential};
    }
    return forces;
  }

  SavedSimulation save() override { return cluster_.save(context_.history); }

 private:
  [[nodiscard]] std::vector<Star> const& stars() const { return cluster_.stars(); }
  [[nodiscard]] double g() const { return context_.options.gravity.gravitational_constant; }
  [[nodiscard]] bool is_sixth_order() const {
    return context_.options.integrator == Integrator::hermite6;
  }
  [[nodiscard]] ExternalPull field_at(Star const& star) const {
    return total_pull(sources_.data(), static_cast<int>(sources_.size()), star.motion.position, {});
  }

  void refresh() {
    blocks_.refresh(cluster_.stars());
    add_up();
  }

  void add_up() {
    totals_ = {};
    for (Star const& star : stars()) {
      Motion const& motion = star.motion;
      ExternalPull const field = field_at(star);
      totals_.include(ConservedSums::of(motion.mass, motion.position, motion.velocity,
                                        g() * star.own.w, field.potential, field.rate));
    }
    evaluation_.precision = blocks_.is_double() ? Precision::double_ : Precision::mixed;
    evaluation_.seconds = blocks_.refresh_seconds();
    evaluation_.pair_interactions = count() * count();
    evaluation_.device_bytes = device_bytes_held();
  }

  /// The inverse square of the time in which a star passes its nearest neighbour, or falls to it.
  [[nodiscard]] double encounter_rate(Star const& star, std::vector<Star> const& all) const {
    if (star.nearest < 0) return 0;
    Motion const& other = all[star.nearest].motion;
    double const r2 = star.nearest2 + cluster_.softening() * cluster_.softening();
    return std::max(g() * (star.motion.mass + other.mass) / std::sqrt(r2),
                    norm2(star.motion.velocity - other.velocity)) /
           r2;
  }

  /// The time in which a star's acceleration changes. |a| / |jerk| alone fails where either is 0.
  [[nodiscard]] double time_scale(Star const& star) const {
    double const orbit =
        1 / std::sqrt(std::max(encounter_rate(star, stars()), field_at(star).rate));
    double const change = length(star.motion.acceleration) / length(star.motion.jerk);
    return change < orbit ? std::max(change, orbit / 64) : orbit;
  }

  [[nodiscard]] std::string describe_stall(double time) const {
    auto const pace = [](Star const& star) { return std::isnan(star.wish) ? 0 : star.wish; };
    auto const fastest =
        std::min_element(moved_.begin(), moved_.end(),
                         [&](Star const& a, Star const& b) { return pace(a) < pace(b); });
    auto const index = static_cast<int>(fastest - moved_.begin());
    std::ostringstream text;
    text.precision(7);
    text << "at time " << time << ", ";
    text.precision(3);
    if (fastest->nearest < 0 || field_at(*fastest).rate > encounter_rate(*fastest, moved_)) {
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
  Blocks blocks_{start_runtime(context_.ranks), context_.ranks, context_.options,
                 cluster_.softening(), cluster_.input_rows()};
  std::vector<ExternalSource> sources_ = external_sources(context_.options);
  std::vector<Star> moved_;
  ConservedSums totals_{};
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

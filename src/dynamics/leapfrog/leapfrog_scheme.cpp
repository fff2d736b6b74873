#include <string>

#include "dynamics/breakdown.hpp"
#include "dynamics/leapfrog/escapers.hpp"
#include "dynamics/leapfrog/rungs.hpp"
#include "dynamics/leapfrog/system.hpp"
#include "dynamics/scheme.hpp"

namespace infall {
namespace {

/// In ln a. The first forces of a nearly uniform start say little about what is to come.
constexpr double comoving_step = 1.0 / 32;

class Leapfrog final : public Scheme {
 public:
  Leapfrog(SchemeContext const& context, Particles const& share)
      : options_(context.options),
        history_(context.history),
        phases_(context.phases),
        fields_(context.fields),
        system_(context.ranks, options_, share, background_.expansion(history_.time)) {
    system_.limit_softening(history_.time);
    system_.ask_for_review();
    evaluation_ = system_.evaluate({});
    system_.renew_fields(fields_, history_.time);
    kick_and_total({});
  }

  Leapfrog(SchemeContext const& context, SavedSimulation const& saved)
      : options_(context.options),
        history_(context.history),
        phases_(context.phases),
        fields_(context.fields),
        system_(context.ranks, options_, saved) {
    if (system_.limit_softening(history_.time)) system_.domain().rebuild_tree();
    system_.renew_fields(fields_, history_.time);
    kick_and_total({});
  }

  [[nodiscard]] ConservedSums const& totals() const override { return totals_; }
  [[nodiscard]] std::uint64_t count() const override { return system_.total_count(); }
  [[nodiscard]] Evaluation const& last_evaluation() const override { return evaluation_; }

  double choose_step() override {
    double const step = round_step(rungs_.natural_step(background_.coordinate(history_.time)));
    if (!options_.cosmology) return step;
    return options_.stepping == Stepping::fixed ? std::min(step, comoving_step / 2) : comoving_step;
  }

  FieldWork step_to(double end) override {
    evaluation_ = {};
    double const s = background_.coordinate(history_.time);
    Kick const closing = rungs_.advance(
        s, background_.coordinate(end) - s,
        [this, end](SteppedSystem& system, double time, ParticleFlags const& is_active) {
          evaluate(system, time, is_active, end, needs_velocities_ ? rungs_.owed_kick() : Kick{});
        });
    evaluate(system_, end, {}, end, closing);
    rungs_.note_work(closing);
    kick_and_total(closing);
    if (needs_velocities_) {
      // A resumed run has only the final velocities.
      system_.renew_fields(fields_, end);
      kick_and_total({});
    }
    shrink_softening(end);
    return system_.ranks().combine(rungs_.field_work());
  }

  Particles remove_outside(Triple<double> const& centre, double radius) override {
    Particles escapers = escaping_.remove(system_, centre, radius);
    if (escapers.size() > 0) {
      evaluate(system_, history_.time, {}, history_.time);
      kick_and_total({});
    }
    return escapers;
  }

  ErrorPercentiles check(std::size_t samples) override { return system_.domain().check(samples); }
  Particles particles() override { return system_.particles(background_.expansion(history_.time)); }
  std::vector<Force> forces() override { return system_.forces(); }
  SavedSimulation save() override { return system_.save(history_); }
  std::optional<ResidentParticles> resident_particles() override {
    return {{system_.bodies(), system_.arrays().velocity, system_.labels(), system_.types()}};
  }

 private:
  /// Softenings change only between big steps, where the work that this does can be measured.
  void shrink_softening(double a) {
    if (!system_.limit_softening(a)) return;
    double const potential_before = totals_.potential;
    evaluate(system_, a, {}, a);
    kick_and_total({});
    history_.expansion_work += a * (totals_.potential - potential_before);
  }

  void kick_and_total(Kick const& kick) {
    totals_ = system_.ranks()
                  .combine(kick_and_sum(system_.exec(), summing_, system_.arrays(), kick))
                  .value_or(ConservedSums{});
  }

  void evaluate(SteppedSystem& system, double time, ParticleFlags const& is_active, double end,
                Kick const& owed = {}) {
    bool const is_whole = &system == &system_;
    if (is_whole && !is_set(is_active)) system_.ask_for_review_if_due(history_);
    Evaluation const before = evaluation_;
    try {
      evaluation_ = system.evaluate(is_active);
    } catch (InputError const& collision) {
      // The input was sound; the run brought this about.
      throw Breakdown("in the step to time " + std::to_string(end) + ", " + collision.what());
    }
    add_phases(phases_, evaluation_);
    if (!evaluation_.audit || !is_whole) evaluation_.audit = before.audit;
    evaluation_.is_accurate = evaluation_.is_accurate && before.is_accurate;
    system.renew_fields(fields_, time, is_active, owed);
  }

  SimulationOptions const& options_;
  History& history_;
  PhaseSeconds& phases_;
  MovingFields& fields_;
  bool needs_velocities_ = depends_on_velocity(options_);
  Background background_{options_.cosmology};
  System system_;
  Rungs rungs_{system_, options_, history_};
  EscapePlan escaping_;
  ReducePlan<ConservedSums> summing_;

  ConservedSums totals_{};
  Evaluation evaluation_;
};

}  // namespace

std::unique_ptr<Scheme> start_leapfrog(SchemeContext const& context, Particles const& share) {
  return std::make_unique<Leapfrog>(context, share);
}

std::unique_ptr<Scheme> resume_leapfrog(SchemeContext const& context,
                                        SavedSimulation const& saved) {
  return std::make_unique<Leapfrog>(context, saved);
}

}  // namespace infall

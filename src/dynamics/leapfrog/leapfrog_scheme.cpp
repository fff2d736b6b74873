#include <string>

#include "dynamics/breakdown.hpp"
#include "dynamics/leapfrog/escapers.hpp"
#include "dynamics/leapfrog/rungs.hpp"
#include "dynamics/leapfrog/system.hpp"
#include "dynamics/scheme.hpp"

namespace infall {
namespace {

/// The solver audits itself and the particles are sorted once in this many sub-steps, or as soon
/// after as all are active.
constexpr std::uint64_t substeps_per_review = 64;
/// In ln a. The first forces of a nearly uniform start say little about what is to come.
constexpr double comoving_step = 1.0 / 64;

class Leapfrog final : public Scheme {
 public:
  Leapfrog(SchemeContext const& context, Particles const& share)
      : options_(context.options),
        history_(context.history),
        phases_(context.phases),
        system_(context.ranks, options_, share, background_.expansion(history_.time)) {
    system_.limit_softening(history_.time);
    evaluation_ = system_.domain().evaluate(true);
    system_.domain().sort_along_tree();
    system_.call_field_function(history_.time, {});
    kick_and_total({});
  }

  Leapfrog(SchemeContext const& context, SavedSimulation const& saved)
      : options_(context.options),
        history_(context.history),
        phases_(context.phases),
        system_(context.ranks, options_, saved) {
    if (system_.limit_softening(history_.time)) system_.domain().rebuild_tree();
    system_.call_field_function(history_.time, {});
    kick_and_total({});
  }

  [[nodiscard]] ConservedSums const& totals() const override { return totals_; }
  [[nodiscard]] std::uint64_t count() const override { return system_.total_count(); }
  [[nodiscard]] Evaluation const& last_evaluation() const override { return evaluation_; }

  double choose_step() override {
    double const step = round_step(rungs_.natural_step(background_.coordinate(history_.time)));
    if (!options_.cosmology) return step;
    return options_.stepping == Stepping::fixed ? std::min(step, comoving_step) : comoving_step;
  }

  FieldWork step_to(double end) override {
    auto const end_substep = [this, &end](double time, ParticleFlags const& is_active) {
      ++history_.substeps;
      evaluate(time, is_active, end);
    };
    evaluation_ = {};
    rungs_.halve_eta(history_.eta_halvings);
    double const s = background_.coordinate(history_.time);
    Kick const closing = rungs_.advance(s, background_.coordinate(end) - s, end_substep);
    end_substep(end, {});
    rungs_.note_work(closing);
    kick_and_total(closing);
    history_.particle_steps += rungs_.particle_steps();
    shrink_softening(end);
    return system_.ranks().combine(rungs_.field_work());
  }

  Particles remove_outside(Triple<double> const& centre, double radius) override {
    Particles escapers = escaping_.remove(system_, centre, radius);
    if (escapers.size() > 0) {
      evaluate(history_.time, {}, history_.time);
      kick_and_total({});
    }
    return escapers;
  }

  ErrorPercentiles check(std::size_t samples) override { return system_.domain().check(samples); }
  Particles particles() override { return system_.particles(background_.expansion(history_.time)); }
  std::vector<Force> forces() override { return system_.forces(); }
  SavedSimulation save() override { return system_.save(history_); }

 private:
  /// Softenings change only between big steps, where the work that this does can be measured.
  void shrink_softening(double a) {
    if (!system_.limit_softening(a)) return;
    double const potential_before = totals_.potential;
    evaluate(a, {}, a);
    kick_and_total({});
    history_.expansion_work += a * (totals_.potential - potential_before);
  }

  void kick_and_total(Kick const& kick) {
    totals_ = system_.ranks()
                  .combine(kick_and_sum(system_.exec(), summing_, system_.arrays(), kick))
                  .value_or(ConservedSums{});
  }

  void evaluate(double time, ParticleFlags const& is_active, double end) {
    bool const review =
        !is_set(is_active) && history_.substeps - history_.last_review >= substeps_per_review;
    if (review) history_.last_review = history_.substeps;
    Evaluation const before = evaluation_;
    try {
      evaluation_ = is_set(is_active) ? system_.domain().evaluate_active(is_active)
                                      : system_.domain().evaluate(review);
    } catch (InputError const& collision) {
      // The input was sound; the run brought this about.
      throw Breakdown("in the step to time " + std::to_string(end) + ", " + collision.what());
    }
    phases_.tree += evaluation_.tree_seconds;
    phases_.upward += evaluation_.upward_seconds;
    phases_.far += evaluation_.far_seconds;
    phases_.near += evaluation_.near_seconds;
    phases_.exchange += evaluation_.exchange.migration_seconds + evaluation_.exchange.halo_seconds;
    if (!evaluation_.audit) evaluation_.audit = before.audit;
    evaluation_.is_accurate = evaluation_.is_accurate && before.is_accurate;
    if (review) system_.domain().sort_along_tree();
    system_.call_field_function(time, is_active);
  }

  SimulationOptions const& options_;
  History& history_;
  PhaseSeconds& phases_;
  Background background_{options_.cosmology};
  System system_;
  Rungs rungs_{system_, options_};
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

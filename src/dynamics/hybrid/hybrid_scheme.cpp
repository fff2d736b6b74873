// P3T (Oshino, Funato and Makino 2011): soft kicks from the tree, and between them a drift under
// the hard forces of neighbours.

#include <string>

#include "core/arrays/triples.hpp"
#include "dynamics/breakdown.hpp"
#include "dynamics/hybrid/hard_drift.hpp"
#include "dynamics/hybrid/scales.hpp"
#include "dynamics/leapfrog/escapers.hpp"
#include "dynamics/leapfrog/leapfrog.hpp"
#include "dynamics/scheme.hpp"
#include "gravity/options.hpp"

namespace infall::hybrid {
namespace {

/// The changeover and the soft step are chosen anew after at most this many soft steps.
constexpr int longest_stretch = 32;

/// Sets what the tree lacks of the fields at this rank's stars, and returns its energy.
double sum_hard_fields(Exec const& exec, ReducePlan<Sums<1>>& plan, ClusterArrays const& all,
                       Changeover changeover, double g, Quad<double>* fields) {
  if (all.own.count == 0) return 0;
  return plan
      .reduce(
          "infall::hybrid::hard_fields", exec, all.own.count,
          KOKKOS_LAMBDA(int i) {
            Star const& star = all.stars[all.own.first + i];
            Span const cluster = all.cluster_of(all.own.first + i);
            Quad<double> field{};
            for (int k = cluster.first; k < cluster.first + cluster.count; ++k) {
              Star const& other = all.stars[all.members[k]];
              if (&other == &star || other.mass == 0) continue;
              Vector const d = other.x - star.x;
              Pull<double> const unit = changeover.beyond_tree(norm2(d));
              add_pull(field, {-g * other.mass * unit.potential, g * other.mass * unit.force}, d);
            }
            fields[i] = field;
            return Sums<1>{{0.5 * star.mass * field.w}};
          })
      .values[0];
}

/// For the System that gives the soft force. Its softening stands in until the changeover is
/// fitted.
SimulationOptions soft_options(SimulationOptions options) {
  options.stepping = Stepping::fixed;
  options.gravity.kernel = Kernel::spline;
  options.gravity.softening = 1;
  options.gravity.type_softening.clear();
  return options;
}

void require_stars(Particles const& share, SolverOptions const& options) {
  for (std::size_t row = 0; row < share.size(); ++row) {
    if (softening_in_force(share, options, row) == 0) continue;
    throw InputError(
        "--integrator hybrid is for point masses; give --softening 0, or --integrator leapfrog");
  }
  auto const radii = share.columns.find(radius_column);
  if (radii != share.columns.end() &&
      !std::ranges::all_of(radii->second, [](double r) { return r >= 0 && r < HUGE_VAL; })) {
    throw InputError("the radius of a particle is negative or not finite");
  }
}

class Hybrid final : public Scheme {
 public:
  Hybrid(SchemeContext const& context, Particles const& share)
      : context_(context), system_(context.ranks, options_, share, 1) {
    context.ranks.together([&] { require_stars(share, context.options.gravity); });
    if (system_.column(radius_column) != nullptr) system_.show_ids();
    choose_changeover();
    if (census_.mean_radius > 0.25 * changeover().radius) {
      throw InputError(
          "the stars' radii are too large beside their spacing for --integrator hybrid; give them "
          "in the units of the positions, or give --integrator hermite4");
    }
    system_.ask_for_review();
    evaluation_ = system_.evaluate({});
    system_.renew_fields(context.fields, context.history.time);
    take_census();
    add_up();
    if (!std::isfinite(totals_.potential)) {
      throw InputError("two particles are at the same place; give --softening, or move one");
    }
  }

  Hybrid(SchemeContext const& context, SavedSimulation const& saved)
      : context_(context), system_(context.ranks, options_, saved) {
    system_.renew_fields(context.fields, context.history.time);
    take_census();
    add_up();
  }

  [[nodiscard]] ConservedSums const& totals() const override { return totals_; }
  [[nodiscard]] std::uint64_t count() const override { return system_.total_count(); }
  [[nodiscard]] Evaluation const& last_evaluation() const override { return evaluation_; }

  double choose_step() override { return round_step(longest_stretch * longest_substep()); }

  FieldWork step_to(double end) override {
    evaluation_ = {};
    FieldWork work{};
    for (double time = context_.history.time; time != end;) {
      double const left = std::max(std::ceil(std::abs(end - time) / longest_substep()), 1.0);
      if (!(left < 0x1p40)) throw Breakdown("the stars need steps that are too short for --dt");
      double const dt = (end - time) / left;
      auto const steps = static_cast<int>(std::min<double>(left, longest_stretch));
      double const finish = steps == left ? end : time + steps * dt;
      work.include(take_stretch(time, finish, dt, steps));
      time = finish;
    }
    return context_.ranks.combine(work);
  }

  std::vector<Merger> take_mergers() override { return std::exchange(mergers_, {}); }

  Particles remove_outside(Vector const& centre, double radius) override {
    Particles escapers = escaping_.remove(system_, centre, radius);
    if (escapers.size() > 0) {
      evaluate(context_.history.time);
      take_census();
      add_up();
    }
    return escapers;
  }

  /// Of the soft forces. The hard ones are sums in double.
  ErrorPercentiles check(std::size_t samples) override { return system_.domain().check(samples); }

  Particles particles() override {
    Particles share = system_.particles(1);
    share.softenings.clear();
    return share;
  }

  std::vector<Force> forces() override {
    std::vector<Force> forces = system_.forces();
    std::vector<Quad<double>> const hard = system_.domain().in_input_order(
        DeviceView<Quad<double>>(hard_fields_.data(), system_.bodies().count));
    for (std::size_t row = 0; row < forces.size(); ++row) {
      forces[row] = {vector3(triple(forces[row].acceleration) + xyz(hard[row])),
                     forces[row].potential + hard[row].w};
    }
    return forces;
  }

  /// The changeover is saved as the softening.
  SavedSimulation save() override { return system_.save(context_.history); }

 private:
  [[nodiscard]] Changeover changeover() const {
    return {spline_support * system_.bodies().most_softening};
  }
  [[nodiscard]] double g() const { return options_.gravity.gravitational_constant; }
  [[nodiscard]] double eta() const { return options_.eta.value_or(default_eta); }
  [[nodiscard]] double longest_substep() const {
    return count() > 0 ? soft_step(changeover(), census_, soft_totals_, g(), eta()) : HUGE_VAL;
  }

  void take_census() {
    clusters_.find(system_, changeover(), 0);
    census_ = clusters_.census(system_.exec());
  }

  void scale_changeover(double factor) {
    system_.domain().set_softening(factor * system_.bodies().most_softening);
    take_census();
  }

  /// From below, since a search with too wide a radius would cost N^2.
  void choose_changeover() {
    constexpr int doublings = 6;
    double const widest = widest_changeover(clusters_.size_of(system_), count());
    scale_changeover(std::ldexp(widest, -doublings) / changeover().radius);
    for (int k = 0; k < doublings && !is_crowded(census_); ++k) scale_changeover(2);
    narrow_changeover();
  }

  void narrow_changeover() {
    // Massless stars at one place stay a crowd at any radius.
    constexpr double least_share = 1e-4;
    double const widest = widest_changeover(census_.size, count());
    while ((is_crowded(census_) && changeover().radius > least_share * widest) ||
           changeover().radius > 1.5 * widest) {
      scale_changeover(0.8);
    }
  }

  /// Says whether it changed.
  bool refit_changeover() {
    if (count() == 0) return false;
    double const before = changeover().radius;
    if (is_sparse(census_) && 1.25 * before < 1.1 * widest_changeover(census_.size, count())) {
      scale_changeover(1.25);
    }
    narrow_changeover();
    return changeover().radius != before;
  }

  /// Leaves all stars at one time, with a changeover that suits them.
  FieldWork take_stretch(double start, double finish, double dt, int steps) {
    FieldWork work{};
    for (int step = 0; step < steps; ++step) {
      work.include(kick(step == 0 ? 0.5 * dt : dt));
      drift(start + step * dt, dt);
      ++context_.history.substeps;
      evaluate(step + 1 == steps ? finish : start + (step + 1) * dt, {{0.5 * dt}});
    }
    work.include(kick(0.5 * dt));
    // A resumed run has only the final velocities.
    if (depends_on_velocity(options_)) system_.renew_fields(context_.fields, finish);
    take_census();
    if (refit_changeover()) {
      evaluate(finish);
      take_census();
    }
    add_up();
    return work;
  }

  FieldWork kick(double span) {
    FieldWork const work = field_work_of(system_.exec(), working_, system_.arrays(), {{span}});
    kick_all(system_.exec(), system_.arrays(), {{span}});
    return work;
  }

  void drift(double start, double span) {
    if (count() == 0) return;
    double const thermal =
        soft_totals_.mass / static_cast<double>(count()) * typical_speed2(census_, soft_totals_);
    context_.history.particle_steps += count();
    clusters_.find(system_, changeover(), span);
    HardDrift::Outcome outcome =
        drifting_.drift(system_, clusters_.arrays(), changeover(), span, eta(), thermal);
    context_.history.particle_steps += outcome.extra_steps;
    for (Merger& merger : outcome.mergers) {
      merger.time += start;
      mergers_.push_back(merger);
    }
  }

  /// The velocities lack the kick `owed`.
  void evaluate(double time, Kick const& owed = {}) {
    system_.ask_for_review_if_due(context_.history);
    Evaluation const before = std::exchange(evaluation_, system_.evaluate({}));
    add_phases(context_.phases, evaluation_);
    if (!evaluation_.audit) evaluation_.audit = before.audit;
    evaluation_.is_accurate = evaluation_.is_accurate && before.is_accurate;
    system_.renew_fields(context_.fields, time, {}, owed);
  }

  /// Needs the clusters of a census.
  void add_up() {
    Exec const& exec = system_.exec();
    Communicator const& ranks = context_.ranks;
    soft_totals_ =
        ranks.combine(kick_and_sum(exec, summing_, system_.arrays(), {})).value_or(ConservedSums{});
    totals_ = soft_totals_;
    totals_.potential +=
        ranks.sum(sum_hard_fields(exec, summing_hard_, clusters_.arrays(), changeover(), g(),
                                  hard_fields_.reserve_with_headroom(system_.bodies().count + 1)));
  }

  SchemeContext context_;
  SimulationOptions options_ = soft_options(context_.options);
  System system_;
  Clusters clusters_;
  HardDrift drifting_;
  EscapePlan escaping_;
  ReducePlan<FieldWork> working_;
  ReducePlan<ConservedSums> summing_;
  ReducePlan<Sums<1>> summing_hard_;
  Buffer<Quad<double>> hard_fields_{"infall::hybrid::hard_fields"};

  Census census_;
  ConservedSums soft_totals_{};
  ConservedSums totals_{};
  Evaluation evaluation_;
  std::vector<Merger> mergers_;
};

}  // namespace
}  // namespace infall::hybrid

namespace infall {

std::unique_ptr<Scheme> start_hybrid(SchemeContext const& context, Particles const& share) {
  return std::make_unique<hybrid::Hybrid>(context, share);
}

std::unique_ptr<Scheme> resume_hybrid(SchemeContext const& context, SavedSimulation const& saved) {
  return std::make_unique<hybrid::Hybrid>(context, saved);
}

}  // namespace infall

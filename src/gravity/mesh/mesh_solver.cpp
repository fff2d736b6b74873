#include "gravity/mesh/mesh_solver.hpp"

#include "core/region.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

/// Up to this many particles, `auto` has quicker ways.
constexpr std::uint64_t too_few_particles = 256;
/// The error that an audit judges by, over the rms one.
constexpr double tail_over_rms = 2.3;
/// The settings have room for their predicted error to grow by this much, before the next audit.
constexpr double error_slack = 1.1;
/// An audit is also due when the particles have crowded together this much more.
constexpr double crowding_slack = 2;
/// Other settings, or the mesh in place of the tree, must cost under this share of the present
/// ones. That pays for the audit, and keeps a run from swinging between two.
constexpr double worth_changing = 0.85;
/// Among clumps, the tides miss their promise by about this much where the field just keeps its
/// own.
constexpr double first_caution_with_tides = 1.6;
constexpr int most_trials = 10;

/// Floats shift the potential energy by up to 2e-6 of itself, and an audit's shifts with it.
bool asks_for_double(SolverOptions const& options) {
  return options.precision == Precision::double_ || options.accuracy < 5e-5;
}

/// Beyond any cut-off, Plummer's kernel still shifts all potentials by about 2 pi eps^2 ln(L / d) M
/// / L^3. An audit would not see that, so it must be under a third of the least that the energy
/// allows.
double longest_plummer(Scene const& scene, double accuracy) {
  double const logarithm = 1 + std::log(static_cast<double>(scene.total_count) + 1) / 3;
  return mean_side(*scene.box) * std::sqrt(1e-4 * accuracy / logarithm);
}

/// A failed audit. Both errors are over what the promise allows.
struct Failure {
  double predicted;
  double found;

  /// Whether far stricter settings have hardly helped.
  [[nodiscard]] bool is_rounding_after(Failure const& earlier) const {
    double const gain = predicted / earlier.predicted;
    return gain < 0.3 && found > std::sqrt(gain) * earlier.found;
  }
};

}  // namespace

MeshSolver::MeshSolver(Exec const& exec, SolverOptions options, Scene const& scene,
                       MeshTuning const& tuning)
    : exec_(exec), options_(std::move(options)), scene_(scene), tuning_(tuning) {}

std::string MeshSolver::obstacle() const {
  Bodies const& bodies = scene_.bodies;
  // Beyond this, the slabs are mostly ghosts.
  if (scene_.ranks.size() > 1 && scene_.ranks.size() > 0.5 * std::cbrt(scene_.total_count))
    return "needs more particles for so many ranks";
  if (options_.kernel == Kernel::plummer &&
      bodies.most_softening > longest_plummer(scene_, options_.accuracy))
    return "cannot soften so much by Plummer's kernel, which never ends";
  if (!(bodies.total_mass > 1e-280)) return "needs some mass";
  if (options_.method != Method::mesh && scene_.total_count <= too_few_particles)
    return "is too slow";
  return {};
}

std::optional<Outcome> MeshSolver::give_up(std::string const& reason) {
  tuning_ = {};
  narrow_.reset();
  wide_.reset();
  if (options_.method != Method::mesh) return {};
  throw InputError("--method mesh " + reason + "; give --method auto");
}

/// As an rms, for MeshPlanner.
double MeshSolver::allowed_error() const {
  return options_.accuracy * tuning_.least_acceleration / (tail_over_rms * tuning_.caution);
}

/// Nothing if the tree is cheaper, with the mesh's cost times `handicap`.
std::optional<MeshSettings> MeshSolver::choose(MeshPlanner const& planner, double handicap) const {
  double const error = allowed_error() / error_slack;
  bool const is_double =
      tuning_.needs_double || asks_for_double(options_) || !planner.floats_resolve(error);
  std::optional<MeshSettings> const settings =
      planner.cheapest(error, is_double, tuning_.settings.points);
  if (!settings || options_.method == Method::mesh) return settings;
  double const tree = planner.tree_cost(options_.accuracy, tuning_.least_acceleration, is_double);
  return handicap * planner.cost(*settings) < tree ? settings : std::nullopt;
}

bool MeshSolver::is_still_accurate(MeshPlanner const& planner, Census const& census) const {
  MeshSettings const& settings = tuning_.settings;
  return planner.allows(settings) && planner.error(settings) <= allowed_error() &&
         (settings.is_double || !asks_for_double(options_)) &&
         census.crowding <= crowding_slack * tuning_.audited_crowding;
}

std::optional<Outcome> MeshSolver::evaluate(bool review, bool with_tides, FieldStore& fields,
                                            Evaluation& report,
                                            std::function<void()> const& release_tree) {
  if (std::string const reason = obstacle(); !reason.empty()) return give_up(reason);
  std::optional<Field> const last = fields.field();
  bool const was_in_use = tuning_.is_in_use();
  review = review || !last || (!was_in_use && options_.method == Method::mesh);
  if (!was_in_use && !review) return {};
  // Settings that were audited for the field alone may not do for tides.
  review = review || (with_tides && !has_tides_);
  has_tides_ = with_tides;

  Region const region("infall::mesh::evaluate");
  Census const census = census_.take(exec_, scene_);
  MeshPlanner const planner(scene_, options_, census);
  if (!was_in_use) {
    tuning_.caution = with_tides ? first_caution_with_tides : 1;
    tuning_.least_acceleration =
        last ? error_scales_.make(exec_, scene_, scene_.bodies.count, *last).least_acceleration
             : planner.likely_acceleration();
  }

  std::string const too_fine = "cannot reach this --accuracy and --softening with these particles";
  std::optional<Failure> first_failure;
  for (int trial = 0; trial < most_trials; ++trial) {
    bool const takes_over = !tuning_.is_in_use();
    std::optional<MeshSettings> const best =
        choose(planner, takes_over && last ? 1 / worth_changing : 1);
    if (!best) return give_up(too_fine);
    if (std::string const reason = vendor::fft_obstacle(); scene_.ranks.any(!reason.empty()))
      return give_up("needs Fourier transforms, but " +
                     (reason.empty() ? "a rank has none" : reason));
    if (takes_over) release_tree();
    if (takes_over || trial > 0 || !is_still_accurate(planner, census) ||
        planner.cost(*best) < worth_changing * planner.cost(tuning_.settings)) {
      tuning_.settings = *best;
      tuning_.audited_crowding = census.crowding;
      review = true;
    }

    Outcome const outcome = sum(planner, census, review, fields, report);
    // A slab does not know its particles' names.
    if (outcome.tally.coincident != 0 && scene_.ranks.size() > 1)
      return give_up("found two unsoftened particles at one position, which the tree can name");
    if (outcome.tally.coincident != 0) return outcome;
    if (!outcome.is_sound()) {
      if (tuning_.settings.is_double) return outcome;
      turn_to_double();
      continue;
    }
    // A nearly uniform field is lost in the errors of settings that were chosen for a random one.
    if (!is_still_accurate(planner, census)) continue;
    if (!review) return outcome;

    auto [verdict, of_tides] = audit(planner, fields);
    report.audit = verdict.errors;
    if (of_tides) {
      report.tide_audit = of_tides->errors;
      verdict.excess = std::max(verdict.excess, of_tides->excess);
    }
    // The stricter settings may err in the same direction.
    verdict.excess /= 1 - MeshPlanner::strictness;
    tuning_.audited_crowding = census.crowding;
    double const predicted = planner.error(tuning_.settings) / allowed_error() / tuning_.caution;
    if (verdict.excess <= 1) {
      // Less caution after a failure would only bring back the settings that failed.
      tuning_.caution = std::max(verdict.excess / predicted, first_failure ? tuning_.caution : 1);
      return outcome;
    }
    tuning_.caution = (1 + 0.1 * trial) * error_slack * std::min(verdict.excess, 10.0) / predicted;
    Failure const failure{predicted, verdict.excess};
    if (!first_failure) first_failure = failure;
    if (!tuning_.settings.is_double && failure.is_rounding_after(*first_failure)) turn_to_double();
  }
  return give_up(too_fine);
}

void MeshSolver::turn_to_double() {
  tuning_.needs_double = true;
  tuning_.caution = 1;
}

/// With the present settings. Also finds what the field's errors count against.
Outcome MeshSolver::sum(MeshPlanner const& planner, Census const& census, bool review,
                        FieldStore& fields, Evaluation& report) {
  MeshSettings const& settings = tuning_.settings;
  Bodies const& bodies = scene_.bodies;
  MeshJob const job{
      settings,
      planner.cells(settings),
      planner.ghost_planes(review ? planner.stricter(settings).value() : settings),
      census.most_mass * (bodies.total_mass / static_cast<double>(scene_.total_count)),
      tuning_.least_acceleration,
      has_tides_};
  auto const in_precision = [&]<class Real>(std::optional<MeshSum<Real>>& used, auto& unused) {
    unused.reset();
    if (!used) used.emplace(exec_, options_, scene_);
    return used->evaluate(job, fields.open<Real>(exec_, bodies.count), report);
  };
  Outcome const outcome =
      settings.is_double ? in_precision(wide_, narrow_) : in_precision(narrow_, wide_);
  report.method = Method::mesh;
  report.precision = settings.is_double ? Precision::double_ : Precision::mixed;
  report.order = settings.order;
  if (!outcome.is_sound()) return outcome;
  fields.close(outcome.units);
  error_scale_ = error_scales_.make(exec_, scene_, bodies.count, *fields.field());
  tuning_.least_acceleration = error_scale_.least_acceleration;
  return outcome;
}

MeshAudit MeshSolver::audit(MeshPlanner const& planner, FieldStore const& fields) {
  MeshSettings const stricter = planner.stricter(tuning_.settings).value();
  std::uint64_t const seed = ++tuning_.audits;
  return wide_ ? wide_->audit(stricter, fields.data<double>(), error_scale_, seed)
               : narrow_->audit(stricter, fields.data<float>(), error_scale_, seed);
}

std::optional<Tensors> MeshSolver::tensors() const {
  if (wide_) return wide_->tensors();
  return narrow_ ? narrow_->tensors() : std::nullopt;
}

std::optional<int const*> MeshSolver::rows() const {
  if (wide_) return wide_->rows();
  if (narrow_) return narrow_->rows();
  return {};
}

}  // namespace infall

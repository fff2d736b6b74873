#include "gravity/gravity.hpp"

#include <tuning.hpp>

#include "core/region.hpp"
#include "gravity/accuracy/inaccurate.hpp"
#include "gravity/mesh/mesh_solver.hpp"

namespace infall {
namespace {

/// Up to this many targets, a sum in double costs less than refitting the tree.
constexpr std::uint64_t few_targets = 32;
/// Up to this many particles, Ewald's sum is the faster in a periodic box...
constexpr std::uint64_t ewald_limit = 256;
/// ...and up to this many it is worth its time for a field that the tree would lose in rounding.
constexpr std::uint64_t vanishing_field_limit = 16384;

double sum_energy(Exec const& exec, ReducePlan<Sums<1>>& plan, Bodies const& bodies,
                  Field const& field) {
  if (bodies.count == 0) return 0;
  return plan
      .reduce(
          "infall::gravity::potential_energy", exec, bodies.count,
          KOKKOS_LAMBDA(int i) { return Sums<1>{0.5 * bodies.position_mass[i].w * field[i].w}; })
      .values[0];
}

}  // namespace

Gravity::Gravity(Exec const& exec, SolverOptions options, Scene const& scene, NameOf name_of)
    : exec_(exec),
      options_(std::move(options)),
      scene_(scene),
      name_of_(std::move(name_of)),
      needs_double_(options_.precision == Precision::double_),
      reference_(exec, options_, scene) {
  if (scene.box && is_free()) mesh_ = std::make_unique<MeshSolver>(exec, options_, scene);
}

Gravity::~Gravity() = default;

template <class Real>
Gravity::Solvers<Real>& Gravity::solvers(TreeTuning const& tuning) {
  auto& made = std::get<std::unique_ptr<Solvers<Real>>>(solvers_);
  if (!made) {
    made.reset(new Solvers<Real>{{exec_, options_, scene_, tuning}, {exec_, options_, scene_}});
  }
  return *made;
}

template <class Action>
void Gravity::with_tree(Action const& action) {
  if (needs_double_) {
    action(solvers<double>().tree);
  } else {
    action(solvers<float>().tree);
  }
}

/// Turns to double, for good, when floats lack the range or the digits.
template <class Attempt>
Outcome Gravity::in_enough_precision(bool& needs_double, FieldStore& fields, int count,
                                     Attempt const& attempt) {
  auto const finish = [&](Outcome const& outcome) {
    require_sound(outcome);
    fields.close(outcome.units);
    return outcome;
  };
  std::optional<Field> estimate = fields.field();
  if (!needs_double) {
    Outcome const outcome = attempt(solvers<float>(), estimate, fields.open<float>(exec_, count));
    if (outcome.tally.coincident != 0 || outcome.is_sound()) finish(outcome);
    if (outcome.is_sound() &&
        (outcome.is_accurate || (&fields == &fields_ && has_vanishing_field()))) {
      return outcome;
    }
    estimate = fields.field();
    needs_double = true;
    if (needs_double_) std::get<0>(solvers_).reset();
  }
  return finish(attempt(solvers<double>(), estimate, fields.open<double>(exec_, count)));
}

bool Gravity::is_free() const {
  // What the mesh does not do, such as the field at other points, is then chosen as usual.
  bool const is_unbound = options_.method == Method::automatic || options_.method == Method::mesh;
  return is_unbound && !options_.theta && !options_.order;
}

bool Gravity::prefers_direct_sum(bool is_single_call) const {
  // A tree's cost grows with the accuracy asked of it, and a direct sum's does not. That of
  // calibrating grows less.
  double const finer = 1e-3 / options_.accuracy;
  double const open_limit = is_single_call ? tuning::first_direct_sum_limit * std::pow(finer, 0.15)
                                           : tuning::direct_sum_limit * std::pow(finer, 0.3);
  double const limit = scene_.box ? ewald_limit : open_limit;
  return options_.method == Method::direct || scene_.total_count == 0 ||
         (is_free() && static_cast<double>(scene_.total_count) <= limit);
}

bool Gravity::has_vanishing_field() {
  if (!scene_.box || !is_free() || scene_.total_count > vanishing_field_limit || !fields_.field()) {
    return false;
  }
  return error_scales_.make(exec_, scene_, scene_.bodies.count, field()).least_acceleration <=
         ErrorScaleMaker::vanishing_acceleration(scene_);
}

Evaluation Gravity::evaluate(bool review, TideRequest const& tides) {
  Region const region("infall::gravity::evaluate");
  Evaluation report;
  forget_trees();
  // A simulation asks for a review at once. Any other first call may be the only one.
  bool const is_first = !fields_.field();
  bool const is_direct = prefers_direct_sum(is_first && !review);
  is_field_from_tree_ = false;
  bool const was_on_mesh = is_field_from_mesh();
  if (evaluate_on_mesh(review, tides, report)) return report;
  // The mesh may have left a first estimate, and the tree has yet to be audited.
  review = review || was_on_mesh || (mesh_ && is_first);
  if (is_direct && (scene_.box || scene_.total_count <= tuning::reference_sum_limit)) {
    evaluate_by_reference(report);
    return report;
  }

  if (!has_vanishing_field()) {
    auto const attempt = [&]<class Real>(Solvers<Real>& solver,
                                         std::optional<Field> const& estimate, Quad<Real>* fields) {
      return is_direct ? solver.direct.evaluate(fields, report)
                       : solver.tree.evaluate(review, estimate, fields, report,
                                              std::get<JointWalk<Real>>(tides.walks));
    };
    Outcome outcome = in_enough_precision(needs_double_, fields_, scene_.bodies.count, attempt);
    if (is_direct && (is_first || review) && !needs_double_ && !is_direct_sum_accurate()) {
      needs_double_ = true;
      outcome = in_enough_precision(needs_double_, fields_, scene_.bodies.count, attempt);
    }
    report.is_accurate = outcome.is_accurate;
    report.precision = needs_double_ ? Precision::double_ : Precision::mixed;
    if (is_direct) report.pair_interactions = scene_.total_count * (scene_.total_count - 1);
    is_field_from_tree_ = !is_direct;
  }
  if (has_vanishing_field()) evaluate_by_reference(report);
  return report;
}

bool Gravity::is_field_from_mesh() const { return mesh_ && mesh_->tuning().is_in_use(); }

/// False if the particles are left to the other methods.
bool Gravity::evaluate_on_mesh(bool review, TideRequest const& tides, Evaluation& report) {
  if (!mesh_) return false;
  Evaluation found;
  std::optional<Outcome> const outcome = mesh_->evaluate(review, tides.take_from_mesh != nullptr,
                                                         fields_, found, [&] { solvers_ = {}; });
  if (!outcome) return false;
  require_sound(*outcome);
  if (std::optional<Tensors> const tensors = mesh_->tensors()) tides.take_from_mesh(*tensors);
  report = found;
  return true;
}

void Gravity::evaluate_by_reference(Evaluation& report) {
  int const count = scene_.bodies.count;
  require_sound(reference_.evaluate(nullptr, nullptr, count, fields_.open<double>(exec_, count)));
  fields_.close({});
  is_field_from_tree_ = false;
  report = {};
  report.precision = Precision::double_;
  report.pair_interactions =
      scene_.total_count * (std::max<std::uint64_t>(scene_.total_count, 1) - 1);
}

Evaluation Gravity::evaluate_active(ParticleFlags const& is_active) {
  Region const region("infall::gravity::evaluate_active");
  Evaluation report;
  int const count = scene_.bodies.count;
  KOKKOS_EXPECTS(is_set(is_active) && is_active.extent_int(0) == count)
  // The mesh costs nearly as much for a few targets as for all.
  if (is_field_from_mesh()) return evaluate(false);
  int const own = active_rows_.compact(exec_, is_active.data(), count);
  auto const active = scene_.ranks.sum<std::uint64_t>(own);
  with_tree([](auto& tree) { tree.mark_moved(); });
  if (!fields_.field()) return evaluate(false);

  // The sum for chosen rows is in double, and so a few times dearer than that for all.
  bool const are_few = is_field_from_tree_ ? active <= (scene_.box || !is_free() ? 0 : few_targets)
                                           : 4 * active <= scene_.total_count;
  if (are_few) {
    require_sound(
        reference_.evaluate(nullptr, active_rows_.indices(), own, few_fields_.reserve(own)));
    fields_.set_rows(exec_, active_rows_.indices(), own, few_fields_.data());
    report.precision = Precision::double_;
    report.pair_interactions = active * (scene_.total_count - 1);
    return report;
  }
  if (!is_field_from_tree_) return evaluate(false);

  bool is_sound = false;
  with_tree([&]<class Real>(TreeSolver<Real>& tree) {
    is_sound =
        tree.evaluate_active(is_active.data(), active, fields_.data<Real>(), report).is_sound();
  });
  report.precision = needs_double_ ? Precision::double_ : Precision::mixed;
  if (is_sound) return report;
  // A whole evaluation finds out whether double will do, or else what is wrong.
  fields_.discard();
  return evaluate(true);
}

void Gravity::forget_trees() {
  if (auto const& mixed = std::get<0>(solvers_)) mixed->tree.mark_reordered();
  if (auto const& wide = std::get<1>(solvers_)) wide->tree.mark_reordered();
}

void Gravity::adopt_tree_order(std::function<void(int const* rows)> const& reorder) {
  if (std::optional<int const*> const rows = mesh_ ? mesh_->rows() : std::nullopt) {
    reorder(*rows);
    forget_trees();
  }
  if (!is_field_from_tree_) return;
  with_tree([&](auto& tree) {
    reorder(tree.rows());
    tree.rebuild(fields_.units());
  });
}

void Gravity::rebuild_tree() {
  if (is_field_from_tree_) with_tree([&](auto& tree) { tree.rebuild(fields_.units()); });
}

int const* Gravity::tree_order() {
  int const* rows = nullptr;
  if (is_field_from_tree_) with_tree([&](auto& tree) { rows = tree.rows(); });
  return rows;
}

template <class Real>
LentTrees<Real> Gravity::trees_for(Bodies const* points) {
  return solvers<Real>().tree.trees_for(points);
}

template LentTrees<float> Gravity::trees_for(Bodies const*);
template LentTrees<double> Gravity::trees_for(Bodies const*);

void Gravity::start_afresh(GravityTuning const& tuning, Field const& estimate) {
  needs_double_ = tuning.needs_double || options_.precision == Precision::double_;
  is_field_from_tree_ = false;
  fields_.stand_in(estimate);
  if (auto const& wide = std::get<1>(solvers_)) wide->tree.retune({});
  with_tree([&](auto& tree) { tree.retune(tuning.tree); });
}

void Gravity::dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) {
  KOKKOS_EXPECTS(!is_set(is_active) || is_active.extent_int(0) == scene_.bodies.count)
  KOKKOS_EXPECTS(rates.extent_int(0) == scene_.bodies.count)
  Region const region("infall::gravity::dynamical_rates");
  with_tree([&](auto& tree) { tree.dynamical_rates(is_active.data(), rates.data()); });
}

double Gravity::take_work() {
  double work = 0;
  with_tree([&](auto& tree) { work = tree.take_work(); });
  return work;
}

void Gravity::note_particle_work() {
  if (is_field_from_tree_) with_tree([](auto& tree) { tree.note_particle_work(); });
}

void Gravity::require_sound(Outcome const& outcome) const {
  if (outcome.is_sound()) return;
  scene_.ranks.together([&] {
    Tally::Count const both = outcome.own.coincident;
    if (both == 0) return;
    auto const name = [&](Tally::Count half) { return name_of_(static_cast<int>(half) - 1); };
    throw InputError(
        "the particles with " + name(both & 0xffffffffU) + " and " + name(both >> 32) +
        " are at the same position, with no softening; give --softening or remove one");
  });
  throw Error("a force is too large for a double; give --softening, or use other units");
}

double Gravity::potential_energy() {
  auto const energy_of = [&](Field const& found) {
    return scene_.ranks.sum(sum_energy(exec_, sum_, scene_.bodies, found));
  };
  double energy = energy_of(field());
  if (scene_.box && is_field_from_tree_ && !needs_double_ && !options_.theta &&
      !ErrorScaleMaker::floats_resolve_energy(scene_, energy, options_.accuracy)) {
    // Only the energy needs this, so the forces and the calibration stay as they are.
    // So small an energy may come from one clump, of which the audit samples only a few.
    SolverOptions stricter = options_;
    stricter.accuracy /= 3;
    TreeSolver<double> tree(exec_, stricter, scene_);
    FieldStore wide;
    Evaluation unreported;
    Outcome const outcome =
        tree.evaluate(true, field(), wide.open<double>(exec_, scene_.bodies.count), unreported);
    require_sound(outcome);
    if (!outcome.is_accurate) throw Inaccurate();
    energy = energy_of(Field(QuadArray(wide.data<double>()), outcome.units));
  }
  return options_.gravitational_constant * energy;
}

Evaluation Gravity::field_at(Bodies const& points, FieldStore& fields, TideRequest const& tides) {
  fields.discard();
  // With few of either, the sum costs less than a sort and an audit.
  std::uint64_t const fewer =
      std::min(scene_.ranks.sum<std::uint64_t>(points.count), scene_.total_count);
  if (options_.method == Method::direct || fewer == 0 || (is_free() && fewer <= 128)) {
    require_sound(reference_.evaluate(&points, nullptr, points.count,
                                      fields.open<double>(exec_, points.count)));
    fields.close({});
    return {.precision = Precision::double_};
  }
  bool needs_double = needs_double_;
  Evaluation report;
  auto const attempt = [&]<class Real>(Solvers<Real>& solver, auto const& /*estimate*/,
                                       Quad<Real>* room) {
    return solver.tree.evaluate_at(points, room, report, std::get<JointWalk<Real>>(tides.walks));
  };
  Outcome const outcome = in_enough_precision(needs_double, fields, points.count, attempt);
  report.precision = needs_double ? Precision::double_ : Precision::mixed;
  if (outcome.is_accurate) return report;
  throw Error(
      "the field at these points misses the accuracy even in double; raise --accuracy, or "
      "give --method direct");
}

GravityTuning Gravity::tuning() const {
  auto const& [mixed, wide] = solvers_;
  TreeTuning tree;
  if (needs_double_ ? wide != nullptr : mixed != nullptr) {
    tree = needs_double_ ? wide->tree.tuning() : mixed->tree.tuning();
  }
  return {needs_double_,
          tree,
          fields_.is_narrow(),
          is_field_from_tree_,
          fields_.units().value_or(Units{}),
          mesh_ ? mesh_->tuning() : MeshTuning{}};
}

void Gravity::restore(GravityTuning const& tuning, Quad<double> const* field) {
  int const count = scene_.bodies.count;
  bool const keeps_precision = tuning.needs_double || !needs_double_;
  needs_double_ = needs_double_ || tuning.needs_double;
  if (tuning.is_field_narrow) {
    fields_.open<float>(exec_, count);
  } else {
    fields_.open<double>(exec_, count);
  }
  fields_.close(tuning.field_units);
  fields_.set_rows(exec_, nullptr, count, field);
  if (mesh_) mesh_ = std::make_unique<MeshSolver>(exec_, options_, scene_, tuning.mesh);
  if (!keeps_precision) return;

  if (needs_double_) {
    solvers<double>(tuning.tree);
  } else {
    solvers<float>(tuning.tree);
  }
  is_field_from_tree_ = tuning.is_field_from_tree;
  rebuild_tree();
}

}  // namespace infall

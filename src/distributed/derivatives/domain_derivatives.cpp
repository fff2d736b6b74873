// How a Domain gives tides and gradients to the caller.

#include "core/stopwatch.hpp"
#include "distributed/domain_state.hpp"
#include "gravity/derivatives/gradient_solver.hpp"
#include "gravity/derivatives/tide_solver.hpp"

namespace infall {
namespace {

InputArray read_if_given(Exec const& exec, ArrayStage& stage, InputArray const& array, int rows,
                         int columns) {
  return is_given(array) ? stage.read(exec, array, rows, columns) : InputArray{};
}

}  // namespace

Evaluation Domain::evaluate_with_tides(bool review) {
  State& state = *state_;
  if (!state.tides) {
    state.tides =
        std::make_shared<TideSolver>(state.exec, state.options, state.scene, state.gravity);
    attach(state.tides->estimates());
  }
  return state.tides->evaluate(review);
}

void Domain::write_tides(OutputArray const& tides, double g) {
  State& state = *state_;
  state.outlet.write(state.tides->tensors(), g, bodies().count, labels().data(), state.homes,
                     tides);
}

Evaluation Domain::write_tides_at(ArrayParticles const& points, OutputArray const& tides,
                                  ForceArrays const& arrays, double g) {
  State& state = *state_;
  Stopwatch watch(state.exec);
  auto& solver = state.tides_at_points;
  if (!solver)
    solver = std::make_shared<TideSolver>(state.exec, state.options, state.scene, state.gravity);
  DeviceParticles targets;
  targets.take(state.exec, points);
  Homes const homes(state.scene.ranks, points.count);
  Column<Label> rows("infall::domain::labels");
  state.place_points(targets, homes, rows);

  FieldStore fields;
  Evaluation report;
  {
    auto const turn = state.sharing.take_turn();
    report = solver->field_at(targets.bodies(), fields);
    state.merge_reports(report, watch.lap());
  }
  int const count = targets.bodies().count;
  state.outlet.write(solver->tensors(), g, count, rows.data(), homes, tides);
  state.outlet.write(fields.field().value_or(Field{}), g, count, rows.data(), homes, arrays);
  return report;
}

Evaluation Domain::write_gradients(ArrayParticles const* points, Cotangents const& cotangents,
                                   Gradients const& gradients, double g) {
  State& state = *state_;
  Exec const& exec = state.exec;
  if (state.scene.ranks.size() > 1)
    throw InputError("gradients need all particles on one rank; leave out the communicator");
  if (state.scene.box) throw InputError("gradients need open boundaries; leave out --box");
  if (points == nullptr && is_given(gradients.points))
    throw InputError("gradients by points need write_gradients_at");
  int const count = bodies().count;
  int const rows = points != nullptr ? points->count : count;
  check_array("gradients by position", gradients.positions, count, 3);
  check_array("gradients by mass", gradients.masses, count, 1);
  check_array("gradients by point", gradients.points, rows, 3);

  Stopwatch watch(exec);
  ArrayStage accelerations("accelerations' cotangents");
  ArrayStage potentials("potentials' cotangents");
  Cotangents const readable{read_if_given(exec, accelerations, cotangents.accelerations, rows, 3),
                            read_if_given(exec, potentials, cotangents.potentials, rows, 1)};
  if (!state.gradients) state.gradients = std::make_shared<GradientSolver>(exec, state.options);
  Evaluation report;
  auto const write = [&](Charged const& sources, Charged const* targets,
                         ForceArrays const& arrays) {
    GradientSolver::Wanted const wanted{arrays.accelerations.rows > 0, arrays.potentials.rows > 0};
    if (!wanted.positions && !wanted.masses) return;
    int const results = (targets != nullptr ? *targets : sources).bodies.count;
    Buffer<Quad<float>> zeros("infall::derivatives::results");
    Field field;
    if (sources.bodies.count > 0) {
      field = state.gradients->evaluate(sources, targets, wanted, report);
    } else {
      field.values = QuadArray(zeros.reserve_cleared(exec, results));
    }
    state.outlet.write(field, g, results, nullptr, state.homes, arrays);
  };

  ForceArrays const of_particles{gradients.positions, gradients.masses};
  if (points == nullptr) {
    write({bodies(), readable}, nullptr, of_particles);
  } else {
    DeviceParticles targets;
    targets.take(exec, *points);
    Charged const masses{bodies()};
    Charged const dipoles{targets.bodies(), readable};
    write(dipoles, &masses, of_particles);
    write(masses, &dipoles, {gradients.points, {}});
  }
  state.merge_reports(report, watch.lap());
  return report;
}

}  // namespace infall

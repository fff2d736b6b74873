// How a Domain gives tides and gradients to the caller.

#include "core/stopwatch.hpp"
#include "distributed/domain_state.hpp"
#include "gravity/derivatives/gradient_solver.hpp"
#include "gravity/derivatives/tide_solver.hpp"

namespace infall {
namespace {

/// The three columns that hold one row of the tensors.
OutputArray tensor_row(OutputArray tides, int axis) {
  if (tides.data != nullptr) {
    auto const bytes = static_cast<std::ptrdiff_t>(value_bytes(tides));
    tides.data = static_cast<char*>(tides.data) + 3 * axis * tides.column_stride * bytes;
  }
  tides.columns = 3;
  return tides;
}

InputArray read_if_given(Exec const& exec, ArrayStage& stage, InputArray const& array, int rows,
                         int columns) {
  return is_given(array) ? stage.read(exec, array, rows, columns) : InputArray{};
}

}  // namespace

Evaluation Domain::write_tides(ArrayParticles const* points, OutputArray const& tides, double g) {
  State& state = *state_;
  Communicator const& ranks = state.scene.ranks;
  Stopwatch watch(state.exec);
  if (!state.tides) {
    state.tides =
        std::make_shared<TideSolver>(state.exec, state.options, state.scene, state.gravity);
    attach(state.tides->estimates());
  }
  DeviceParticles targets;
  Column<Label> point_labels("infall::domain::labels");
  Homes const homes = points != nullptr ? Homes(ranks, points->count) : state.homes;
  if (points != nullptr) {
    targets.take(state.exec, *points);
    state.place_points(targets, homes, point_labels);
  }
  // This rank's rows end where the next rank's begin.
  std::vector<std::uint64_t> edges = ranks.gather(homes.first_row());
  edges.push_back(homes.total_rows());
  std::size_t const rows = edges[ranks.rank() + 1] - homes.first_row();
  ArrayStage stage("tides");
  OutputArray staged;
  ranks.together([&] { staged = stage.open(tides, rows, 9); });

  Evaluation report;
  TideSolver::Tensors tensors;
  {
    auto const turn = state.sharing.take_turn();
    tensors = state.tides->evaluate(points != nullptr ? &targets.bodies() : nullptr, report);
    state.merge_reports(report, watch.lap());
  }
  for (int axis = 0; axis < 3; ++axis) {
    state.outlet.write(tensors[axis], g, (points != nullptr ? targets.bodies() : bodies()).count,
                       points != nullptr ? point_labels.data() : labels().data(), homes,
                       {tensor_row(staged, axis), {}});
  }
  stage.close(state.exec, tides);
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

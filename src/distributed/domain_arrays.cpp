// How a Domain takes its particles from the caller's arrays, and follows the caller's time loop.

#include "core/stopwatch.hpp"
#include "distributed/domain_state.hpp"
#include "distributed/periodic_box.hpp"

namespace infall {
namespace {

/// The walk allows each particle an error in proportion to its last acceleration. The solver audits
/// itself if those overstate the present ones by this share, in the mean.
constexpr double most_overstatement = 0.1;

void note_strengths(Exec const& exec, Field const& field, int count, double* strengths) {
  for_each_index(
      "infall::domain::note_strengths", exec, count,
      KOKKOS_LAMBDA(int i) { strengths[i] = length(xyz(field[i])); });
}

double sum_overstatement(Exec const& exec, ReducePlan<Sums<1>>& plan, Field const& field, int count,
                         double const* strengths) {
  if (count == 0) return 0;
  Sums<1> const sum = plan.reduce(
      "infall::domain::overstatement", exec, count, KOKKOS_LAMBDA(int i) {
        // Capped so that it takes about the 1% that the promise leaves out to set off an audit.
        double const now = length(xyz(field[i]));
        return Sums<1>{strengths[i] <= now ? 0 : min(strengths[i] / now - 1, 10.0)};
      });
  return sum.values[0];
}

}  // namespace

void Domain::State::take(ArrayParticles const& given, HomeRows const& row_of) {
  particles.take(exec, given, row_of, scene.box);
  refresh();
}

Domain::Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
               ArrayParticles const& share)
    : state_(std::make_unique<State>(exec, ranks, options, share.count,
                                     place_box(exec, ranks, options, share))) {
  State& state = *state_;
  state.add_own_columns(share.count, false);
  if (state.labels.data() != nullptr)
    number_rows(exec, state.labels.data(), share.count, state.homes.first_row());
  state.take(share, {});
  fence(exec);
}

void Domain::move_to(ArrayParticles const& share) {
  State& state = *state_;
  if (share.has_softenings) check_softening_fits(state.options, share.totals.most_softening);
  state.gravity.forget_trees();
  HomeRows row_of;
  if (state.scene.ranks.size() > 1) {
    state.move(state.homes.find_strangers(state.exec, labels().data(), bodies().count));
    state.is_distributed = false;
    row_of = {labels().data(), state.homes.first_row()};
  }
  state.take(share, row_of);
  fence(state.exec);
}

Evaluation Domain::evaluate_after_move(bool review, Tides tides) {
  State& state = *state_;
  if (review || state.options.theta || state.gravity.field_column() == nullptr)
    return evaluate(review, tides);
  Stopwatch watch(state.exec);
  if (state.strengths.data() == nullptr) attach(state.strengths);
  note_strengths(state.exec, field(), bodies().count, state.strengths.data());
  Evaluation report = evaluate(false, tides);
  if (report.method == Method::direct || report.audit) return report;
  double const overstatement = state.scene.ranks.sum(sum_overstatement(
      state.exec, state.overstatement, field(), bodies().count, state.strengths.data()));
  if (overstatement > most_overstatement * static_cast<double>(total_count()))
    report = evaluate(true, tides);
  report.seconds = std::ranges::max(state.scene.ranks.gather(watch.lap()));
  return report;
}

}  // namespace infall

#include "dynamics/fields/given_field.hpp"

#include "core/arrays/triples.hpp"
#include "core/parallel.hpp"
#include "dynamics/fields/callers_field.hpp"
#include "dynamics/fields/moving_fields.hpp"

namespace infall {
namespace {

void pull_of_moving_fields(Exec const& exec, FieldSet const& set, ParticleArrays const& arrays,
                           Active const& active, double time, Kick const& owed,
                           ExternalPull* values, double* powers) {
  for_each_index(
      "infall::dynamics::moving_fields", exec, active.count, KOKKOS_LAMBDA(int k) {
        int const i = active[k];
        Quad<double> const body = arrays.position_mass[i];
        MovingPull<double> pull = set.gravity(xyz(body), time);
        if (set.drags) {
          Triple<double> const a = arrays.force_on(i).acceleration() + pull.field.acceleration;
          PhasePoint<double> const now{xyz(body), arrays.velocity[i] + a * owed.of(i, arrays)};
          pull.include(set.friction(now, body.w, time));
        }
        // The steps resolve a change as they would an orbit that is four times slower.
        double const period = 4 * set.change_time(xyz(body), time);
        pull.field.rate += 1 / period / period;
        values[i] = pull.field;
        powers[i] = pull.power;
      });
}

void gather_points(Exec const& exec, ParticleArrays const& arrays, Active const& active,
                   Kick const& owed, PhasePoint<double>* points, double* lags) {
  for_each_index(
      "infall::dynamics::gather_points", exec, active.count, KOKKOS_LAMBDA(int k) {
        int const i = active[k];
        lags[k] = owed.of(i, arrays);
        points[k] = {xyz(arrays.position_mass[i]),
                     arrays.velocity[i] + arrays.force_on(i).acceleration() * lags[k]};
      });
}

void scatter_answers(Exec const& exec, Active const& active, ExternalPull const* answers,
                     bool are_added, ExternalPull* values) {
  for_each_index(
      "infall::dynamics::scatter_answers", exec, active.count, KOKKOS_LAMBDA(int k) {
        values[active[k]] = are_added ? values[active[k]] + answers[k] : answers[k];
      });
}

/// Gives the velocities the caller's part of the kicks that they lack.
void complete_velocities(SimulationOptions const& options, double time,
                         std::span<double const> lags, std::span<PhasePoint<double>> points) {
  if (std::ranges::all_of(lags, [](double lag) { return lag == 0; })) return;
  std::vector<Force> const first = callers_forces(options, time, points);
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k].velocity = points[k].velocity + triple(first[k].acceleration) * lags[k];
  }
}

}  // namespace

void GivenField::renew(Exec const& exec, Communicator const& ranks, MovingFields& fields,
                       ParticleArrays arrays, double time, std::uint8_t const* is_active,
                       Kick const& owed) {
  SimulationOptions const& options = fields.options();
  if (!fields.exists() && !options.field_function) return;
  Active const active = Active::list(exec, listing_, arrays.count, is_active);
  ExternalPull* const values = values_.reserve_with_headroom(arrays.count + 1);
  arrays.given = nullptr;
  if (fields.exists()) {
    pull_of_moving_fields(exec, fields.on_device(exec), arrays, active, time, owed, values,
                          powers_.reserve_with_headroom(arrays.count + 1));
    arrays.given = values;
  }
  if (!options.field_function) return;

  std::size_t const count = active.count;
  bool const takes_velocities = options.field_function.takes_velocities();
  gather_points(exec, arrays, active, takes_velocities ? owed : Kick{},
                points_.reserve_with_headroom(count), lags_.reserve_with_headroom(count));
  std::vector<PhasePoint<double>> points = points_.download(exec, count);
  std::vector<double> const lags = lags_.download(exec, takes_velocities ? count : 0);
  std::vector<ExternalPull> pulls;
  ranks.together([&] {
    complete_velocities(options, time, lags, points);
    pulls = callers_pulls(options, time, points);
  });
  copy_to_device(exec, answers_.reserve_with_headroom(count), pulls.data(),
                 count * sizeof(ExternalPull));
  scatter_answers(exec, active, answers_.data(), fields.exists(), values);
}

}  // namespace infall

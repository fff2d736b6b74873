#include "gravity/intake.hpp"

#include <cfloat>
#include <string>

#include "core/arrays/validate.hpp"
#include "gravity/device_particles.hpp"

namespace infall {
namespace {

std::optional<Intake::Survey> survey(Exec const& exec, ReducePlan<Intake::Survey>& plan,
                                     ArrayParticles const& given) {
  if (given.count == 0) return {};
  return plan.reduce(
      "infall::intake::survey", exec, given.count, KOKKOS_LAMBDA(int row) {
        Quad<double> const body = given.position_mass(row);
        double const softening = given.softening(row);
        bool const is_sound = abs(body.x) <= DBL_MAX && abs(body.y) <= DBL_MAX &&
                              abs(body.z) <= DBL_MAX && body.w >= 0 && body.w <= DBL_MAX &&
                              softening >= 0 && softening <= DBL_MAX;
        return Intake::Survey{Totals::of(body, softening), is_sound ? given.count : row};
      });
}

Particles fetch_row(Exec const& exec, ArrayParticles const& given, int row) {
  Buffer<Quad<double>> buffer("infall::intake::row");
  Quad<double>* const values = buffer.reserve(2);
  for_each_index(
      "infall::intake::fetch_row", exec, 1, KOKKOS_LAMBDA(int) {
        values[0] = given.position_mass(row);
        values[1] = Quad<double>{given.softening(row), 0, 0, 0};
      });
  auto const [x, y, z, mass] = fetch(exec, values);
  return {.positions = {{x, y, z}}, .masses = {mass}, .softenings = {fetch(exec, values + 1).x}};
}

}  // namespace

void check_total_mass(Totals const& totals) {
  if (std::isfinite(totals.mass)) return;
  throw InputError("the total mass overflows; use a larger unit of mass");
}

void refuse_point(std::size_t row) {
  throw InputError("row " + std::to_string(row + 1) +
                   " of the points is not finite; mend or remove it");
}

ArrayParticles Intake::particles(InputArray const& positions, InputArray const& masses,
                                 InputArray const& softenings,
                                 std::optional<std::size_t> known_count) {
  ArrayParticles given;
  given.has_masses = ranks_.any(is_given(masses)) || !known_count;
  given.has_softenings = ranks_.any(is_given(softenings));
  std::size_t const rows = known_count.value_or(positions.rows);
  std::optional<Totals> own;
  ranks_.together([&] {
    given.count = checked_count(rows);
    given.positions = positions_.read(exec_, positions, rows, 3);
    if (given.has_masses) given.masses = masses_.read(exec_, masses, rows, 1);
    if (given.has_softenings) given.softenings = softenings_.read(exec_, softenings, rows, 1);
    std::optional<Survey> const found = survey(exec_, surveys_, given);
    if (!found) return;
    if (int const row = found->first_bad_row; row < given.count)
      validate(fetch_row(exec_, given, row), row);
    own = found->totals;
  });
  given.totals = ranks_.combine(own).value_or(Totals{});
  check_total_mass(given.totals);
  return given;
}

ArrayParticles Intake::points(InputArray const& positions) {
  ArrayParticles given;
  ranks_.together([&] {
    given.count = checked_count(positions.rows);
    given.positions = points_.read(exec_, positions, positions.rows, 3);
    std::optional<Survey> const found = survey(exec_, surveys_, given);
    if (found && found->first_bad_row < given.count) refuse_point(found->first_bad_row);
  });
  return given;
}

}  // namespace infall

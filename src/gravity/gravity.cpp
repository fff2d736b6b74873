#include "gravity/gravity.hpp"

#include <string>
#include <tuning.hpp>

#include "core/stopwatch.hpp"
#include "gravity/percentiles.hpp"

namespace infall {
namespace {

double sum_energy(Exec const& exec, ReducePlan<Sums<1>>& plan, Bodies const& bodies,
                  Field const& field) {
  return plan
      .reduce(
          "infall::gravity::potential_energy", exec, bodies.count,
          KOKKOS_LAMBDA(int i) { return Sums<1>{0.5 * bodies.position_mass[i].w * field[i].w}; })
      .values[0];
}

void pick_rows(Exec const& exec, Field const& field, int const* rows, int count,
               Quad<double>* picked) {
  for_each_index(
      "infall::gravity::pick_rows", exec, count,
      KOKKOS_LAMBDA(int k) { picked[k] = field[rows[k]]; });
}

}  // namespace

Gravity::Gravity(Exec const& exec, SolverOptions options, Bodies const& bodies, IdOf id_of)
    : exec_(exec),
      options_(std::move(options)),
      bodies_(bodies),
      id_of_(std::move(id_of)),
      needs_double_(options_.precision == Precision::double_) {}

Evaluation Gravity::evaluate(bool review) {
  Stopwatch watch(exec_);
  Evaluation report;
  int const count = bodies_.count;
  // A tree's cost grows with the accuracy asked of it, and a direct sum's does not.
  double const direct_limit = tuning::direct_sum_limit * std::pow(1e-3 / options_.accuracy, 0.3);
  bool const is_free = options_.method == Method::automatic && !options_.theta && !options_.order;
  bool const is_direct =
      options_.method == Method::direct || count == 0 || (is_free && count <= direct_limit);

  bool const is_exact = is_direct && count <= tuning::exact_sum_limit;
  if (is_exact) {
    field_ = sound_field(sum_exactly(nullptr, nullptr, count, exact_fields_));
  } else {
    field_ = in_enough_precision(needs_double_, [&](auto& solver) {
      return is_direct ? solver.sum_directly(bodies_, report)
                       : solver.evaluate(bodies_, review, report);
    });
  }
  if (is_direct) report.pair_interactions = std::uint64_t{1} * count * std::max(count - 1, 0);
  report.precision = is_exact || needs_double_ ? Precision::double_ : Precision::mixed;
  report.device_bytes = device_bytes_held();
  report.seconds = watch.lap();
  return report;
}

/// Turns to double, for good, when floats lack the range or the digits.
template <class Attempt>
Field Gravity::in_enough_precision(bool& needs_double, Attempt const& attempt) {
  if (!needs_double) {
    if (!mixed_) mixed_.emplace(exec_, options_);
    Outcome const outcome = attempt(*mixed_);
    if (outcome.tally.coincident != 0 || (outcome.is_sound() && outcome.is_accurate)) {
      return sound_field(outcome);
    }
    needs_double = true;
    if (needs_double_) mixed_.reset();
  }
  if (!double_) double_.emplace(exec_, options_);
  return sound_field(attempt(*double_));
}

Field Gravity::sound_field(Outcome const& outcome) const {
  if (Tally::Count const both = outcome.tally.coincident; both != 0) {
    auto const name = [&](std::size_t row) {
      return "id " + std::to_string(id_of_(row - 1)) + " (row " + std::to_string(row) + ")";
    };
    throw InputError(
        "the particles with " + name(both & 0xffffffffU) + " and " + name(both >> 32) +
        " are at the same position, with no softening; give --softening or remove one");
  }
  if (!outcome.is_sound()) {
    throw Error("a force is too large for a double; give --softening, or use other units");
  }
  return outcome.field;
}

/// At `points`, or at the particles themselves if that is null.
Outcome Gravity::sum_exactly(Bodies const* points, int const* rows, int count,
                             Buffer<Quad<double>>& fields) {
  SofteningLaw const law{options_.kernel,
                         points != nullptr ? PairSoftening::max : options_.pair_softening};
  ExactPairs const pairs{bodies_,           points != nullptr ? *points : bodies_,
                         points == nullptr, law,
                         Units{},           tally_.reset(exec_)};
  exact_field(exec_, pairs, rows, count, fields.reserve(count));
  return {{QuadArray(fields.data()), pairs.units}, tally_.read(exec_)};
}

double Gravity::potential_energy() {
  if (bodies_.count == 0) return 0;
  return options_.gravitational_constant * sum_energy(exec_, sum_, bodies_, field_);
}

Field Gravity::field_at(Bodies const& points) {
  // With few of either, the sum costs less than a sort and an audit.
  bool const is_free = options_.method == Method::automatic && !options_.theta && !options_.order;
  int const fewer = std::min(points.count, bodies_.count);
  if (options_.method == Method::direct || fewer == 0 || (is_free && fewer <= 128)) {
    return sound_field(sum_exactly(&points, nullptr, points.count, other_fields_));
  }
  bool needs_double = needs_double_;
  return in_enough_precision(needs_double,
                             [&](auto& solver) { return solver.evaluate_at(bodies_, points); });
}

ErrorPercentiles Gravity::check(std::size_t samples) {
  int const count = static_cast<int>(choose_rows(bodies_.count, samples).size());
  pick_rows(exec_, field_, sample_rows_.data(), count, other_fields_.reserve(count));
  return compare(nullptr, other_fields_.download(exec_, count));
}

ErrorPercentiles Gravity::check_at(Bodies const& points, std::size_t samples,
                                   std::function<Quad<double>(int)> const& field) {
  std::vector<Quad<double>> found;
  for (int const row : choose_rows(points.count, samples)) found.push_back(field(row));
  return compare(&points, found);
}

/// Also leaves them in `sample_rows_`.
std::vector<int> Gravity::choose_rows(int count, std::size_t samples) {
  int const size = static_cast<int>(std::min<std::size_t>(samples, count));
  std::vector<int> rows(size);
  for (int k = 0; k < size; ++k) rows[k] = sample_index(k, size, count, 0);
  sample_rows_.upload(exec_, rows);
  return rows;
}

ErrorPercentiles Gravity::compare(Bodies const* points, std::vector<Quad<double>> const& found) {
  int const count = static_cast<int>(found.size());
  Field const exact = sound_field(sum_exactly(points, sample_rows_.data(), count, other_fields_));
  std::vector<double> errors(count);
  download_each(exec_, other_fields_.data(), count, [&](std::size_t k, Quad<double> const& stored) {
    Quad<double> const right = exact.in_user_units(stored);
    errors[k] =
        relative_error(found[k], right, 1e-12 * natural_acceleration(right.w, bodies_.total_mass));
  });
  return percentiles(std::move(errors));
}

}  // namespace infall

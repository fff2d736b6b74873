// Gravity's comparison of a sample with the reference sum.

#include "gravity/accuracy/percentiles.hpp"
#include "gravity/gravity.hpp"

namespace infall {
namespace {

void pick_rows(Exec const& exec, Field const& field, int const* rows, int count,
               Quad<double>* picked) {
  for_each_index(
      "infall::gravity::pick_rows", exec, count,
      KOKKOS_LAMBDA(int k) { picked[k] = field[rows[k]]; });
}

}  // namespace

ErrorPercentiles Gravity::check(std::size_t samples) {
  return compare(nullptr, sample_field(samples));
}

/// A sum in floats errs only by rounding, which shows on many particles at once or on none.
bool Gravity::is_direct_sum_accurate() {
  constexpr std::size_t samples = 48;
  return compare(nullptr, sample_field(samples), 1e-2).max <= 0.5 * options_.accuracy;
}

std::vector<Quad<double>> Gravity::sample_field(std::size_t samples) {
  int const count = static_cast<int>(choose_rows(scene_.bodies.count, samples).size());
  pick_rows(exec_, field(), sample_rows_.data(), count, few_fields_.reserve(count));
  return few_fields_.download(exec_, count);
}

ErrorPercentiles Gravity::check_at(Bodies const& points, std::size_t samples,
                                   std::function<Quad<double>(int)> const& field) {
  std::vector<Quad<double>> found;
  for (int const row : choose_rows(points.count, samples)) found.push_back(field(row));
  return compare(&points, found);
}

/// Also leaves them in `sample_rows_`.
std::vector<int> Gravity::choose_rows(int count, std::size_t samples) {
  int const size = share_of_sample(scene_.ranks, samples, count);
  std::vector<int> rows(size);
  for (int k = 0; k < size; ++k) rows[k] = sample_index(k, size, count, 0);
  sample_rows_.upload(exec_, rows);
  return rows;
}

/// A force counts as at least the share `vanishing` of what its potential suggests.
ErrorPercentiles Gravity::compare(Bodies const* points, std::vector<Quad<double>> const& found,
                                  double vanishing) {
  int const count = static_cast<int>(found.size());
  require_sound(
      reference_.evaluate(points, sample_rows_.data(), count, few_fields_.reserve(count)));
  Field const exact(QuadArray(few_fields_.data()), Units{});
  ErrorScale const error_scale =
      points != nullptr ? error_scales_.make(exec_, scene_, count, exact)
                        : error_scales_.make(exec_, scene_, scene_.bodies.count, field());
  std::vector<double> errors(count);
  download_each(exec_, few_fields_.data(), count, [&](std::size_t k, Quad<double> const& stored) {
    Quad<double> const right = exact.in_user_units(stored);
    errors[k] = relative_error(found[k], right, error_scale.floor(right.w, vanishing));
  });
  return percentiles(scene_.ranks.concatenate(errors));
}

}  // namespace infall

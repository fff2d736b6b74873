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
  int const count = static_cast<int>(choose_rows(scene_.bodies.count, samples).size());
  pick_rows(exec_, field(), sample_rows_.data(), count, few_fields_.reserve(count));
  return compare(nullptr, few_fields_.download(exec_, count));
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

ErrorPercentiles Gravity::compare(Bodies const* points, std::vector<Quad<double>> const& found) {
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
    errors[k] = relative_error(found[k], right, error_scale.floor(right.w, 1e-12));
  });
  return percentiles(scene_.ranks.concatenate(errors));
}

}  // namespace infall

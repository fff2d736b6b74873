#include "gravity/accuracy/percentiles.hpp"

#include <algorithm>
#include <cmath>

namespace infall {

double quantile(std::vector<double>& values, double fraction) {
  if (values.empty()) return 0;
  double const place = fraction * static_cast<double>(values.size() - 1);
  auto const below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

ErrorPercentiles percentiles(std::vector<double> errors) {
  return {errors.size(), quantile(errors, 0.5), quantile(errors, 0.9), quantile(errors, 0.99),
          quantile(errors, 1)};
}

}  // namespace infall

#include "gravity/cells.hpp"
#include "gravity/tune.hpp"

namespace infall {
namespace {

/// An error e in a node's field adds e^2 sum(1 / a^2) to the sum of its particles' squared relative
/// errors. So errors count against sum(1 / a^2)^(-1/2), which is smaller for a node with more
/// particles, and is near the least acceleration where that is far below the rest.
template <class Real>
struct Weigh {
  Cells<Real> cells;
  Field field;
  double source_mass;
  double* sums;
  int first_node;
  double q, e;

  INFALL_FUNCTION void operator()(int i) const {
    int const node = first_node + i;
    Span const span = cells.contents[node];
    double sum = 0;
    for (int k = span.first; k < span.first + span.count; ++k) {
      sum += node < cells.buckets ? weight_of(cells.rows[k]) : sums[k];
    }
    sums[node] = sum;
    int lo = node, hi = node;
    while (lo >= cells.buckets) { lo = cells.contents[lo].first; hi = cells.contents[hi].first + cells.contents[hi].count - 1; }
    double n = cells.contents[hi].first + cells.contents[hi].count - cells.contents[lo].first;
    cells.half[node].w = static_cast<Real>(pow(sum / n, -1 / q) * pow(n / 44, -e));
  }

  [[nodiscard]] INFALL_FUNCTION double weight_of(int row) const {
    double const unit = cells.units.mass / cells.units.length / cells.units.length;
    Quad<double> const last = field[row];
    double const vanishing = 1e-3 * natural_acceleration(last.w, source_mass) * unit;
    double w = 1 / (norm2(xyz(last) * unit, vanishing * vanishing) + 1e-100);
    return q == 2 ? w : q == 4 ? w * w : pow(w, q / 2);
  }
};

}  // namespace

template <class Real>
void weigh_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                 Field const& field, double source_mass, double* sums) {
  for (Span const level : levels) {
    for_each_index("infall::gravity::weigh", exec, level.count,
                   Weigh<Real>{cells, field, source_mass, sums, level.first, tune("Q", 2), tune("NE", 0.5)});
  }
}

template void weigh_cells(Exec const&, Cells<float> const&, std::vector<Span> const&, Field const&,
                          double, double*);
template void weigh_cells(Exec const&, Cells<double> const&, std::vector<Span> const&, Field const&,
                          double, double*);

}  // namespace infall

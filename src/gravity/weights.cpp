#include "gravity/cells.hpp"

namespace infall {
namespace {

/// An error e in a node's field gives its particles the relative errors e / a. The sum of their
/// cubes measures the tail, so errors count against sum(1 / a^3)^(-1/3). That is smaller for a node
/// with more particles, and is near the least acceleration where that is far below the rest.
template <class Real>
struct Weigh {
  Cells<Real> cells;
  Field field;
  double source_mass;
  double* sums;
  int first_node;

  INFALL_FUNCTION void operator()(int i) const {
    int const node = first_node + i;
    Span const span = cells.contents[node];
    double sum = 0;
    for (int k = span.first; k < span.first + span.count; ++k) {
      sum += node < cells.buckets ? weight_of(cells.rows[k]) : sums[k];
    }
    sums[node] = sum;
    cells.half[node].w = static_cast<Real>(1 / std::cbrt(sum));
  }

  [[nodiscard]] INFALL_FUNCTION double weight_of(int row) const {
    double const unit = cells.units.mass / cells.units.length / cells.units.length;
    Quad<double> const last = field[row];
    double const vanishing = 1e-3 * natural_acceleration(last.w, source_mass) * unit;
    double const inverse = rsqrt(norm2(xyz(last) * unit, vanishing * vanishing) + 1e-180);
    return inverse * inverse * inverse;
  }
};

}  // namespace

template <class Real>
void weigh_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                 Field const& field, double source_mass, double* sums) {
  for (Span const level : levels) {
    for_each_index("infall::gravity::weigh", exec, level.count,
                   Weigh<Real>{cells, field, source_mass, sums, level.first});
  }
}

template void weigh_cells(Exec const&, Cells<float> const&, std::vector<Span> const&, Field const&,
                          double, double*);
template void weigh_cells(Exec const&, Cells<double> const&, std::vector<Span> const&, Field const&,
                          double, double*);

}  // namespace infall

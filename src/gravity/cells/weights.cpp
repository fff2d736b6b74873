#include "gravity/cells/weights.hpp"

#include <cstring>

#include "core/lone_team.hpp"

namespace infall {
namespace {

/// Keeps the top 16 bits of each particle's 1 / |a|. So small an array stays in the cache while it
/// is gathered into curve order.
void digest(Exec const& exec, Field const& field, int count, Units units,
            ErrorScale const& error_scale, std::uint16_t* digests) {
  double const unit = units.mass / units.length / units.length;
  double const least = error_scale.least_acceleration * unit;
  double const vanishing_per_potential2 =
      least > 0 ? 0 : error_scale.floor(1, vanishing_share) * unit;
  for_each_index(
      "infall::gravity::digest", exec, count, KOKKOS_LAMBDA(int row) {
        Quad<double> const last = field[row];
        double const vanishing = least + vanishing_per_potential2 * last.w * last.w;
        double const inverse = rsqrt(norm2(xyz(last) * unit, vanishing * vanishing) + 1e-180);
        std::uint64_t bits = 0;
        memcpy(&bits, &inverse, sizeof bits);
        digests[row] = static_cast<std::uint16_t>((bits + (1ULL << 47)) >> 48);
      });
}

/// An error e in a node's field gives its particles the relative errors e / a. The sum of their
/// cubes measures the tail, so errors count against sum(1 / a^3)^(-1/3). That is smaller for a node
/// with more particles, and is near the least acceleration where that is far below the rest.
template <class Real>
struct Weigh {
  Cells<Real> cells;
  std::uint16_t const* digests;
  double* sums;

  INFALL_FUNCTION void operator()(int node) const {
    Span const span = cells.contents[node];
    double sum = 0;
    if (node < cells.buckets) {
      for (int k = 0; k < span.count; ++k) sum += weight_of(cells.rows[span.first + k]);
    } else {
      for (int k = 0; k < span.count; ++k) sum += sums[span.first + k];
    }
    sums[node] = sum;
    cells.reference_acceleration(node) = static_cast<Real>(1 / std::cbrt(sum));
  }

  [[nodiscard]] INFALL_FUNCTION double weight_of(int row) const {
    std::uint64_t const bits = std::uint64_t{digests[row]} << 48;
    double inverse = 0;
    memcpy(&inverse, &bits, sizeof bits);
    return inverse * inverse * inverse;
  }
};

}  // namespace

template <class Real>
void weigh_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                 Field const& field, ErrorScale const& error_scale, std::uint16_t* digests,
                 double* sums) {
  digest(exec, field, cells.bodies.count, cells.units, error_scale, digests);
  for_each_in_stages("infall::gravity::weigh", exec, levels, Weigh<Real>{cells, digests, sums});
}

template void weigh_cells(Exec const&, Cells<float> const&, std::vector<Span> const&, Field const&,
                          ErrorScale const&, std::uint16_t*, double*);
template void weigh_cells(Exec const&, Cells<double> const&, std::vector<Span> const&, Field const&,
                          ErrorScale const&, std::uint16_t*, double*);

}  // namespace infall

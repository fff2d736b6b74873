#include "gravity/cells/upward.hpp"

#include "gravity/expansion/expansion.hpp"
#include "gravity/expansion/multipole.hpp"

namespace infall {
namespace {

/// A thread for each node of a level.
template <class Real, int Order, bool Softened, bool OfBuckets>
struct Upward {
  using Series = Expansion<Order, Softened>;
  using Moments = typename Series::template Moments<Real>;
  static constexpr int degree = Series::moment_degree;
  static constexpr int record_degree = multipole::degree_for(Order);

  Cells<Real> cells;
  int first_node;

  INFALL_FLATTEN INFALL_FUNCTION void operator()(int i) const {
    int const node = first_node + i;
    Span const span = cells.contents[node];
    Real const mass = cells.mass(node);
    Real const per_radius = 1 / cells.source_radius(node);
    Real const per_mass = mass > 0 ? 1 / mass : 0;

    Moments sum{};
    for (int k = span.first; k < span.first + span.count; ++k) {
      // What has no mass may lie far outside the radius.
      Real const share = (OfBuckets ? cells.particles[k].w : cells.mass(k)) * per_mass;
      if (share == 0) continue;
      Moments const part = moments_of(k, node, per_radius);
      terms::of_degrees<2, degree>([&]<int K>() { sum[K] += share * part[K]; });
    }

    multipole::Kind<Softened>::template write<record_degree>(
        sum, cells.records + std::ptrdiff_t{node} * cells.record_quads);
    Series::fold(sum);
    Series::pack(sum, [&](std::ptrdiff_t k, Quad<Real> const& quad) {
      cells.moments[k * cells.nodes + node] = quad;
    });
  }

  /// Of a particle or a child of unit mass, about the node's origin.
  [[nodiscard]] INFALL_FUNCTION Moments moments_of(int k, int node, Real per_radius) const {
    if constexpr (OfBuckets) {
      return terms::monomials<degree, Real>(xyz(cells.particles[k]) * -per_radius);
    } else {
      Moments moments = Series::template unpack<Real>(
          [&](std::ptrdiff_t quad) { return cells.moments[quad * cells.nodes + k]; });
      Series::rescale(moments, cells.source_radius(k) * per_radius);
      Series::m2m(moments, cells.separation(k, node) * per_radius);
      return moments;
    }
  }
};

template <class Real, int Order, bool Softened>
void sweep_up(Exec const& exec, Cells<Real>& cells, std::vector<Span> const& levels,
              Buffer<Quad<Real>>& moments, Buffer<Quad<Real>>& records) {
  std::size_t const nodes = cells.nodes;
  cells.record_quads = multipole::Kind<Softened>::quads_up_to(multipole::degree_for(Order));
  cells.moment_quads = Expansion<Order, Softened>::moment_quads;
  cells.moments = moments.reserve_with_headroom(nodes * cells.moment_quads);
  cells.records = records.reserve_with_headroom(nodes * cells.record_quads);
  if (nodes == 0) return;
  for_each_index("infall::gravity::bucket_moments", exec, cells.buckets,
                 Upward<Real, Order, Softened, true>{cells, 0});
  for (std::size_t level = 1; level < levels.size(); ++level) {
    for_each_index("infall::gravity::node_moments", exec, levels[level].count,
                   Upward<Real, Order, Softened, false>{cells, levels[level].first});
  }
}

}  // namespace

template <class Real>
void compute_moments(Exec const& exec, Cells<Real>& cells, std::vector<Span> const& levels,
                     ExpansionKind kind, Buffer<Quad<Real>>& moments, Buffer<Quad<Real>>& records) {
  with_order(Orders<Real>(), kind.order, [&]<int Order>() {
    auto* const sweep = kind.softened ? sweep_up<Real, Order, true> : sweep_up<Real, Order, false>;
    sweep(exec, cells, levels, moments, records);
  });
}

template void compute_moments(Exec const&, Cells<float>&, std::vector<Span> const&, ExpansionKind,
                              Buffer<Quad<float>>&, Buffer<Quad<float>>&);
template void compute_moments(Exec const&, Cells<double>&, std::vector<Span> const&, ExpansionKind,
                              Buffer<Quad<double>>&, Buffer<Quad<double>>&);

}  // namespace infall

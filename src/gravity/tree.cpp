#include "gravity/tree.hpp"

#include "gravity/upward.hpp"
#include "gravity/weights.hpp"

namespace infall {
namespace {

/// Takes the density around a bucket to be that within it.
template <class Real>
struct SoftenedPairs {
  Cells<Real> cells;
  double reach;

  INFALL_FUNCTION Sums<1> operator()(int bucket) const {
    double const count = cells.contents[bucket].count;
    double const ratio = reach * cells.detail[bucket].y / cells.centre[bucket].w;
    if (count < 4 || cells.residual[bucket].w == 0) return {};
    return {count * min(count * ratio * ratio * ratio, static_cast<double>(cells.bodies.count))};
  }
};

}  // namespace

template <class Real>
void Tree<Real>::build(Exec const& exec, Bodies const& bodies, TreeSettings const& settings) {
  ordering_.sort(exec, bodies, settings.bucket_size, settings.by_softening, compact_);
  hierarchy_.build(exec, ordering_, settings.bucket_size, compact_);

  static_cast<Topology&>(cells_) = hierarchy_.topology();
  cells_.bodies = bodies;
  double const extent =
      std::max({bounds().longest_side(), bodies.most_softening, settings.least_extent});
  cells_.units = settings.units.value_or(Units::fitting(extent, bodies.total_mass));
  cells_.particles = particles_.reserve(bodies.count);
  cells_.softenings = bodies.softenings != nullptr ? softenings_.reserve(bodies.count) : nullptr;
  std::size_t const nodes = cells_.nodes;
  Quad<Real>* next = geometry_.reserve_with_headroom(5 * nodes);
  for (Quad<Real>** array :
       {&cells_.origin, &cells_.residual, &cells_.centre, &cells_.half, &cells_.detail}) {
    *array = std::exchange(next, next + nodes);
  }
  measure_cells(exec, cells_, levels());
}

template <class Real>
void Tree<Real>::expand(Exec const& exec, ExpansionKind kind) {
  compute_moments(exec, cells_, levels(), kind, moments_, records_);
}

template <class Real>
void Tree<Real>::weigh(Exec const& exec, Field const& field, double source_mass) {
  weigh_cells(exec, cells_, levels(), field, source_mass, lend<std::uint16_t>(),
              weights_.reserve_with_headroom(cells_.nodes));
}

template <class Real>
double Tree<Real>::softened_neighbours(Exec const& exec, double reach) {
  if (cells_.bodies.most_softening == 0) return 0;
  Sums<1> const pairs = sum_.reduce("infall::gravity::softened_pairs", exec, cells_.buckets,
                                    SoftenedPairs<Real>{cells_, reach});
  return pairs.values[0] / cells_.bodies.count;
}

template class Tree<float>;
template class Tree<double>;

}  // namespace infall

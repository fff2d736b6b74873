#include "gravity/cells/tree.hpp"

#include "core/lone_team.hpp"
#include "core/region.hpp"
#include "gravity/cells/upward.hpp"
#include "gravity/cells/weights.hpp"

namespace infall {
namespace {

/// Takes the density around a bucket to be that within it.
template <class Real>
struct SoftenedPairs {
  Cells<Real> cells;
  double reach;

  INFALL_FUNCTION Sums<1> operator()(int bucket) const {
    double const count = cells.contents[bucket].count;
    double const ratio =
        reach * cells.interior(bucket).most_softening / cells.target_radius(bucket);
    if (count < 4 || cells.mass(bucket) == 0) return {};
    return {count * min(count * ratio * ratio * ratio, static_cast<double>(cells.bodies.count))};
  }
};

void flag_levels(Exec const& exec, Topology const& tree, std::span<Span const> levels,
                 std::uint8_t const* row_flags, std::uint8_t* node_flags) {
  for_each_in_stages(
      "infall::gravity::flag_nodes", exec, levels, KOKKOS_LAMBDA(int node) {
        Span const span = tree.contents[node];
        int any = 0;
        for (int k = span.first; k < span.first + span.count; ++k) {
          any |= node < tree.buckets ? row_flags[tree.rows[k]] : node_flags[k];
        }
        node_flags[node] = any != 0 ? 1 : 0;
      });
}

}  // namespace

template <class Real>
void Tree<Real>::build(Exec const& exec, Bodies const& bodies, TreeSettings const& settings,
                       Communicator const& ranks) {
  Region const region("infall::gravity::tree");
  cells_ = {};
  levels_.clear();
  std::optional<Box<double>> own_bounds;
  if (bodies.count > 0) {
    ordering_.sort(exec, bodies, settings.bucket_size, settings.by_softening, compact_,
                   settings.frame);
    hierarchy_.build(exec, ordering_, settings.bucket_size);
    static_cast<Topology&>(cells_) = hierarchy_.topology();
    levels_ = hierarchy_.levels();
    own_bounds = ordering_.bounds();
  }
  bounds_ = ranks.combine(own_bounds).value_or(Box<double>{});

  cells_.bodies = bodies;
  double const extent =
      std::max({bounds_.longest_side(), bodies.most_softening, settings.least_extent});
  cells_.units = settings.units.value_or(Units::fitting(extent, bodies.total_mass));
  if (bodies.count == 0) return;
  cells_.particles = particles_.reserve(bodies.count);
  cells_.softenings = bodies.softenings != nullptr ? softenings_.reserve(bodies.count) : nullptr;
  cells_.place_geometry(
      geometry_.reserve_with_headroom(std::size_t{Cells<Real>::geometry_quads} * cells_.nodes));
  measure_cells(exec, cells_, levels_, {});
}

template <class Real>
Selection Tree<Real>::refit(Exec const& exec, Bodies const& bodies, std::uint8_t const* row_flags) {
  KOKKOS_EXPECTS(bodies.count == cells_.bodies.count)
  KOKKOS_EXPECTS(bodies.most_softening == cells_.bodies.most_softening)
  Region const region("infall::gravity::refit");
  Refit const refit{row_flags, node_flags_.reserve_with_headroom(cells_.nodes)};
  cells_.bodies = bodies;
  if (bodies.count > 0) measure_cells(exec, cells_, levels_, refit);
  return select_from(exec, row_flags, 1);
}

template <class Real>
void Tree<Real>::expand(Exec const& exec, ExpansionKind kind) {
  compute_moments(exec, cells_, levels(), kind, moments_, records_);
}

template <class Real>
void Tree<Real>::weigh(Exec const& exec, Field const& field, ErrorScale const& error_scale) {
  weigh_cells(exec, cells_, levels(), field, error_scale, lend<std::uint16_t>(),
              weights_.reserve_with_headroom(cells_.nodes));
}

template <class Real>
Selection Tree<Real>::select_from(Exec const& exec, std::uint8_t const* row_flags,
                                  std::size_t level) {
  if (row_flags == nullptr || levels_.empty()) return {row_flags};
  std::uint8_t* const flags = node_flags_.reserve_with_headroom(cells_.nodes);
  flag_levels(exec, cells_, std::span(levels_).subspan(level), row_flags, flags);
  int const count = compact_.compact(exec, flags, cells_.buckets);
  return {row_flags, flags, compact_.indices(), count};
}

template <class Real>
double Tree<Real>::softened_pairs(Exec const& exec, double reach) {
  if (cells_.bodies.most_softening == 0 || cells_.buckets == 0) return 0;
  Sums<1> const pairs = sum_.reduce("infall::gravity::softened_pairs", exec, cells_.buckets,
                                    SoftenedPairs<Real>{cells_, reach});
  return pairs.values[0];
}

template class Tree<float>;
template class Tree<double>;

}  // namespace infall

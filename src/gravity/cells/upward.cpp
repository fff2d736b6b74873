#include "gravity/cells/upward.hpp"

#include "gravity/expansion/expansion.hpp"
#include "gravity/expansion/multipole.hpp"

namespace infall {
namespace {

/// A lane group takes a few nodes of a level. Each has a lane in every slice, and the slices share
/// its particles or children.
template <class Real, int Order, bool Softened, bool OfBuckets>
struct Upward {
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Series = Expansion<Order, Softened>;
  template <class T>
  using Moments = typename Series::template Moments<T>;
  static constexpr int degree = Series::moment_degree;
  static constexpr int record_degree = multipole::degree_for(Order);
  static constexpr int slices = tuning::upward_lanes(lanes::width);
  static constexpr int nodes_per_group = lanes::width / slices;

  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::upward(sizeof(Real), Order);

  Cells<Real> cells;
  Span level;

  INFALL_FUNCTION void operator()(int group, Scratch& /*scratch*/) const {
    int const nodes = min(level.count - group * nodes_per_group, int{nodes_per_group});
    Index const node =
        min(lanes::place<slices>(), Index(nodes - 1)) + (level.first + group * nodes_per_group);
    Index const first = lanes::gather(node, [&](int k) { return cells.contents[k].first; });
    Index const count = lanes::gather(node, [&](int k) { return cells.contents[k].count; });
    Quad<V> const origin = lanes::load(cells.origin, node);
    Quad<V> const residual = lanes::load(cells.residual, node);
    V const per_mass = V(1) / select(residual.w > V(0), residual.w, V(1));
    V const per_radius = V(1) / origin.w;

    Moments<V> sums;
    terms::of_degrees<2, degree>([&]<int K>() { sums[K] = Real(0); });
    INFALL_NO_UNROLL
    for (Index place = lanes::slice<slices>(); lanes::ballot(place < count) != 0;
         place = place + slices) {
      Index const part = first + min(place, count - Index(1));
      Quad<V> const stored = lanes::load(OfBuckets ? cells.particles : cells.residual, part);
      V const share = select(place < count, stored.w * per_mass, V(0));
      // What has no mass may lie far outside the radius.
      V const scale = select(share > V(0), per_radius, V(0));
      Moments<V> moments;
      if constexpr (OfBuckets) {
        moments = terms::monomials<degree, V>(xyz(stored) * -scale);
      } else {
        Quad<V> const own_origin = lanes::load(cells.origin, part);
        moments = Series::template unpack<V>([&](std::ptrdiff_t quad) {
          return lanes::load(cells.moments + quad * cells.nodes, part);
        });
        Series::rescale(moments, own_origin.w * scale);
        Series::m2m(moments,
                    ((xyz(origin) - xyz(own_origin)) + (xyz(residual) - xyz(stored))) * scale);
      }
      terms::of_degrees<2, degree>([&]<int K>() { sums[K] += share * moments[K]; });
    }

    terms::of_degrees<2, degree>([&]<int K>() { sums[K] = lanes::sum_slices<slices>(sums[K]); });
    lanes::for_each_lane(lanes::ballot(lanes::index() < Index(nodes)), [&](int lane, int) {
      Moments<Real> sum{};
      terms::of_degrees<2, degree>([&]<int K>() { sum[K] = lanes::at(sums[K], lane); });
      store(lanes::at(node, lane), sum);
    });
  }

  INFALL_FUNCTION void store(int node, Moments<Real>& sum) const {
    multipole::Kind<Softened>::template write<record_degree>(
        sum, cells.records + std::ptrdiff_t{node} * cells.record_quads);
    Series::fold(sum);
    Series::pack(sum, [&](std::ptrdiff_t k, Quad<Real> const& quad) {
      cells.moments[k * cells.nodes + node] = quad;
    });
  }

  void enqueue(char const* label, Exec const& exec) const {
    lanes::for_each_group(label, exec, (level.count - 1) / nodes_per_group + 1, *this);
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
  Upward<Real, Order, Softened, true>{cells, levels[0]}.enqueue("infall::gravity::bucket_moments",
                                                                exec);
  for (Span const level : std::span(levels).subspan(1)) {
    Upward<Real, Order, Softened, false>{cells, level}.enqueue("infall::gravity::node_moments",
                                                               exec);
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

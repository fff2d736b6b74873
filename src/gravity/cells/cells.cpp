#include "gravity/cells/cells.hpp"

#include <lanes.hpp>

namespace infall {
namespace {

using lanes::Vec;

/// A point as the sum of two Reals.
template <class Real>
struct Origin {
  Triple<Real> leading;
  Triple<Real> trailing;

  /// The point at a small `offset` from `base`.
  INFALL_FUNCTION Origin(Triple<double> const& base, Triple<Real> const& offset)
      : leading(as<Real>(base + as<double>(offset))),
        trailing(as<Real>((base - as<double>(leading)) + as<double>(offset))) {}

  [[nodiscard]] INFALL_FUNCTION Triple<Real> offset_from(Triple<double> const& base) const {
    return as<Real>((as<double>(leading) - base) + as<double>(trailing));
  }
};

/// Gathers a bucket's particles into curve order and measures them, a lane for each.
template <class Real>
struct MeasureBucket {
  using V = Vec<Real>;
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers =
      tuning::registers::measure_buckets(sizeof(Real));

  Cells<Real> cells;
  bool is_refit;
  Refit refit;

  [[nodiscard]] INFALL_FUNCTION bool takes_softenings() const {
    return cells.softenings != nullptr && !is_refit;
  }

  INFALL_FUNCTION void operator()(int bucket, Scratch& /*scratch*/) const {
    Span const span = cells.contents[bucket];
    Triple<double> const anchor =
        cells.bodies.position(cells.rows[span.first]) * cells.units.length;
    bool const is_flagged = gather(span, anchor);

    // Lanes past the end repeat the last particle, without its mass.
    auto const for_each_batch = [&](auto const& action) {
      for (int done = 0; done < span.count; done += lanes::width) {
        Vec<int> const place = lanes::index() + done;
        Vec<int> const particle = min(place, Vec<int>(span.count - 1)) + span.first;
        Quad<V> const quad = lanes::load(cells.particles, particle);
        action(done, particle, xyz(quad), select(place < Vec<int>(span.count), quad.w, V(0)));
      }
    };

    Box<V> bounds = Box<V>::around({V(0), V(0), V(0)});
    Quad<V> weighted{V(0), V(0), V(0), V(0)};
    for_each_batch([&](int, Vec<int> const&, Triple<V> const& offset, V const& mass) {
      bounds.include(Box<V>::around(offset));
      weighted = weighted + join(offset * mass, mass);
    });
    Box<Real> const box{
        {lanes::least(bounds.low.x), lanes::least(bounds.low.y), lanes::least(bounds.low.z)},
        {most(bounds.high.x), most(bounds.high.y), most(bounds.high.z)}};
    Real const mass = lanes::sum(weighted.w);
    Real const per_mass = mass > 0 ? 1 / mass : 0;
    Triple<Real> const moment{lanes::sum(weighted.x), lanes::sum(weighted.y),
                              lanes::sum(weighted.z)};
    Origin<Real> const origin(anchor, moment * per_mass);
    Triple<Real> const shift = origin.offset_from(anchor);
    Triple<Real> const centre = box.centre() - shift;
    Real const size = max(box.longest_side(), least_radius<Real>);

    V source_radius2 = Real(0);
    V target_radius2 = Real(0);
    V fourth_moment = Real(0);
    Real const shared_softening =
        static_cast<Real>(cells.bodies.most_softening * cells.units.length);
    V least_softening = shared_softening;
    V most_softening = cells.softenings != nullptr ? Real(0) : shared_softening;
    for_each_batch(
        [&](int done, Vec<int> const& particle, Triple<V> const& from_anchor, V const& m) {
          Triple<V> const offset = from_anchor - as<V>(shift);
          V const r2 = norm2(offset);
          V const relative2 = r2 * (1 / (size * size));
          source_radius2 = max(source_radius2, select(m > V(0), r2, V(0)));
          target_radius2 = max(target_radius2, norm2(offset - as<V>(centre)));
          fourth_moment += m * relative2 * relative2;
          if (takes_softenings()) {
            V const softening = lanes::load(cells.softenings, particle);
            least_softening = min(least_softening, softening);
            most_softening = max(most_softening, softening);
          }
          lanes::sync();
          lanes::store(cells.particles + span.first + done, join(offset, m), span.count - done);
        });

    Real const source_radius = max(sqrt(most(source_radius2)), least_radius<Real>);
    Real const target_radius = max(sqrt(most(target_radius2)), least_radius<Real>);
    Real const spread = size * sqrt(sqrt(lanes::sum(fourth_moment) * per_mass));
    Interior<Real> interior =
        is_refit ? cells.interior(bucket)
                 : Interior<Real>{lanes::least(least_softening), most(most_softening), 0, 0};
    interior.spread = spread;
    lanes::sync();
    lanes::for_each_lane(1, [&](int, int) {
      if (refit.row_flags != nullptr) refit.bucket_flags[bucket] = is_flagged ? 1 : 0;
      cells.origin[bucket] = join(origin.leading, source_radius);
      cells.residual[bucket] = join(origin.trailing, mass);
      cells.centre[bucket] = join(centre, target_radius);
      cells.half[bucket] = join(box.half(), is_refit ? cells.reference_acceleration(bucket) : 0);
      cells.interiors[bucket] = interior.quad();
    });
  }

  INFALL_FUNCTION static Real most(V const& values) { return -lanes::least(-values); }

  /// Returns whether a row is flagged.
  [[nodiscard]] INFALL_FUNCTION bool gather(Span span, Triple<double> const& anchor) const {
    Vec<int> flags = 0;
    // The loads are scattered, so each lane has two under way before it uses either.
    for (int done = 0; done < span.count; done += 2 * lanes::width) {
      lanes::for_each_lane(
          lanes::ballot(lanes::index() < Vec<int>(span.count - done)), [&](int lane, int) {
            int const particles[] = {span.first + done + lane,
                                     span.first + min(done + lanes::width + lane, span.count - 1)};
            int const rows[] = {cells.rows[particles[0]], cells.rows[particles[1]]};
            std::uint8_t const* const flag = refit.row_flags;
            int const flagged[] = {flag != nullptr ? flag[rows[0]] : 0,
                                   flag != nullptr ? flag[rows[1]] : 0};
            Quad<double> bodies[2];
            cells.bodies.position_mass.load_pair(rows, bodies);
            lanes::at(flags, lane) |= flagged[0] | flagged[1];
            place(particles[0], rows[0], bodies[0], anchor);
            if (done + lanes::width + lane < span.count)
              place(particles[1], rows[1], bodies[1], anchor);
          });
    }
    lanes::sync();
    return lanes::ballot(flags > Vec<int>(0)) != 0;
  }

  INFALL_FUNCTION void place(int particle, int row, Quad<double> const& body,
                             Triple<double> const& anchor) const {
    Units const units = cells.units;
    cells.particles[particle] =
        as<Real>(join(xyz(body) * units.length - anchor, body.w * units.mass));
    if (takes_softenings()) {
      cells.softenings[particle] = static_cast<Real>(cells.bodies.softenings[row] * units.length);
    }
  }
};

/// Measures nodes from their children. A lane group takes a few nodes of a level. Each has a lane
/// in every slice, and the slices share its children.
template <class Real>
struct MeasureNodes {
  using V = Vec<Real>;
  using Index = Vec<int>;
  static constexpr int slices = tuning::upward_lanes(lanes::width);
  static constexpr int nodes_per_group = lanes::width / slices;

  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::upward(sizeof(Real), 0);

  Cells<Real> cells;
  bool is_refit;
  Span level;

  struct Child {
    Index node;
    Triple<V> offset;  ///< Of its origin.
    V source_radius;
    V mass;
  };

  INFALL_FUNCTION void operator()(int group, Scratch& /*scratch*/) const {
    int const nodes = min(level.count - group * nodes_per_group, int{nodes_per_group});
    Index const node =
        min(lanes::place<slices>(), Index(nodes - 1)) + (level.first + group * nodes_per_group);
    Index const first = lanes::gather(node, [&](int k) { return cells.contents[k].first; });
    Index const count = lanes::gather(node, [&](int k) { return cells.contents[k].count; });

    // Slices past the end repeat the last child, without its mass.
    Triple<V> leading{V(0), V(0), V(0)};
    Triple<V> trailing = leading;
    auto const for_each_child = [&](auto const& action) {
      INFALL_NO_UNROLL
      for (Index place = lanes::slice<slices>(); lanes::ballot(place < count) != 0;
           place = place + slices) {
        Index const child = first + min(place, count - Index(1));
        Quad<V> const origin = lanes::load(cells.origin, child);
        Quad<V> const residual = lanes::load(cells.residual, child);
        action(Child{child, (xyz(origin) - leading) + (xyz(residual) - trailing), origin.w,
                     select(place < count, residual.w, V(0))});
      }
    };

    // Offsets from the heaviest child lose least when a light one is far away.
    Index heaviest = first;
    V most_mass = Real(0);
    for_each_child([&](Child const& child) {
      heaviest = select(child.mass > most_mass, child.node, heaviest);
      most_mass = max(most_mass, child.mass);
    });
    heaviest = least(select(most_mass == most(most_mass), heaviest, first + count));
    leading = xyz(lanes::load(cells.origin, heaviest));
    trailing = xyz(lanes::load(cells.residual, heaviest));

    Quad<V> weighted{V(0), V(0), V(0), V(0)};
    for_each_child([&](Child const& child) {
      weighted = weighted + join(child.offset * child.mass, child.mass);
    });
    V const mass = total(weighted.w);
    V const per_mass = V(1) / select(mass > V(0), mass, V(1));
    Triple<V> const base = leading;
    trailing =
        trailing + Triple<V>{total(weighted.x), total(weighted.y), total(weighted.z)} * per_mass;
    leading = base + trailing;
    trailing = (base - leading) + trailing;

    auto const box_of = [&](Child const& child) {
      Triple<V> const centre = child.offset + xyz(lanes::load(cells.centre, child.node));
      Triple<V> const half = xyz(lanes::load(cells.half, child.node));
      return Box<V>{centre - half, centre + half};
    };
    constexpr Real huge = sizeof(Real) == 4 ? 1e38 : 1e308;
    Box<V> box{{V(huge), V(huge), V(huge)}, {V(-huge), V(-huge), V(-huge)}};
    for_each_child([&](Child const& child) { box.include(box_of(child)); });
    box = {{least(box.low.x), least(box.low.y), least(box.low.z)},
           {most(box.high.x), most(box.high.y), most(box.high.z)}};
    V const size = max(box.longest_side(), V(least_radius<Real>));
    V const per_size = V(1) / size;

    // A child reaches no further than its sphere does, nor than its box's far corner.
    auto const corner_distance = [](Box<V> const& of, Triple<V> const& from) {
      return sqrt(norm2(magnitudes(of.centre() - from) + of.half()));
    };
    V source_radius = least_radius<Real>;
    V target_radius = least_radius<Real>;
    V fourth_moment = Real(0);
    V least_softening = huge;
    V most_softening = Real(0);
    for_each_child([&](Child const& child) {
      Box<V> const inner = box_of(child);
      auto const interior = Interior<V>::from(lanes::load(cells.interiors, child.node));
      V const distance = sqrt(norm2(child.offset));
      V const mass_reach =
          min(distance + child.source_radius, corner_distance(inner, {V(0), V(0), V(0)}));
      source_radius = max(source_radius, select(child.mass > V(0), mass_reach, V(0)));
      V const distance2 = (distance * per_size) * (distance * per_size);
      V const spread2 = (interior.spread * per_size) * (interior.spread * per_size);
      fourth_moment +=
          child.mass * (distance2 * (distance2 + Real(3) * spread2) + spread2 * spread2);
      V const reach =
          sqrt(norm2(inner.centre() - box.centre())) + lanes::load(cells.centre, child.node).w;
      target_radius = max(target_radius, min(reach, corner_distance(inner, box.centre())));
      least_softening = min(least_softening, interior.least_softening);
      most_softening = max(most_softening, interior.most_softening);
    });

    Quad<V> const quads[] = {join(leading, most(source_radius)), join(trailing, mass),
                             join(box.centre(), most(target_radius)), join(box.half(), V(0)),
                             Interior<V>{least(least_softening), most(most_softening),
                                         size * sqrt(sqrt(total(fourth_moment) * per_mass)), V(0)}
                                 .quad()};
    lanes::for_each_lane(lanes::ballot(lanes::index() < Index(nodes)), [&](int lane, int) {
      int const own = lanes::at(node, lane);
      cells.origin[own] = lanes::at(quads[0], lane);
      cells.residual[own] = lanes::at(quads[1], lane);
      cells.centre[own] = lanes::at(quads[2], lane);
      cells.half[own] =
          join(xyz(lanes::at(quads[3], lane)), is_refit ? cells.reference_acceleration(own) : 0);
      cells.interiors[own] = lanes::at(quads[4], lane);
    });
  }

  // Over a node's slices.
  INFALL_FUNCTION static V total(V const& parts) { return lanes::sum_slices<slices>(parts); }
  template <class T>
  INFALL_FUNCTION static T least(T const& parts) {
    return lanes::least_of_slices<slices>(parts);
  }
  INFALL_FUNCTION static V most(V const& parts) { return -least(-parts); }
};

}  // namespace

template <class Real>
void measure_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                   std::optional<Refit> const& refit) {
  bool const is_refit = refit.has_value();
  lanes::for_each_group("infall::gravity::measure_buckets", exec, cells.buckets,
                        MeasureBucket<Real>{cells, is_refit, refit.value_or(Refit{})});
  for (Span const level : std::span(levels).subspan(1)) {
    lanes::for_each_group("infall::gravity::measure_nodes", exec,
                          (level.count - 1) / MeasureNodes<Real>::nodes_per_group + 1,
                          MeasureNodes<Real>{cells, is_refit, level});
  }
}

template void measure_cells(Exec const&, Cells<float> const&, std::vector<Span> const&,
                            std::optional<Refit> const&);
template void measure_cells(Exec const&, Cells<double> const&, std::vector<Span> const&,
                            std::optional<Refit> const&);

}  // namespace infall

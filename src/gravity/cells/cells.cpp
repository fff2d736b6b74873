#include "gravity/cells/cells.hpp"

#include <lanes.hpp>

#include "core/lone_team.hpp"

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

/// Measures a node from its children, a thread for each node.
template <class Real>
struct MeasureNode {
  Cells<Real> cells;
  bool is_refit;

  INFALL_FUNCTION void operator()(int node) const {
    int const first = cells.contents[node].first;
    int const end = first + cells.contents[node].count;

    // Offsets from the heaviest child lose least when a light one is far away.
    int heaviest = first;
    for (int child = first; child < end; ++child) {
      if (cells.mass(child) > cells.mass(heaviest)) heaviest = child;
    }
    Real mass = 0;
    Triple<Real> moment{};
    for (int child = first; child < end; ++child) {
      mass += cells.mass(child);
      moment = moment + cells.separation(heaviest, child) * cells.mass(child);
    }
    Real const per_mass = mass > 0 ? 1 / mass : 0;
    Origin<Real> const origin(as<double>(xyz(cells.origin[heaviest])),
                              xyz(cells.residual[heaviest]) + moment * per_mass);
    auto const offset_of = [&](int child) {
      return (xyz(cells.origin[child]) - origin.leading) +
             (xyz(cells.residual[child]) - origin.trailing);
    };
    auto const box_of = [&](int child) {
      Triple<Real> const centre = offset_of(child) + xyz(cells.centre[child]);
      return Box<Real>{centre - xyz(cells.half[child]), centre + xyz(cells.half[child])};
    };

    Box<Real> box = box_of(first);
    for (int child = first + 1; child < end; ++child) box.include(box_of(child));
    Real const size = max(box.longest_side(), least_radius<Real>);

    // A child reaches no further than its sphere does, nor than its box's far corner.
    auto const corner_distance = [](Box<Real> const& of, Triple<Real> const& from) {
      return sqrt(norm2(magnitudes(of.centre() - from) + of.half()));
    };
    Real source_radius = least_radius<Real>;
    Real target_radius = least_radius<Real>;
    Real fourth_moment = 0;
    Interior<Real> interior = cells.interior(first);
    for (int child = first; child < end; ++child) {
      Box<Real> const inner = box_of(child);
      Real const distance = sqrt(norm2(offset_of(child)));
      Real const child_mass = cells.mass(child);
      Interior<Real> const child_interior = cells.interior(child);
      if (child_mass > 0) {
        source_radius = max(source_radius,
                            min(distance + cells.source_radius(child), corner_distance(inner, {})));
        Real const distance2 = (distance / size) * (distance / size);
        Real const spread2 = (child_interior.spread / size) * (child_interior.spread / size);
        fourth_moment += child_mass * (distance2 * (distance2 + 3 * spread2) + spread2 * spread2);
      }
      Real const reach = sqrt(norm2(inner.centre() - box.centre())) + cells.target_radius(child);
      target_radius = max(target_radius, min(reach, corner_distance(inner, box.centre())));
      interior.least_softening = min(interior.least_softening, child_interior.least_softening);
      interior.most_softening = max(interior.most_softening, child_interior.most_softening);
    }
    interior.spread = size * sqrt(sqrt(fourth_moment * per_mass));

    cells.origin[node] = join(origin.leading, source_radius);
    cells.residual[node] = join(origin.trailing, mass);
    cells.centre[node] = join(box.centre(), target_radius);
    cells.half[node] = join(box.half(), is_refit ? cells.reference_acceleration(node) : 0);
    cells.interiors[node] = interior.quad();
  }
};

}  // namespace

template <class Real>
void measure_cells(Exec const& exec, Cells<Real> const& cells, std::vector<Span> const& levels,
                   std::optional<Refit> const& refit) {
  bool const is_refit = refit.has_value();
  lanes::for_each_group("infall::gravity::measure_buckets", exec, cells.buckets,
                        MeasureBucket<Real>{cells, is_refit, refit.value_or(Refit{})});
  for_each_in_stages("infall::gravity::measure_nodes", exec, std::span(levels).subspan(1),
                     MeasureNode<Real>{cells, is_refit});
}

template void measure_cells(Exec const&, Cells<float> const&, std::vector<Span> const&,
                            std::optional<Refit> const&);
template void measure_cells(Exec const&, Cells<double> const&, std::vector<Span> const&,
                            std::optional<Refit> const&);

}  // namespace infall

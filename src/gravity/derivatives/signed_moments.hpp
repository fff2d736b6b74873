#pragma once

#include "gravity/derivatives/harmonic_tide.hpp"
#include "gravity/expansion/expansion.hpp"

namespace infall {

/// P2M and M2M for one series, with a thread for each node. Moments are per unit of the node's
/// strength. The near field reads the same quads as the far field, from the node's record, except
/// for `harmonic_tide`.
template <class Real, int Order, bool Softened>
struct SignedMoments {
  using Series = Expansion<Order, Softened, true>;
  using Moments = typename Series::template Moments<Real>;
  static constexpr int degree = Series::moment_degree;

  Cells<Real> cells;
  Charges<Real> charges;
  int series;
  int first_node;

  INFALL_FUNCTION void operator()(int i) const {
    int const node = first_node + i;
    Span const parts = cells.contents[node];
    Real const per_strength = cells.mass(node) > 0 ? 1 / cells.mass(node) : 0;
    Real const per_radius = 1 / cells.source_radius(node);
    Moments sums{};
    INFALL_NO_UNROLL
    for (int part = parts.first; part < parts.first + parts.count; ++part) {
      if (node < cells.buckets) {
        add_particle(sums, part, per_strength, per_radius);
      } else {
        add_child(sums, node, part, per_strength, per_radius);
      }
    }
    Quad<Real>* const record = cells.records + std::ptrdiff_t{node} * cells.record_quads;
    bool const is_harmonic_tide = !Softened && charges.masses == nullptr;
    if constexpr (!Softened) {
      static_assert(multipole::Harmonic::quads<harmonic_tide_degree> <= Series::moment_quads);
      if (is_harmonic_tide) multipole::Harmonic::write<harmonic_tide_degree>(sums, record);
    }
    Series::fold(sums);
    Series::pack(sums, [&](int k, Quad<Real> const& quad) {
      cells.moments[slot(k) * cells.nodes + node] = quad;
      // A halo sends the whole record, so all of it is written.
      if (!is_harmonic_tide || k >= multipole::Harmonic::quads<harmonic_tide_degree>)
        record[slot(k)] = quad;
    });
  }

  [[nodiscard]] INFALL_FUNCTION std::ptrdiff_t slot(int quad) const {
    return series * Series::moment_quads + quad;
  }

  /// A dipole's moments are a charge's, differentiated by its place.
  INFALL_FUNCTION void add_particle(Moments& sums, int k, Real per_strength,
                                    Real per_radius) const {
    Quad<Real> const particle = cells.particles[k];
    // What has no strength may lie far outside the radius.
    if (particle.w == 0) return;
    Moments const powers = terms::monomials<degree, Real>(xyz(particle) * -per_radius);
    Quad<Real> source{0, 0, 0, particle.w};
    if (charges.masses != nullptr) source.w = charges.masses[k];
    if (series == 1) source = charges.dipoles[k];
    Real const charge = source.w * per_strength;
    terms::of_degrees<0, degree>([&]<int K>() { sums[K] += charge * powers[K]; });
    if (series == 0) return;
    Triple<Real> const dipole = xyz(source) * per_strength * -per_radius;
    terms::ascending<0, 3>([&]<int Axis>() {
      terms::of_degrees<0, degree - 1>([&]<int K>() {
        sums[terms::raised<K, Axis, 1>] += dipole.template along<Axis>() * powers[K];
      });
    });
  }

  INFALL_FUNCTION void add_child(Moments& sums, int node, int child, Real per_strength,
                                 Real per_radius) const {
    Real const share = cells.mass(child) * per_strength;
    if (share == 0) return;
    Moments moments = Series::template unpack<Real>(
        [&](int k) { return cells.moments[slot(k) * cells.nodes + child]; });
    Series::rescale(moments, cells.source_radius(child) * per_radius);
    Series::m2m(moments, cells.separation(child, node) * per_radius);
    terms::of_degrees<0, degree>([&]<int K>() { sums[K] += share * moments[K]; });
  }

  static void enqueue(Exec const& exec, Cells<Real> const& cells, Charges<Real> const& charges,
                      int series, Span level) {
    for_each_index("infall::derivatives::moments", exec, level.count,
                   SignedMoments{cells, charges, series, level.first});
  }
};

}  // namespace infall

#include "analysis/haloes/profile.hpp"

#include <limits>

#include "analysis/matter_view.hpp"
#include "core/region.hpp"
#include "primitives/reduce.hpp"

namespace infall::analysis {
namespace {

/// Within fewer, one close pair could pass for the peak of the circular speed.
constexpr int least_within_peak = 10;

constexpr double nothing_bound = std::numeric_limits<double>::quiet_NaN();

/// Of a halo's bound members, as offsets and velocities are in Haloes.
struct Middle {
  Triple<double> centre;
  Triple<double> centre_of_mass;
  Triple<double> velocity;
};

struct MiddleSums {
  double members;
  WeightedSum position;
  WeightedSum velocity;
  WeightedSum dense_position;
  Highest deepest;

  INFALL_FUNCTION void include(MiddleSums const& other) {
    members += other.members;
    position.include(other.position);
    velocity.include(other.velocity);
    dense_position.include(other.dense_position);
    deepest.include(other.deepest);
  }
};

/// The deepest of point masses is in a binary, so they get the density centre of Casertano and Hut
/// (1985, ApJ 298, 80).
void find_middles(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                  double recession, bool are_point_masses, Allocation& scratch, Middle* middles) {
  reduce_each_halo<MiddleSums>(
      "infall::analysis::middles", exec, haloes, nullptr, scratch,
      KOKKOS_LAMBDA(int, int i) {
        bool const counts = bound.is_bound[i] != 0;
        Quad<double> const body = haloes.offset_mass[i];
        double const mass = counts ? body.w : 0;
        return MiddleSums{counts ? 1.0 : 0.0,
                          WeightedSum::of(mass, xyz(body)),
                          WeightedSum::of(mass, haloes.velocities[i]),
                          WeightedSum::of(mass * haloes.density_shares[i], xyz(body)),
                          {counts ? bound.depths[i] : -1, i}};
      },
      KOKKOS_LAMBDA(int halo, MiddleSums const& total) {
        Middle const middle{are_point_masses ? total.dense_position.mean()
                                             : xyz(haloes.offset_mass[total.deepest.member]),
                            total.position.mean(), total.velocity.mean()};
        middles[halo] = middle;
        double const none = nothing_bound;
        Group& group = haloes.groups[halo];
        group.bound = {0, 0, {none, none, none}, {none, none, none}, none, none, none, none};
        if (total.position.weight == 0) return;
        group.bound.members = static_cast<std::uint64_t>(total.members);
        group.bound.mass = total.position.weight;
        group.bound.centre = shifted(group.centre, middle.centre);
        group.bound.velocity = shifted({}, middle.velocity - middle.centre_of_mass * recession);
      });
}

/// J |E|^(1/2) / (G M^(5/2)) (Peebles 1969, ApJ 155, 393), from the means of J and E per mass.
void find_spins(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                Middle const* middles, double pull, Allocation& scratch) {
  using Motion = Both<WeightedSum, Sums<1>>;
  reduce_each_halo<Motion>(
      "infall::analysis::spins", exec, haloes, nullptr, scratch,
      KOKKOS_LAMBDA(int halo, int i) {
        if (bound.is_bound[i] == 0) return Motion{};
        double const mass = haloes.offset_mass[i].w;
        Triple<double> const r = xyz(haloes.offset_mass[i]) - middles[halo].centre_of_mass;
        Triple<double> const v = haloes.velocities[i] - middles[halo].velocity;
        return Motion{WeightedSum::of(mass, cross(r, v)),
                      {{0.5 * mass * (norm2(v) - pull * bound.depths[i])}}};
      },
      KOKKOS_LAMBDA(int halo, Motion const& total) {
        double const mass = total.first.weight;
        if (mass == 0) return;
        haloes.groups[halo].bound.spin =
            length(total.first.mean()) * sqrt(abs(total.second.values[0]) / mass) / (pull * mass);
      });
}

/// By halo and then by radius, with the unbound last.
void key_by_radius(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                   Middle const* middles, std::uint64_t* keys, int* members) {
  for_each_index(
      "infall::analysis::radius_keys", exec, haloes.members, KOKKOS_LAMBDA(int i) {
        int const halo = haloes.halo_of[i];
        double const square = bound.is_bound[i] != 0
                                  ? norm2(xyz(haloes.offset_mass[i]) - middles[halo].centre)
                                  : HUGE_VAL;
        keys[i] = static_cast<std::uint64_t>(halo) << bits_below_halo |
                  std::bit_cast<std::uint64_t>(square) >> (63 - bits_below_halo);
        members[i] = i;
      });
}

/// A halo's bound mass is about 2^60 quanta. The sums wrap, but their differences are right.
void sum_outwards(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                  int const* order, std::uint64_t* before) {
  for_each_index(
      "infall::analysis::shell_quanta", exec, haloes.members + 1, KOKKOS_LAMBDA(int k) {
        before[k] = 0;
        if (k == haloes.members || bound.is_bound[order[k]] == 0) return;
        double const mass = haloes.offset_mass[order[k]].w;
        if (mass > 0)
          before[k] = static_cast<std::uint64_t>(
              mass / haloes.groups[haloes.halo_of[k]].bound.mass * 0x1p60);
      });
  sum_earlier(exec, before, haloes.members + 1);
}

/// The haloes' bound members, from their centres outwards.
struct Outwards {
  Haloes haloes;
  Middle const* middles;
  int const* order;
  std::uint64_t const* before;

  [[nodiscard]] INFALL_FUNCTION double radius(int halo, int k) const {
    return length(xyz(haloes.offset_mass[order[k]]) - middles[halo].centre);
  }
  /// Up to and with the member at place k.
  [[nodiscard]] INFALL_FUNCTION std::uint64_t quanta(int halo, int k) const {
    return before[k + 1] - before[haloes.starts[halo]];
  }
};

void find_radii(Exec const& exec, Outwards const& outwards, double pull, Allocation& scratch) {
  reduce_each_halo<Highest>(
      "infall::analysis::radii", exec, outwards.haloes, nullptr, scratch,
      KOKKOS_LAMBDA(int halo, int k) {
        auto const members = static_cast<int>(outwards.haloes.groups[halo].bound.members);
        int const within = k + 1 - outwards.haloes.starts[halo];
        if (within > members || within < min(members, int{least_within_peak}))
          return Highest{-1, k};
        return Highest{
            static_cast<double>(outwards.quanta(halo, k)) * 0x1p-60 / outwards.radius(halo, k), k};
      },
      KOKKOS_LAMBDA(int halo, Highest const& peak) {
        BoundPart& part = outwards.haloes.groups[halo].bound;
        if (part.members == 0) return;
        part.peak_speed = sqrt(pull * part.mass * peak.value);
        part.peak_radius = outwards.radius(halo, peak.member);
        int const first = outwards.haloes.starts[halo];
        int const last = first + static_cast<int>(part.members) - 1;
        std::uint64_t const all = outwards.quanta(halo, last);
        int const half =
            partition_point(first, last, [&](int k) { return 2 * outwards.quanta(halo, k) < all; });
        part.half_mass_radius = outwards.radius(halo, half);
      });
}

}  // namespace

void describe_bound_parts(Exec const& exec, Haloes const& haloes, BoundMembers const& bound,
                          Binding const& binding, bool are_point_masses) {
  Region const region("infall::analysis::bound_parts");
  double const pull = binding.gravitational_constant / binding.expansion;
  Allocation scratch("infall::analysis::chunk_sums");
  Buffer<Middle> middles("infall::analysis::middles");
  find_middles(exec, haloes, bound, binding.expansion * binding.hubble_rate, are_point_masses,
               scratch, middles.reserve(haloes.haloes));
  find_spins(exec, haloes, bound, middles.data(), pull, scratch);

  SortedKeys by_radius;
  by_radius.reserve(haloes.members + 1);
  key_by_radius(exec, haloes, bound, middles.data(), by_radius.keys(), by_radius.values());
  by_radius.sort(exec, haloes.members, key_bits(haloes));
  std::uint64_t* const before = by_radius.keys();
  sum_outwards(exec, haloes, bound, by_radius.values(), before);
  find_radii(exec, {haloes, middles.data(), by_radius.values(), before}, pull, scratch);
  fence(exec);
}

}  // namespace infall::analysis

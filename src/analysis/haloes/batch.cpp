#include "analysis/haloes/batch.hpp"

#include <limits>

#include "primitives/reduce.hpp"
#include "tree/neighbour_tree.hpp"

namespace infall::analysis {
namespace {

constexpr double no_sphere = std::numeric_limits<double>::quiet_NaN();

/// The members as they arrived, by their places in the haloes.
struct Arrivals {
  Member const* members;
  int const* order;

  INFALL_FUNCTION Member const& operator[](int i) const { return members[order[i]]; }
};

void key_members(Exec const& exec, Member const* arrived, int count, int first_group,
                 std::uint64_t* keys, int* places) {
  for_each_index(
      "infall::analysis::key_members", exec, count, KOKKOS_LAMBDA(int k) {
        auto const halo = static_cast<std::uint64_t>(arrived[k].group - first_group);
        keys[k] = halo << bits_below_halo | arrived[k].row;
        places[k] = k;
      });
}

void find_densest(Exec const& exec, Segments const& segments, Arrivals const& arrivals,
                  Allocation& scratch, Group* groups, double* peak_densities) {
  using Tally = Both<Sums<1>, Highest>;
  reduce_each_halo<Tally>(
      "infall::analysis::densest", exec, segments, nullptr, scratch,
      KOKKOS_LAMBDA(int, int i) {
        return Tally{{{arrivals[i].position_mass.w}}, {arrivals[i].density, i}};
      },
      KOKKOS_LAMBDA(int halo, Tally const& total) {
        Member const& densest = arrivals[total.second.member];
        Group group{};
        group.members = segments.size(halo);
        group.mass = total.first.values[0];
        group.densest = densest.row;
        group.centre = {densest.position_mass.x, densest.position_mass.y, densest.position_mass.z};
        group.core_radius = densest.core_radius;
        group.sphere_mass = group.sphere_radius = no_sphere;
        groups[halo] = group;
        peak_densities[halo] = densest.density;
      });
}

struct PlaceMember {
  Arrivals arrivals;
  int first_group;
  Group const* groups;
  double const* peak_densities;
  Metric metric;
  double recession;  ///< a H.

  int* halo_of;
  Quad<double>* offset_mass;
  Triple<double>* velocities;
  double* softenings;
  double* density_shares;

  INFALL_FUNCTION void operator()(int i) const {
    Member const& member = arrivals[i];
    auto const halo = static_cast<int>(member.group - first_group);
    Vector3 const& centre = groups[halo].centre;
    Triple<double> const offset = metric.nearest_image(
        xyz(member.position_mass) - Triple<double>{centre[0], centre[1], centre[2]});
    halo_of[i] = halo;
    offset_mass[i] = join(offset, member.position_mass.w);
    velocities[i] = member.velocity + offset * recession;
    softenings[i] = member.softening;
    density_shares[i] =
        member.density < peak_densities[halo] ? member.density / peak_densities[halo] : 1;
  }
};

void find_centres_of_mass(Exec const& exec, Haloes const& haloes, Arrivals const& arrivals,
                          Allocation& scratch) {
  using Moments = Both<WeightedSum, WeightedSum>;
  reduce_each_halo<Moments>(
      "infall::analysis::centres_of_mass", exec, haloes, nullptr, scratch,
      KOKKOS_LAMBDA(int halo, int i) {
        double const mass = haloes.groups[halo].mass;
        double const weight = mass > 0 ? haloes.offset_mass[i].w / mass : 1;
        return Moments{WeightedSum::of(weight, xyz(haloes.offset_mass[i])),
                       WeightedSum::of(weight, arrivals[i].velocity)};
      },
      KOKKOS_LAMBDA(int halo, Moments const& total) {
        Group& group = haloes.groups[halo];
        group.centre_of_mass = shifted(group.centre, total.first.mean());
        group.velocity = shifted({}, total.second.mean());
      });
}

}  // namespace

Haloes Batch::arrange(Member const* arrived, int first_group, std::span<std::uint64_t const> sizes,
                      GroupOptions const& options) {
  std::vector<int> starts{0};
  std::vector<int> chunk_starts{0};
  for (std::uint64_t const size : sizes) {
    starts.push_back(starts.back() + static_cast<int>(size));
    chunk_starts.push_back(chunk_starts.back() + static_cast<int>(size - 1) / Segments::chunk_size +
                           1);
  }
  int const count = starts.back();
  Haloes const haloes{{static_cast<int>(sizes.size()), count, chunk_starts.back(),
                       starts_.upload(exec_, starts), chunk_starts_.upload(exec_, chunk_starts)},
                      groups_.reserve(sizes.size()),
                      halo_of_.reserve(count),
                      offset_mass_.reserve(count),
                      velocities_.reserve(count),
                      softenings_.reserve(count),
                      density_shares_.reserve(count)};

  order_.reserve(count);
  key_members(exec_, arrived, count, first_group, order_.keys(), order_.values());
  order_.sort(exec_, count, key_bits(haloes));
  Arrivals const arrivals{arrived, order_.values()};
  find_densest(exec_, haloes, arrivals, scratch_, haloes.groups,
               peak_densities_.reserve(sizes.size()));
  double const recession =
      options.binding ? options.binding->expansion * options.binding->hubble_rate : 0;
  for_each_index(
      "infall::analysis::place_members", exec_, count,
      PlaceMember{arrivals, first_group, haloes.groups, peak_densities_.data(),
                  metric_of(options.box), recession, halo_of_.data(), offset_mass_.data(),
                  velocities_.data(), softenings_.data(), density_shares_.data()});
  find_centres_of_mass(exec_, haloes, arrivals, scratch_);
  return haloes;
}

}  // namespace infall::analysis

#include "setup/start/softening.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/ranks/communicator.hpp"
#include "io/particles/edit.hpp"
#include "io/refuse.hpp"
#include "models/cosmological/lattice.hpp"
#include "setup/gravity.hpp"

namespace infall::setup {
namespace {

struct TypeCensus {
  struct Entry {
    std::uint64_t unsoftened = 0;
    double lightest = HUGE_VAL;  ///< Of those with mass.
  };
  std::array<Entry, 256> types;
  double mass = 0;
  bool has_softening = false;

  void include(TypeCensus const& other) {
    for (std::size_t type = 0; type < types.size(); ++type) {
      types[type].unsoftened += other.types[type].unsoftened;
      types[type].lightest = std::min(types[type].lightest, other.types[type].lightest);
    }
    mass += other.mass;
    has_softening = has_softening || other.has_softening;
  }
};

TypeCensus take_census(Particles const& share, Communicator const& ranks) {
  TypeCensus own;
  for (std::size_t row = 0; row < share.size(); ++row) {
    TypeCensus::Entry& entry = own.types[share.type(row)];
    entry.unsoftened += share.softenings.empty() || share.softenings[row] == 0 ? 1 : 0;
    if (share.masses[row] > 0) entry.lightest = std::min(entry.lightest, share.masses[row]);
    own.mass += share.masses[row];
  }
  own.has_softening = std::ranges::any_of(share.softenings, [](double eps) { return eps > 0; });
  return ranks.combine(own);
}

double cosmic_density(SimulationSettings const& settings, double mass) {
  if (auto const box = box_of(settings.box)) return mass / (*box)[0] / (*box)[1] / (*box)[2];
  return 3 / (8 * std::numbers::pi) * *settings.omega_matter * std::pow(*settings.hubble, 2) /
         *settings.gravitational_constant;
}

/// A quarter of the spacing at the typical distance from the centre.
double suggested_softening(Particles const& share, Communicator const& ranks) {
  Vector3 const centre = io::centre_of_mass(share, ranks).position;
  double sum_of_logs = 0;
  for (auto const& [x, y, z] : share.positions) {
    double const radius = std::hypot(x - centre[0], y - centre[1], z - centre[2]);
    if (radius > 0) sum_of_logs += std::log(radius);
  }
  double const count = ranks.sum(static_cast<double>(share.size()));
  return 0.25 * std::exp(ranks.sum(sum_of_logs) / count) / std::cbrt(count);
}

}  // namespace

void settle_softening(SimulationSettings& settings, Snapshot const& snapshot,
                      Communicator const& ranks, Notes& notes, std::string_view input_name) {
  if (settings.softening || !(settings.is_comoving() || snapshot.is_collisionless)) return;
  TypeCensus const census = take_census(snapshot.particles, ranks);
  std::vector<int> bare_types;
  double lightest = HUGE_VAL;
  for (int type = 0; type < std::ssize(census.types); ++type) {
    lightest = std::min(lightest, census.types[type].lightest);
    if (census.types[type].unsoftened > 0 && !settings.type_softening.contains(type)) {
      bare_types.push_back(type);
    }
  }
  bool const are_zeros_meant = census.has_softening && !snapshot.is_collisionless;
  if (are_zeros_meant || bare_types.empty() || census.mass == 0) return;
  bool const is_partly_softened = census.has_softening || !settings.type_softening.empty();

  if (!settings.is_comoving()) {
    io::refuse(
        "{} states no softening{}; give one, such as --softening {:.2g}, or --softening 0 if its "
        "particles are point masses",
        input_name,
        is_partly_softened ? fmt::format(" for type {}", fmt::join(bare_types, ", ")) : "",
        suggested_softening(snapshot.particles, ranks));
  }
  // Each type has the spacing of a lattice of its particles at the mean density, as in a zoom.
  double const density = cosmic_density(settings, census.mass);
  bool const is_for_all = bare_types.size() == 1 && !is_partly_softened;
  for (int const type : bare_types) {
    double const mass = census.types[type].lightest;
    double const length =
        std::cbrt((mass < HUGE_VAL ? mass : lightest) / density) / models::spacings_per_softening;
    (is_for_all ? settings.softening.emplace() : settings.type_softening[type]) = length;
    notes.add("note: {} states no softening, so {} {:.4g}, which is 1/{} of the spacing",
              input_name, is_for_all ? "it gets" : fmt::format("type {} gets", type), length,
              models::spacings_per_softening);
  }
}

}  // namespace infall::setup

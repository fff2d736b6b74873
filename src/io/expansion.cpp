#include "io/expansion.hpp"

#include <cmath>
#include <utility>

#include "io/refuse.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

void check_expansion_factor(double a) {
  if (a > 0 && std::isfinite(a)) return;
  refuse("the time of a cosmological snapshot is its expansion factor, so it cannot be {}", a);
}

void scale_velocities(Particles& particles, double factor) {
  if (factor == 1) return;
  for (Vector3& velocity : particles.velocities) {
    for (double& component : velocity) component *= factor;
  }
}

bool is_stated(double value) { return value > 0 && std::isfinite(value); }

VelocityConvention convention_of_file(Snapshot const& snapshot) {
  if (snapshot.format == "tipsy") return VelocityConvention::tipsy;
  bool const is_gadget_like = snapshot.format == "gadget" || snapshot.format == "hdf5";
  return is_gadget_like && !snapshot.stores_peculiar_velocities ? VelocityConvention::gadget
                                                                : VelocityConvention::peculiar;
}

}  // namespace

double velocity_factor(Snapshot const& snapshot, VelocityConvention convention) {
  if (!snapshot.cosmological) return 1;
  check_expansion_factor(snapshot.time);
  if (convention == VelocityConvention::peculiar) return 1;
  return convention == VelocityConvention::tipsy ? snapshot.time : std::sqrt(snapshot.time);
}

void set_cosmological(Snapshot& snapshot, bool cosmological) {
  if (snapshot.cosmological == cosmological) return;
  if (cosmological) check_expansion_factor(snapshot.time);
  snapshot.cosmological = cosmological;
  double const factor = velocity_factor(snapshot, convention_of_file(snapshot));
  scale_velocities(snapshot.particles, factor / snapshot.velocity_factor);
  snapshot.velocity_factor = factor;
}

void state_little_h(Snapshot& snapshot, double little_h) {
  snapshot.little_h = little_h;
  if (!snapshot.cosmological || !snapshot.units) return;
  if (std::exchange(snapshot.units_without_h, false)) {
    snapshot.units->length_in_cm *= little_h;
    snapshot.units->mass_in_g *= little_h;
  }
}

void derive_hubble_constant(Snapshot& snapshot) {
  if (!snapshot.cosmology || !snapshot.units || snapshot.units_without_h) return;
  snapshot.cosmology->hubble_constant = hubble_constant_in(*snapshot.units);
}

void describe_expansion(Snapshot& snapshot, GadgetExpansion const& header) {
  if (is_stated(header.omega_matter) && std::isfinite(header.omega_lambda)) {
    snapshot.cosmology = {.omega_matter = header.omega_matter, .omega_lambda = header.omega_lambda};
  }
  // Other runs store a redshift of 0, whatever their time.
  bool const agree = std::abs(snapshot.time * (1 + header.redshift) - 1) < 1e-2;
  bool const reached_today = snapshot.cosmology && snapshot.box &&
                             std::abs(snapshot.time * (1 + header.redshift) - 1) < 1e-6;
  snapshot.cosmological =
      header.comoving.value_or((agree && std::abs(header.redshift) > 1e-6) || reached_today);
  if (!header.comoving && header.redshift > 0 && !agree) {
    snapshot.notes.push_back(fmt::format(
        "the redshift {} does not go with the time {}, so the file is taken as not cosmological",
        header.redshift, snapshot.time));
  }
  if (is_stated(header.little_h)) state_little_h(snapshot, header.little_h);
  derive_hubble_constant(snapshot);
  snapshot.velocity_factor = velocity_factor(snapshot, convention_of_file(snapshot));
}

void apply_velocity_factor(Snapshot& snapshot) {
  scale_velocities(snapshot.particles, snapshot.velocity_factor);
}

}  // namespace infall::io

#include "io/particles/rescale.hpp"

#include <algorithm>
#include <cstring>

#include "io/external_text.hpp"

namespace infall::io {
namespace {

std::optional<Powers> powers_of_field(std::string_view name) {
  if (name == "Radius" || name == "SmoothingLength" || name == "SmoothingLengths") {
    return powers::length;
  }
  if (name == "InternalEnergy" || name == "InternalEnergies") return powers::potential;
  if (name == "Density" || name == "Densities") return powers::density;
  if (name == "Temperature" || name == "Metallicity") return powers::none;
  return std::nullopt;
}

template <class Real>
void multiply_bytes(std::vector<char>& bytes, double factor) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Real)) {
    Real value;
    std::memcpy(&value, &bytes[at], sizeof(Real));
    value = static_cast<Real>(value * factor);
    std::memcpy(&bytes[at], &value, sizeof(Real));
  }
}

}  // namespace

std::vector<std::string> rescale(Snapshot& snapshot, UnitSystem const& factors) {
  auto const scale = [&](auto& values, Powers powers) {
    double const factor = powers.size_in(factors);
    for (double& value : values) value *= factor;
  };
  Particles& particles = snapshot.particles;
  for (Vector3& x : particles.positions) scale(x, powers::length);
  for (Vector3& v : particles.velocities) scale(v, powers::speed);
  scale(particles.masses, powers::mass);
  scale(particles.softenings, powers::length);
  if (snapshot.box) scale(*snapshot.box, powers::length);
  for (auto& limit : snapshot.max_physical_softening) limit.second *= factors.length_in_cm;
  if (!snapshot.cosmological) snapshot.time *= powers::time.size_in(factors);
  if (auto& g = snapshot.gravitational_constant) *g *= powers::gravity.size_in(factors);
  if (snapshot.cosmology) snapshot.cosmology->hubble_constant *= powers::frequency.size_in(factors);
  for (ExternalField& field : snapshot.external_fields) rescale(field, factors);

  std::vector<std::string> unknown;
  for (auto& [name, values] : particles.columns) {
    if (auto const known = powers_of_field(name)) {
      scale(values, *known);
    } else {
      unknown.push_back(name);
    }
  }
  for (ExtraField& field : snapshot.fields) {
    if (field.kind != NumberKind::float32 && field.kind != NumberKind::float64) continue;
    auto const known = powers_of_field(field.name);
    if (!known && std::ranges::count(unknown, field.name) == 0) unknown.push_back(field.name);
    if (!known) continue;
    (field.kind == NumberKind::float32
         ? multiply_bytes<float>
         : multiply_bytes<double>)(field.bytes, known->size_in(factors));
  }
  return unknown;
}

}  // namespace infall::io

#include "io/hdf5_metadata.hpp"

#include <cmath>

#include "io/hdf5.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/text_fields.hpp"

namespace infall::io {
namespace {

/// CODATA 2018, in cm^3 / (g s^2).
constexpr double newton_constant_cgs = 6.67430e-8;

/// The first positive value under one of `names`, in the groups where the codes keep such values.
std::optional<double> find_positive(h5::Handle const& file,
                                    std::initializer_list<char const*> names) {
  for (char const* group : {"Header", "Parameters", "Units"}) {
    for (char const* name : names) {
      auto const value = h5::read_number(file, group, name);
      if (value && *value > 0 && std::isfinite(*value)) return value;
    }
  }
  return std::nullopt;
}

std::optional<double> find_gravitational_constant(h5::Handle const& file) {
  if (auto const own = h5::read_number(file, "Infall", "GravitationalConstant")) return own;
  if (auto const swift = h5::read_number(file, "PhysicalConstants/InternalUnits", "newton_G")) {
    return swift;
  }
  if (auto const stated = find_positive(file, {"GravityConstantInternal"})) return stated;

  auto const length =
      find_positive(file, {"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"});
  auto const mass =
      find_positive(file, {"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"});
  auto const speed = find_positive(file, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  auto const time = find_positive(file, {"Unit time in cgs (U_t)"});
  if (!length || !mass) return std::nullopt;
  if (speed) return newton_constant_cgs * *mass / (*length * *speed * *speed);
  if (time) return newton_constant_cgs * *mass * *time * *time / std::pow(*length, 3);
  return std::nullopt;
}

template <class Enum>
std::optional<Enum> read_choice(h5::Handle const& file, char const* name) {
  auto const text = h5::read_text(file, "Infall", name);
  if (!text) return std::nullopt;
  auto const value = named<Enum>(*text);
  if (!value) refuse("the {} {} is unknown to this version of Infall", name, in_quotes(*text));
  return value;
}

}  // namespace

Snapshot read_hdf5_metadata(h5::Handle const& file) {
  auto const version = h5::read_number(file, "Infall", "FormatVersion");
  if (version && *version > snapshot_format_version) {
    refuse("the snapshot has format version {}, and this Infall reads up to {}; use a newer one",
           *version, snapshot_format_version);
  }
  Snapshot snapshot{.time = h5::read_number(file, "Header", "Time").value_or(0),
                    .gravitational_constant = find_gravitational_constant(file),
                    .kernel = read_choice<Kernel>(file, "Kernel"),
                    .pair_softening = read_choice<PairSoftening>(file, "PairSoftening"),
                    .cosmological = h5::read_number(file, "Header", "Redshift").value_or(0) > 0,
                    .format = "hdf5"};
  std::vector<double> const box = h5::read_numbers(file, "Header", "BoxSize");
  if (!box.empty() && box[0] > 0) {
    snapshot.box =
        box.size() == 3 ? Vector3{box[0], box[1], box[2]} : Vector3{box[0], box[0], box[0]};
  }
  return snapshot;
}

}  // namespace infall::io

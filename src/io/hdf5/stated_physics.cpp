#include "io/hdf5/stated_physics.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace infall::io {
namespace {

/// GADGET-4 and AREPO record their build options.
bool was_built_with(h5::Handle const& file, AttributeNames options) {
  return std::ranges::any_of(
      options, [&](char const* option) { return h5::has_attribute(file, "Config", option); });
}

std::optional<bool> find_periodicity(h5::Handle const& file, Code code) {
  if (was_built_with(file, {"GRAVITY_NOT_PERIODIC"})) return false;
  auto flag = read_setting(file, "Parameters", "InitialConditions:periodic");
  if (!flag) flag = find_any(file, {"PeriodicBoundariesOn"});
  if (flag) return *flag != 0;
  if (was_built_with(file, {"PERIODIC"})) return true;
  if (code == Code::gadget4 && h5::exists(file, "Config")) return false;
  return std::nullopt;
}

/// AREPO multiplies a side of `BoxSize` by a build option, and GADGET-4 halves it so many times.
void stretch_box(h5::Handle const& file, Vector3& box) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::string const option = std::string("LONG_") + "XYZ"[axis];
    box[axis] *= read_setting(file, "Config", option.c_str()).value_or(1);
    box[axis] /= std::exp2(read_setting(file, "Config", (option + "_BITS").c_str()).value_or(0));
  }
}

/// Without the densities that it goes with, a snapshot has no place for it.
void read_dark_energy(h5::Handle const& file, Snapshot& snapshot, std::vector<std::string>& found) {
  double const w0 = find_any(file, {"w_0", "w0", "DarkEnergyConstantW"}).value_or(-1);
  double const wa = find_any(file, {"w_a", "wa"}).value_or(0);
  bool const has_dark_energy =
      find_any(file, {"Omega_lambda", "OmegaLambda", "Omega_Lambda"}).value_or(1) != 0;
  if (!has_dark_energy || (std::abs(w0 + 1) <= 1e-6 && std::abs(wa) <= 1e-6)) return;
  if (snapshot.cosmology && snapshot.cosmology->omega_lambda != 0) {
    snapshot.cosmology->w0 = w0;
    snapshot.cosmology->wa = wa;
  } else {
    found.push_back(
        fmt::format("dark energy of no stated density with w0 = {:g} and wa = {:g}", w0, wa));
  }
}

void add_neutrinos(h5::Handle const& file, Code code, std::vector<std::string>& found) {
  if (find_positive(file, {"Omega_nu_0", "Omega_nu", "OmegaNu", "N_nu"}) ||
      (code == Code::swift && h5::exists(file, "PartType6/Coordinates"))) {
    found.emplace_back("massive neutrinos");
  }
}

void add_unsupported_forces(h5::Handle const& file, std::vector<std::string>& found) {
  auto const add = [&](bool is_stated, char const* physics) {
    if (is_stated) found.emplace_back(physics);
  };
  add(was_built_with(file, {"EXTERNALGRAVITY", "STATICNFW", "STATICISO", "STATICHQ"}) ||
          h5::read_number(file, "Policy", "external gravity").value_or(0) != 0 ||
          find_positive(file, {"Vertical_Gravity_Strength"}),
      "another code's external potential");
  add(was_built_with(file, {"GRAVITY_TALLBOX"}), "a box that is periodic along only two axes");
  add(was_built_with(file, {"ONEDIMS", "TWODIMS"}) ||
          h5::read_number(file, "Header", "Dimension").value_or(3) != 3,
      "fewer than three dimensions");
  add(was_built_with(file, {"MODGRAV"}) || find_positive(file, {"DM_ScalarBeta"}),
      "modified gravity");
  add(was_built_with(file, {"SIDM"}) || find_positive(file, {"DM_InteractionCrossSection"}),
      "self-interacting dark matter");
  add(find_positive(file, {"ScalarField_hbar_over_mass"}).has_value(), "fuzzy dark matter");
}

}  // namespace

void read_stated_physics(h5::Handle const& file, Code code, Snapshot& snapshot) {
  snapshot.periodic = find_periodicity(file, code);
  if (snapshot.box) stretch_box(file, *snapshot.box);
  std::vector<std::string> unsupported;
  if (snapshot.cosmological) {
    read_dark_energy(file, snapshot, unsupported);
    add_neutrinos(file, code, unsupported);
  }
  add_unsupported_forces(file, unsupported);
  snapshot.unsupported_physics = fmt::format("{}", fmt::join(unsupported, ", and "));
}

}  // namespace infall::io

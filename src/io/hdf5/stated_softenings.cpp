#include "io/hdf5/stated_softenings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/hdf5/attributes.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

/// Beyond so many Plummer-equivalent lengths, the cubic spline's force is Newtonian.
constexpr double spline_extent = 2.8;
/// More types or softening classes than any build of GADGET-4 or AREPO has.
constexpr int max_classes = 32;

struct Lengths {
  double comoving = 0;
  double max_physical = 0;  ///< 0 for no limit.

  [[nodiscard]] double in_force(Snapshot const& snapshot) const {
    if (!snapshot.cosmological || !(max_physical > 0)) return comoving;
    return std::min(comoving, max_physical / snapshot.time);
  }
};

void state_lengths(StatedSoftenings& stated, int type, Lengths const& lengths,
                   Snapshot const& snapshot) {
  stated.by_type[type] = lengths.in_force(snapshot);
  if (snapshot.cosmological && lengths.max_physical > 0) {
    stated.max_physical[type] = lengths.max_physical;
  }
}

/// `word` is "Class" in GADGET-4's names, and "Type" in AREPO's.
StatedSoftenings read_classes(h5::Handle const& file, char const* word, Snapshot const& snapshot) {
  auto const parameter = [&](std::string const& name) {
    return h5::read_number(file, "Parameters", name.c_str());
  };
  StatedSoftenings stated;
  std::vector<Lengths> classes;
  for (int k = 0; k < max_classes; ++k) {
    auto const comoving = parameter(fmt::format("SofteningComoving{}{}", word, k));
    if (!comoving) break;
    classes.push_back(
        {*comoving, parameter(fmt::format("SofteningMaxPhys{}{}", word, k)).value_or(0)});
    double const length = classes.back().in_force(snapshot);
    if (length > 0) stated.classes.push_back(length);
  }
  double const mask = read_setting(file, "Config", "INDIVIDUAL_GRAVITY_SOFTENING").value_or(0);
  for (int type = 0; type < max_classes; ++type) {
    std::string const name = fmt::format("Softening{}OfPartType{}", word, type);
    auto const index = parameter(name);
    if (!index) continue;
    if (!(*index >= 0 && *index < static_cast<double>(classes.size()))) {
      refuse("{} is {}, but the file states no such softening", name, *index);
    }
    state_lengths(stated, type, classes[static_cast<std::size_t>(*index)], snapshot);
    if (type == 1 || std::fmod(std::ldexp(mask, -type), 2) < 1) continue;
    stated.types_by_mass.push_back(type);
    stated.max_physical.erase(type);
  }
  return stated;
}

/// Files converted from GADGET-2 and -3 may keep their parameters, which name the types.
StatedSoftenings read_named_types(h5::Handle const& file, Snapshot const& snapshot) {
  StatedSoftenings stated;
  int type = 0;
  for (char const* word : {"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"}) {
    std::string const name = std::string("Softening") + word;
    if (auto const comoving = find_any(file, {name.c_str()})) {
      double const limit = find_any(file, {(name + "MaxPhys").c_str()}).value_or(0);
      state_lengths(stated, type, {*comoving, limit}, snapshot);
    }
    ++type;
  }
  return stated;
}

StatedSoftenings read_gizmo_extents(h5::Handle const& file) {
  // By Kernel_Function_ID, from 1: minus the potential at the centre of a kernel of unit extent.
  constexpr std::array extents{2.0, 2.5,       spline_extent, 1199.0 / 384, 239.0 / 70,
                               3.0, 55.0 / 16, 775.0 / 312,   245.0 / 64};
  double const kernel = find_any(file, {"Kernel_Function_ID"}).value_or(3);
  if (!(kernel >= 1 && kernel <= static_cast<double>(extents.size()))) {
    refuse("GIZMO's kernel {} is unknown, and so are the softenings", kernel);
  }
  StatedSoftenings stated{.dataset_factor = extents.at(static_cast<std::size_t>(kernel) - 1)};
  int type = 0;
  for (double const extent :
       h5::read_numbers(file, "Header", "Fixed_ForceSoftening_Keplerian_Kernel_Extent")) {
    stated.by_type[type++] = extent / stated.dataset_factor;
  }
  return stated;
}

/// Early versions have one length for all species, and some names have two spaces before the unit.
double swift_length(h5::Handle const& file, char const* kind, char const* species) {
  for (char const* word : {species, ""}) {
    for (char const* gap : {" ", "  "}) {
      std::string const name = fmt::format(
          "{} {}softening length (Plummer equivalent){}[internal units]", kind, word, gap);
      if (auto const length = h5::read_number(file, "GravityScheme", name.c_str())) {
        return *length * swift_internal_units(file).length;
      }
    }
  }
  return 0;
}

StatedSoftenings read_swift_species(h5::Handle const& file, Snapshot const& snapshot) {
  StatedSoftenings stated;
  int type = 0;
  for (char const* species :
       {"baryon ", "DM ", "DM ", "baryon ", "baryon ", "baryon ", "neutrino "}) {
    Lengths lengths{swift_length(file, "Comoving", species),
                    swift_length(file, "Maximal physical", species)};
    if (!snapshot.cosmological) {
      lengths.comoving = lengths.max_physical > 0 ? lengths.max_physical : lengths.comoving;
    } else if (!(lengths.comoving > 0)) {
      lengths.comoving = lengths.max_physical / snapshot.time;
    }
    if (lengths.comoving > 0) state_lengths(stated, type, lengths, snapshot);
    ++type;
  }
  // The background of a zoom has its own comoving lengths, with no limit.
  stated.max_physical.erase(2);
  return stated;
}

void read_own_limits(h5::Handle const& file, StatedSoftenings& stated) {
  int type = 0;
  for (double const limit : h5::read_numbers(file, "Infall", "MaxPhysicalSoftening")) {
    if (limit > 0) stated.max_physical[type] = limit;
    ++type;
  }
}

}  // namespace

StatedSoftenings read_stated_softenings(h5::Handle const& file, Snapshot const& snapshot) {
  StatedSoftenings stated;
  switch (code_of(file)) {
    case Code::swift:
      stated = read_swift_species(file, snapshot);
      break;
    case Code::gizmo:
      stated = read_gizmo_extents(file);
      break;
    case Code::arepo:
      stated = read_classes(file, "Type", snapshot);
      stated.dataset_factor = spline_extent;
      break;
    case Code::gadget4:
      stated = read_classes(file, "Class", snapshot);
      break;
    case Code::unknown:
      stated = read_named_types(file, snapshot);
      break;
    case Code::infall:
      break;
  }
  read_own_limits(file, stated);
  return stated;
}

void soften_by_mass(Particles& particles, StatedSoftenings const& stated,
                    Communicator const& ranks) {
  if (stated.types_by_mass.empty() || stated.classes.empty() || !stated.by_type.contains(1)) return;
  double mass = 0;
  double count = 0;
  for (std::size_t row = 0; row < particles.masses.size(); ++row) {
    if (particles.type(row) != 1) continue;
    mass += particles.masses[row];
    ++count;
  }
  double const usual_mass = ranks.sum(mass) / ranks.sum(count);
  if (!(usual_mass > 0)) return;
  for (std::size_t row = 0; row < particles.masses.size(); ++row) {
    if (std::ranges::count(stated.types_by_mass, particles.type(row)) == 0) continue;
    double const wanted = stated.by_type.at(1) * std::cbrt(particles.masses[row] / usual_mass);
    particles.softenings[row] = std::ranges::min(
        stated.classes, {}, [&](double length) { return std::abs(std::log(length / wanted)); });
  }
}

}  // namespace infall::io

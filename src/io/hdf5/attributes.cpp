#include "io/hdf5/attributes.hpp"

#include <cmath>

#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

template <class Predicate>
std::optional<double> find_value(h5::Handle const& file, AttributeNames names,
                                 Predicate is_wanted) {
  for (char const* group : {"Header", "Parameters", "RuntimePars", "Units", "Cosmology"}) {
    for (char const* name : names) {
      auto const value = h5::read_number(file, group, name);
      if (value && std::isfinite(*value) && is_wanted(*value)) return value;
    }
  }
  return std::nullopt;
}

bool follows_swift(h5::Handle const& file) {
  if (h5::has_attribute(file, "Cosmology", "Cosmological run") || h5::exists(file, "Policy")) {
    return true;
  }
  // A start has only SWIFT's names for the units, or else the attribute that no other code reads.
  if (find_any(file, {"UnitLength_in_cm", "UnitLength_In_CGS"})) return false;
  return read_swift_units(file, "Units") ||
         (h5::has_attribute(file, "Header", "Dimension") && !find_any(file, {"HubbleParam"}));
}

}  // namespace

Code code_of(h5::Handle const& file) {
  if (h5::has_attribute(file, "Infall", "FormatVersion")) return Code::infall;
  if (follows_swift(file)) return Code::swift;
  if (find_any(file, {"GIZMO_version", "UnitLength_In_CGS", "Kernel_Function_ID"})) {
    return Code::gizmo;
  }
  if (find_any(file, {"SofteningComovingType0", "Composition_vector_length"}) ||
      h5::has_attribute(file, "Config", "VORONOI")) {
    return Code::arepo;
  }
  return find_any(file, {"SofteningComovingClass0", "Hubble"}) ? Code::gadget4 : Code::unknown;
}

std::optional<double> find_any(h5::Handle const& file, AttributeNames names) {
  return find_value(file, names, [](double) { return true; });
}

std::optional<double> find_positive(h5::Handle const& file, AttributeNames names) {
  return find_value(file, names, [](double value) { return value > 0; });
}

std::optional<double> read_setting(h5::Handle const& file, char const* group, char const* name) {
  if (auto const number = h5::read_number(file, group, name)) return number;
  auto const text = h5::read_text(file, group, name);
  return text ? parse_number(trimmed(*text)) : std::nullopt;
}

std::optional<UnitSystem> read_swift_units(h5::Handle const& file, char const* group) {
  double const length = h5::read_number(file, group, "Unit length in cgs (U_L)").value_or(0);
  double const mass = h5::read_number(file, group, "Unit mass in cgs (U_M)").value_or(0);
  double const time = h5::read_number(file, group, "Unit time in cgs (U_t)").value_or(0);
  if (!(length > 0 && mass > 0 && time > 0 && std::isfinite(length + mass + time))) {
    return std::nullopt;
  }
  return UnitSystem{length, mass, length / time};
}

InternalUnits swift_internal_units(h5::Handle const& file) {
  auto const internal = read_swift_units(file, "InternalCodeUnits");
  auto const stored = read_swift_units(file, "Units");
  if (!internal || !stored) return {};
  return {internal->length_in_cm / stored->length_in_cm, internal->mass_in_g / stored->mass_in_g,
          internal->velocity_in_cm_per_s / stored->velocity_in_cm_per_s};
}

}  // namespace infall::io

#include "python/convert.hpp"

#include <fmt/ranges.h>

#include "io/external_text.hpp"
#include "io/names.hpp"
#include "io/particles/column_fields.hpp"
#include "io/refuse.hpp"

namespace infall::python {
namespace {

template <class Enum>
std::optional<Enum> enum_from(nb::handle word) {
  if (word.is_none()) return std::nullopt;
  std::string const name = text_from(word);
  if (auto const value = io::named<Enum>(name)) return value;
  io::refuse("'{}' is not one of {}", name, fmt::join(io::names<Enum>, ", "));
}

template <class Enum>
nb::object word_of(std::optional<Enum> value) {
  return value ? to_python(io::name_of(*value)) : nb::none();
}

/// Raises Python's own TypeError for what is not a number.
double real_from(nb::handle number) { return nb::cast<double>(nb::float_(number)); }

std::optional<double> optional_real_from(nb::handle number) {
  return number.is_none() ? std::nullopt : std::optional(real_from(number));
}

bool truth_from(nb::handle value) { return static_cast<bool>(nb::bool_(value)); }

void read_stated_physics(nb::dict const& record, Snapshot& snapshot) {
  if (nb::object const stated = record["periodic"]; !stated.is_none()) {
    snapshot.periodic = truth_from(stated);
  }
  for (auto const [type, limit] : nb::cast<nb::dict>(record["max_physical_softening"])) {
    snapshot.max_physical_softening[nb::cast<int>(type)] = real_from(limit);
  }
  snapshot.physical_softening_from = optional_real_from(record["physical_softening_from"]);
  for (nb::handle const text : nb::cast<nb::tuple>(record["external_fields"])) {
    snapshot.external_fields.push_back(io::parse_external(text_from(text), "external_fields"));
  }
  snapshot.is_collisionless = truth_from(record["is_collisionless"]);
  snapshot.unsupported_physics = text_from(record["unsupported_physics"]);
}

void add_stated_physics(nb::dict& record, Snapshot const& snapshot) {
  record["periodic"] = snapshot.periodic;
  nb::dict const limits;
  for (auto const& [type, limit] : snapshot.max_physical_softening) limits[nb::int_(type)] = limit;
  record["max_physical_softening"] = limits;
  record["physical_softening_from"] = snapshot.physical_softening_from;
  nb::list fields;
  for (ExternalField const& field : snapshot.external_fields)
    fields.append(to_python(io::text_of(field)));
  record["external_fields"] = fields;
  record["is_collisionless"] = snapshot.is_collisionless;
  record["unsupported_physics"] = to_python(snapshot.unsupported_physics);
}

nb::object tuple_of(Vector3 const& vector) {
  return nb::make_tuple(vector[0], vector[1], vector[2]);
}

}  // namespace

std::string text_from(nb::handle text) {
  PyObject* encoded = nullptr;
  // Refuses a zero byte, which would cut a name short.
  if (PyUnicode_FSConverter(text.ptr(), static_cast<void*>(&encoded)) == 0)
    throw nb::python_error();
  return nb::steal<nb::bytes>(encoded).c_str();
}

nb::object to_python(std::string const& text) {
  PyObject* const decoded = PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text));
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::list to_python(std::vector<std::string> const& lines) {
  nb::list list;
  for (std::string const& line : lines) list.append(to_python(line));
  return list;
}

Snapshot snapshot_from(nb::dict const& record) {
  Snapshot snapshot{.particles = {.positions = rows_from<Vector3, double>(record["positions"]),
                                  .masses = rows_from<double>(record["masses"]),
                                  .velocities = rows_from<Vector3, double>(record["velocities"]),
                                  .softenings = rows_from<double>(record["softenings"]),
                                  .ids = rows_from<std::uint64_t>(record["ids"]),
                                  .types = rows_from<std::uint8_t>(record["types"])},
                    .time = optional_real_from(record["time"]).value_or(0),
                    .gravitational_constant = optional_real_from(record["G"]),
                    .kernel = enum_from<Kernel>(record["kernel"]),
                    .pair_softening = enum_from<PairSoftening>(record["pair_softening"]),
                    .box = nb::cast<std::optional<Vector3>>(record["box"]),
                    .cosmological = truth_from(record["cosmological"]),
                    .little_h = optional_real_from(record["little_h"]),
                    .units_without_h = truth_from(record["units_without_h"]),
                    .format = text_from(record["format"]),
                    .stores_peculiar_velocities = truth_from(record["stores_peculiar_velocities"])};
  read_stated_physics(record, snapshot);
  if (nb::object const radii = record["radii"]; !radii.is_none()) {
    snapshot.particles.columns[radius_column] = rows_from<double>(radii);
  }
  if (nb::object const stated = record["cosmology"]; !stated.is_none()) {
    snapshot.cosmology = {real_from(stated[0]), real_from(stated[1]), real_from(stated[2]),
                          real_from(stated[3]), real_from(stated[4]), real_from(stated[5])};
  }
  if (nb::object const stated = record["units"]; !stated.is_none()) {
    snapshot.units = {real_from(stated[0]), real_from(stated[1]), real_from(stated[2])};
  }
  return snapshot;
}

nb::dict to_python(Snapshot snapshot) {
  Particles& particles = snapshot.particles;
  nb::dict record;
  io::take_column(particles, snapshot.fields, radius_column);
  if (particles.columns.contains(radius_column)) {
    record["radii"] = array_of<double>(std::move(particles.columns[radius_column]));
  }
  record["positions"] = array_of<double>(std::move(particles.positions));
  record["masses"] = array_of<double>(std::move(particles.masses));
  record["velocities"] = array_of<double>(std::move(particles.velocities));
  record["softenings"] = array_of<double>(std::move(particles.softenings));
  record["ids"] = array_of<std::uint64_t>(std::move(particles.ids));
  record["types"] = array_of<std::uint8_t>(std::move(particles.types));
  record["time"] = snapshot.time;
  record["G"] = snapshot.gravitational_constant;
  record["kernel"] = word_of(snapshot.kernel);
  record["pair_softening"] = word_of(snapshot.pair_softening);
  record["box"] = snapshot.box;
  record["cosmological"] = snapshot.cosmological;
  record["little_h"] = snapshot.little_h;
  record["units_without_h"] = snapshot.units_without_h;
  record["format"] = to_python(snapshot.format);
  record["stores_peculiar_velocities"] = snapshot.stores_peculiar_velocities;
  add_stated_physics(record, snapshot);
  if (auto const& stated = snapshot.cosmology) {
    record["cosmology"] =
        nb::make_tuple(stated->omega_matter, stated->omega_lambda, stated->omega_radiation,
                       stated->hubble_constant, stated->w0, stated->wa);
  }
  if (auto const& stated = snapshot.units) {
    record["units"] =
        nb::make_tuple(stated->length_in_cm, stated->mass_in_g, stated->velocity_in_cm_per_s);
  }
  return record;
}

nb::dict to_python(ErrorPercentiles const& errors) {
  nb::dict record;
  record["samples"] = errors.samples;
  record["median"] = errors.median;
  record["p90"] = errors.p90;
  record["p99"] = errors.p99;
  record["max"] = errors.max;
  return record;
}

nb::dict to_python(Diagnostics const& totals) {
  nb::dict record;
  record["kinetic_energy"] = totals.kinetic_energy;
  record["potential_energy"] = totals.potential_energy;
  record["external_energy"] = totals.external_energy;
  record["field_work"] = totals.field_work;
  record["escaped_energy"] = totals.escaped_energy;
  record["energy_error"] = totals.energy_error;
  record["mass"] = totals.mass;
  record["count"] = totals.count;
  record["momentum"] = tuple_of(totals.momentum);
  record["angular_momentum"] = tuple_of(totals.angular_momentum);
  return record;
}

}  // namespace infall::python

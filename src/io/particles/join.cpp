#include "io/particles/join.hpp"

#include <cmath>
#include <limits>

#include "io/external_text.hpp"
#include "io/file/input_file.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

using Notes = std::vector<std::string>;
using Counts = std::vector<std::uint64_t>;

/// Codes round their constants differently.
bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(a); }

bool nearly_equal(Vector3 const& a, Vector3 const& b) {
  return nearly_equal(a[0], b[0]) && nearly_equal(a[1], b[1]) && nearly_equal(a[2], b[2]);
}

void check_same_units(Snapshot const& snapshot, Snapshot const& other) {
  auto const& own = snapshot.gravitational_constant;
  auto const& theirs = other.gravitational_constant;
  if (own.has_value() != theirs.has_value()) {
    refuse("only one of the two states G; state it for the other with --units or -G");
  }
  if (own && theirs && !nearly_equal(*own, *theirs)) {
    refuse("it has G = {}, not {}; bring both into the same units first", *theirs, *own);
  }
  auto const sizes = [](UnitSystem const& units) {
    return Vector3{units.length_in_cm, units.mass_in_g, units.velocity_in_cm_per_s};
  };
  if (snapshot.units && other.units && !nearly_equal(sizes(*snapshot.units), sizes(*other.units))) {
    refuse("it has other units of length, mass or velocity; bring both into the same units first");
  }
}

void check_same_expansion(Snapshot const& snapshot, Snapshot const& other) {
  if (snapshot.cosmological != other.cosmological) {
    refuse("only one of the two is cosmological, so their velocities differ in kind");
  }
  if (!snapshot.cosmological) return;
  if (!nearly_equal(snapshot.time, other.time)) {
    refuse("its expansion factor is {}, not {}; join snapshots of one time", other.time,
           snapshot.time);
  }
  auto const& own = snapshot.cosmology;
  auto const& theirs = other.cosmology;
  if (own && theirs &&
      !(nearly_equal(own->omega_matter, theirs->omega_matter) &&
        nearly_equal(own->omega_lambda, theirs->omega_lambda) &&
        nearly_equal(own->w0, theirs->w0) && nearly_equal(own->wa, theirs->wa))) {
    refuse("it has another cosmology; state the same for both with convert first");
  }
}

void merge_boundaries(Snapshot& snapshot, Snapshot const& other) {
  auto const wraps = [](Snapshot const& one) {
    return one.box && one.periodic.value_or(one.cosmological);
  };
  if (wraps(snapshot) && wraps(other) && !nearly_equal(*snapshot.box, *other.box)) {
    refuse("it has another periodic box; state the same for both with convert --box first");
  }
  if (other.box && (!snapshot.box || (wraps(other) && !wraps(snapshot)))) {
    snapshot.box = other.box;
    snapshot.periodic = other.periodic;
  }
}

void merge_physics(Snapshot& snapshot, Snapshot const& other) {
  for (auto const& [type, limit] : other.max_physical_softening) {
    if (nearly_equal(snapshot.max_physical_softening.emplace(type, limit).first->second, limit))
      continue;
    refuse(
        "it limits the softening of type {} to another length; give one of them --softening first",
        type);
  }
  if (snapshot.external_fields.empty()) {
    snapshot.external_fields = other.external_fields;
  } else if (!other.external_fields.empty() &&
             text_of(other.external_fields) != text_of(snapshot.external_fields)) {
    refuse("it has other external fields; convert one of the two to .csv, which drops them");
  }
  snapshot.is_collisionless = snapshot.is_collisionless || other.is_collisionless;
  std::string& unsupported = snapshot.unsupported_physics;
  if (unsupported.find(other.unsupported_physics) == std::string::npos) {
    unsupported += (unsupported.empty() ? "" : ", and ") + other.unsupported_physics;
  }
}

void merge_metadata(Snapshot& snapshot, Snapshot const& other, Notes& notes) {
  check_same_expansion(snapshot, other);
  check_same_units(snapshot, other);
  merge_boundaries(snapshot, other);
  merge_physics(snapshot, other);
  if (!snapshot.units) snapshot.units_without_h = other.units_without_h;
  if (snapshot.time != other.time) {
    notes.push_back(fmt::format("its time {} gives way to {}", other.time, snapshot.time));
  }
  auto const adopt = [&](auto member) {
    if (!(snapshot.*member)) snapshot.*member = other.*member;
  };
  adopt(&Snapshot::kernel);
  adopt(&Snapshot::pair_softening);
  adopt(&Snapshot::physical_softening_from);
  adopt(&Snapshot::cosmology);
  adopt(&Snapshot::little_h);
  adopt(&Snapshot::units);
}

/// Sends equal ids to one rank, and sorts them there.
Counts meeting_ids(Counts ids, Communicator const& ranks) {
  auto const home = [&](std::uint64_t id) { return id % ranks.size(); };
  Counts counts(ranks.size());
  for (std::uint64_t const id : ids) ++counts[home(id)];
  std::ranges::sort(ids, {}, home);
  ids = ranks.exchange(ids, counts);
  std::ranges::sort(ids);
  return ids;
}

void separate_ids(Counts const& ids, Counts& others, Notes& notes, Communicator const& ranks) {
  auto const first = extent_of(ids, ranks);
  auto const second = extent_of(others, ranks);
  if (!first || !second || first->most < second->least || second->most < first->least) return;
  Counts const known = meeting_ids(ids, ranks);
  auto const is_known = [&](std::uint64_t id) { return std::ranges::binary_search(known, id); };
  if (!ranks.any(std::ranges::any_of(meeting_ids(others, ranks), is_known))) return;

  if (second->most - second->least >= std::numeric_limits<std::uint64_t>::max() - first->most) {
    refuse("both have some of the same ids, which are too large to be raised apart");
  }
  std::uint64_t const raise = first->most + 1 - second->least;
  for (std::uint64_t& id : others) id += raise;
  notes.push_back(fmt::format("its ids are raised by {}, since some were in use", raise));
}

void widen_to_double(ExtraField& field) {
  ExtraField wide{field.name, field.type, NumberKind::float64, field.columns};
  for (std::size_t k = 0; k < field.rows() * field.columns; ++k) wide.append(field.real(k));
  field = std::move(wide);
}

ExtraField* find_same(std::vector<ExtraField>& fields, ExtraField const& like) {
  auto const found = std::ranges::find_if(fields, [&](ExtraField const& field) {
    return field.type == like.type && field.name == like.name;
  });
  return found == fields.end() ? nullptr : &*found;
}

/// Gives `snapshot` every field that `other` has, and both the same kind of number in it.
void match_fields(Snapshot& snapshot, Snapshot& other, Notes& notes, Communicator const& ranks) {
  for (ExtraField& theirs : other.fields) {
    if (ExtraField* const own = find_same(snapshot.fields, theirs)) {
      if (own->columns != theirs.columns) refuse("the two differ in the columns of {}", own->name);
      if (own->kind == theirs.kind) continue;
      widen_to_double(*own);
      widen_to_double(theirs);
      continue;
    }
    std::size_t const rows = std::ranges::count(snapshot.particles.types, theirs.type);
    snapshot.fields.push_back({theirs.name, theirs.type, theirs.kind, theirs.columns,
                               std::vector<char>(rows * theirs.row_bytes())});
    if (!ranks.any(rows > 0)) continue;
    notes.push_back(fmt::format("only one of the two has {} for type {}; the other's is 0",
                                theirs.name, theirs.type));
  }
}

/// Moves the rows to the ranks that have them among `total` rows, of which `before` come first.
void redistribute(Snapshot& snapshot, std::uint64_t before, std::uint64_t total,
                  Communicator const& ranks) {
  if (ranks.size() == 1) return;
  Particles& particles = snapshot.particles;
  Share const own{before + place_of(particles.size(), ranks).first, particles.size()};
  std::vector<Share> leaving(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    leaving[rank] = overlap(own, share_of(total, rank, ranks.size()));
  }
  Counts counts(ranks.size());
  for (ExtraField& field : snapshot.fields) {
    std::ranges::transform(leaving, counts.begin(), [&](Share const& rows) {
      auto const types = std::span(particles.types).subspan(rows.first, rows.count);
      return std::ranges::count(types, field.type) * field.row_bytes();
    });
    field.bytes = ranks.exchange(field.bytes, counts);
  }
  std::ranges::transform(leaving, counts.begin(), &Share::count);
  auto const send = [&](auto&... columns) { ((columns = ranks.exchange(columns, counts)), ...); };
  if (ranks.any(!particles.softenings.empty())) send(particles.softenings);
  send(particles.positions, particles.velocities, particles.masses, particles.ids, particles.types);
}

}  // namespace

std::vector<std::string> join(Snapshot& snapshot, Snapshot other, Communicator const& ranks) {
  Notes notes;
  Particles& first = snapshot.particles;
  Particles& second = other.particles;
  std::uint64_t const before = ranks.sum<std::uint64_t>(first.size());
  std::uint64_t const total = before + ranks.sum<std::uint64_t>(second.size());
  check_particle_count(total, ranks.size());
  merge_metadata(snapshot, other, notes);
  separate_ids(first.ids, second.ids, notes, ranks);
  match_fields(snapshot, other, notes, ranks);
  match_fields(other, snapshot, notes, ranks);
  if (ranks.any(!first.softenings.empty()) != ranks.any(!second.softenings.empty())) {
    notes.emplace_back("only one of the two has softenings; the other's are 0");
    first.softenings.resize(first.size());
    second.softenings.resize(second.size());
  }

  redistribute(snapshot, 0, total, ranks);
  redistribute(other, before, total, ranks);
  auto const append = [](auto& column, auto const& more) {
    column.reserve(column.size() + more.size());
    column.insert(column.end(), more.begin(), more.end());
  };
  append(first.positions, second.positions);
  append(first.velocities, second.velocities);
  append(first.masses, second.masses);
  append(first.softenings, second.softenings);
  append(first.ids, second.ids);
  append(first.types, second.types);
  for (ExtraField& field : snapshot.fields)
    append(field.bytes, find_same(other.fields, field)->bytes);
  return notes;
}

}  // namespace infall::io

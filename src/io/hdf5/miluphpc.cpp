#include "io/hdf5/miluphpc.hpp"

#include <fmt/ranges.h>

#include <map>

#include "io/file/input_file.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

void read_vectors(Hdf5Source const& source, char const* name, Slice const& slice,
                  std::size_t dimensions, std::vector<Vector3>& vectors) {
  reserve_rows(slice.rows.count, vectors);
  vectors.resize(slice.rows.count);
  auto* const packed = reinterpret_cast<double*>(vectors.data());
  source.read_reals(name, slice, dimensions, packed);
  for (std::size_t row = vectors.size(); dimensions < 3 && row-- > 0;) {
    Vector3 vector{};
    std::copy_n(packed + row * dimensions, dimensions, vector.begin());
    vectors[row] = vector;
  }
}

void read_miluphpc_fields(Hdf5Source const& source, Slice const& slice, Snapshot& snapshot) {
  // The particles' own columns, and what describes the run or its division between ranks.
  constexpr std::array<std::string_view, 12> others{
      "m",      "x",           "v",
      "time",   "key",         "proc",
      "ranges", "hilbertKey",  "hilbertRanges",
      "COM",    "totalEnergy", "totalAngularMomentum"};
  std::map<std::string, std::string> const usual_names{
      {"rho", "Density"}, {"p", "Pressure"}, {source.has("e") ? "e" : "u", "InternalEnergy"}};
  for (std::string const& name : h5::dataset_names(source.file(), "/")) {
    if (std::ranges::count(others, name) > 0) continue;
    auto field = source.describe_field(name, slice.stored);
    if (!field) {
      snapshot.skipped.push_back(name);
      continue;
    }
    source.append_to(*field, name, slice);
    field->type = static_cast<std::uint8_t>(slice.type);
    if (usual_names.contains(name)) field->name = usual_names.at(name);
    snapshot.fields.push_back(*std::move(field));
  }
}

Snapshot read_miluphpc_share(Hdf5Source const& source, ReadOptions const& options,
                             Communicator const& ranks) {
  std::vector<hsize_t> const shape = source.shape("x");
  std::size_t const dimensions = shape.size() == 2 ? shape[1] : 1;
  if (shape.empty() || shape.size() > 2 || dimensions == 0 || dimensions > 3) {
    refuse("/x has the shape ({}), but needs a row of 1 to 3 numbers a particle",
           fmt::join(shape, ", "));
  }
  check_particle_count(shape[0], ranks.size());
  source.check_positions("x", shape[0], dimensions);
  if (!options.mass && !source.has("m")) {
    refuse("this miluphpc file has no masses; give --mass, the mass of each particle");
  }
  bool const is_gas = source.has("sml") || source.has("rho") || source.has("materialId");
  Slice const slice{
      .type = is_gas ? 0U : 1U, .stored = shape[0], .rows = own_share(shape[0], ranks)};

  Snapshot snapshot{.is_collisionless = true, .format = "miluphpc"};
  Particles& particles = snapshot.particles;
  read_vectors(source, "x", slice, dimensions, particles.positions);
  if (source.has("v")) read_vectors(source, "v", slice, dimensions, particles.velocities);
  if (!options.mass) {
    reserve_rows(particles.size(), particles.masses);
    particles.masses.resize(particles.size());
    source.read_reals("m", slice, 1, particles.masses.data());
  }
  if (is_gas) particles.types.assign(particles.size(), 0);
  if (options.with_fields) read_miluphpc_fields(source, slice, snapshot);
  if (source.has("time")) {
    h5::Handle const time = h5::open_dataset(source.file(), "time");
    if (h5::shape_of(time).empty()) {
      h5::check_status(
          H5Dread(time.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &snapshot.time));
    } else {
      source.read_reals("time", {.stored = h5::shape_of(time)[0], .rows = {0, 1}}, 1,
                        &snapshot.time);
    }
  }
  snapshot.notes.emplace_back(
      "miluphpc's files do not state G; for a run in SI units it is 6.6743e-11");
  return snapshot;
}

}  // namespace

bool is_miluphpc(Hdf5Source const& source) { return source.has("x") && !source.has("Header"); }

Snapshot read_miluphpc(Hdf5Source const& source, ReadOptions const& options,
                       Communicator const& ranks) {
  return together(ranks, [&] { return read_miluphpc_share(source, options, ranks); });
}

}  // namespace infall::io

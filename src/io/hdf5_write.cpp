#include <algorithm>
#include <infall/runtime.hpp>

#include "io/hdf5.hpp"
#include "io/hdf5_object.hpp"

namespace infall::io {
namespace {

constexpr std::size_t gadget_types = 6;
constexpr std::size_t batch_rows = std::size_t{1} << 16;

std::vector<std::uint64_t> count_by_type(Particles const& particles) {
  std::vector<std::uint64_t> counts(gadget_types);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    auto const type = static_cast<std::size_t>(particles.type(row));
    if (type >= counts.size()) counts.resize(type + 1);
    ++counts[type];
  }
  return counts;
}

/// No cosmology is written: yt and pynbody take its mere presence as a cosmological run.
void write_header(h5::Handle const& file, Snapshot const& snapshot,
                  std::vector<std::uint64_t> const& counts) {
  std::vector<std::uint32_t> low_words;
  std::vector<std::uint32_t> high_words;
  for (std::uint64_t const count : counts) {
    low_words.push_back(static_cast<std::uint32_t>(count));
    high_words.push_back(static_cast<std::uint32_t>(count >> 32));
  }
  h5::Handle const header = h5::create_group(file, "Header");
  h5::write_numbers(header, "NumPart_ThisFile", low_words);
  h5::write_numbers(header, "NumPart_Total", low_words);
  h5::write_numbers(header, "NumPart_Total_HighWord", high_words);
  h5::write_numbers(header, "MassTable", std::vector<double>(counts.size()));
  h5::write_number(header, "Time", snapshot.time);
  h5::write_number(header, "Redshift", 0.0);
  h5::write_number(header, "NumFilesPerSnapshot", std::int32_t{1});
  h5::write_number(header, "Flag_Entropy_ICs", std::uint32_t{0});
  h5::write_number(header, "Flag_DoublePrecision", std::int32_t{1});

  Vector3 const box = snapshot.box.value_or(Vector3{});
  if (box[0] == box[1] && box[0] == box[2]) {
    h5::write_number(header, "BoxSize", box[0]);
  } else {
    h5::write_numbers(header, "BoxSize", std::vector(box.begin(), box.end()));
  }
}

void write_own_group(h5::Handle const& file, Snapshot const& snapshot,
                     Provenance const& provenance) {
  h5::Handle const own = h5::create_group(file, "Infall");
  h5::write_number(own, "FormatVersion", std::int32_t{snapshot_format_version});
  h5::write_text(own, "Version", version());
  if (snapshot.gravitational_constant) {
    h5::write_number(own, "GravitationalConstant", *snapshot.gravitational_constant);
  }
  if (snapshot.kernel) h5::write_text(own, "Kernel", name_of(*snapshot.kernel));
  if (snapshot.pair_softening) {
    h5::write_text(own, "PairSoftening", name_of(*snapshot.pair_softening));
  }
  h5::Handle const settings = h5::create_group(own, "Settings");
  for (auto const& [name, value] : provenance) h5::write_text(settings, name.c_str(), value);
}

/// The group of one type's particles.
class TypeGroup {
 public:
  TypeGroup(h5::Handle const& file, Particles const& particles, int type, std::uint64_t count)
      : group_(h5::create_group(file, "PartType" + std::to_string(type))),
        particles_(&particles),
        type_(type),
        count_(count) {}

  /// Gathers `value(row)` of this type's rows into a dataset, a batch at a time.
  template <class ValueOfRow>
  void write(char const* name, ValueOfRow value) const {
    using Value = decltype(value(0));
    constexpr bool is_vector = std::is_same_v<Value, Vector3>;
    hid_t const type = h5::native_type<std::conditional_t<is_vector, double, Value>>();
    h5::Handle dataset = h5::create_dataset(group_, name, type, count_, is_vector ? 3 : 1);
    std::vector<Value> batch;
    std::uint64_t written = 0;
    for (std::size_t row = 0; written < count_; ++row) {
      if (particles_->type(row) != type_) continue;
      batch.push_back(value(row));
      if (batch.size() < batch_rows && written + batch.size() < count_) continue;
      h5::write_rows(dataset, type, written, batch.size(), batch.data());
      written += batch.size();
      batch.clear();
    }
    dataset.close();
  }

 private:
  h5::Handle group_;
  Particles const* particles_;
  int type_;
  std::uint64_t count_;
};

void write_fields(TypeGroup const& group, Particles const& particles,
                  std::span<Force const> forces) {
  group.write("Coordinates", [&](std::size_t row) { return particles.positions[row]; });
  group.write("Velocities", [&](std::size_t row) {
    return particles.velocities.empty() ? Vector3{} : particles.velocities[row];
  });
  group.write("Masses", [&](std::size_t row) { return particles.masses[row]; });
  group.write("ParticleIDs", [&](std::size_t row) { return particles.id(row); });
  if (!particles.softenings.empty()) {
    group.write("Softenings", [&](std::size_t row) { return particles.softenings[row]; });
  }
  if (!std::ranges::is_sorted(particles.types)) {
    group.write("InputRows", [](std::size_t row) { return std::uint64_t{row}; });
  }
  if (!forces.empty()) {
    group.write("Acceleration", [&](std::size_t row) { return forces[row].acceleration; });
    group.write("Potential", [&](std::size_t row) { return forces[row].potential; });
  }
}

}  // namespace

void write_hdf5(std::filesystem::path const& path, Snapshot const& snapshot,
                std::span<Force const> forces, Provenance const& provenance) {
  std::vector<std::uint64_t> const counts = count_by_type(snapshot.particles);
  h5::Handle file = h5::create_file(path);
  write_header(file, snapshot, counts);
  write_own_group(file, snapshot, provenance);
  for (std::size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] == 0) continue;
    TypeGroup const group(file, snapshot.particles, static_cast<int>(type), counts[type]);
    write_fields(group, snapshot.particles, forces);
  }
  file.close();
}

}  // namespace infall::io

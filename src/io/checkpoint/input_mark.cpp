#include "io/checkpoint/input_mark.hpp"

#include <algorithm>
#include <array>

#include "io/checkpoint/layout.hpp"
#include "io/particles/type_rows.hpp"
#include "io/ranks.hpp"

// Marks are sums of checksums, since a sum does not depend on how its terms are divided.
namespace infall::io {
namespace {

constexpr std::uint64_t marked_chunk_bytes = std::uint64_t{1} << 22;

template <class Value>
std::uint64_t mark_of_value(Value const& value, std::uint64_t seed) {
  return checkpoint::checksum({reinterpret_cast<char const*>(&value), sizeof(value)}, seed);
}

std::array<double, 7> state_in_row(Particles const& particles, std::size_t row) {
  auto const [x, y, z] = particles.positions[row];
  auto const [vx, vy, vz] = particles.velocities.empty() ? Vector3{} : particles.velocities[row];
  return {particles.masses[row], x, y, z, vx, vy, vz};
}

std::uint64_t mark_of_rows(Snapshot const& share) {
  Particles const& particles = share.particles;
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    std::array<std::uint64_t, 2> const label{
        global_id(particles, row, {share.first_row, share.total}),
        static_cast<std::uint64_t>(particles.type(row))};
    std::uint64_t mark = mark_of_value(label, 0);
    mark = mark_of_value(state_in_row(particles, row), mark);
    mark = mark_of_value(particles.softenings.empty() ? 0 : particles.softenings[row], mark);
    for (auto const& column : particles.columns) mark = mark_of_value(column.second[row], mark);
    sum += mark;
  }
  return sum;
}

std::uint64_t mark_of_field(ExtraField const& field) {
  std::uint64_t const seed = checkpoint::checksum(field.name, field.type);
  std::uint64_t sum = 0;
  for (std::size_t row = 0; field.columns > 0 && row < field.rows(); ++row) {
    sum += checkpoint::checksum({&field.bytes[row * field.row_bytes()], field.row_bytes()}, seed);
  }
  return sum;
}

std::uint64_t mark_of_description(Snapshot const& snapshot) {
  auto const [x, y, z] = snapshot.box.value_or(Vector3{});
  Cosmology const cosmology = snapshot.cosmology.value_or(Cosmology{0, 0, 0, 0});
  auto const [matter, lambda, radiation, rate, w0, wa] = cosmology;
  std::uint64_t const mark =
      mark_of_value(std::array{snapshot.time, snapshot.gravitational_constant.value_or(0), x, y, z,
                               matter, lambda, radiation, rate},
                    snapshot.cosmological ? 1 : 0);
  return cosmology.dark_energy_evolves() ? mark_of_value(std::array{w0, wa}, mark) : mark;
}

}  // namespace

std::uint64_t mark_of_files(std::span<std::filesystem::path const> files,
                            Communicator const& ranks) {
  std::vector<std::uint64_t> sizes(files.size());
  on_first_rank(ranks, [&] {
    std::ranges::transform(files, sizes.begin(), [](auto const& path) { return file_size(path); });
  });
  ranks.sum_each(sizes);

  std::vector<std::uint64_t> marks(files.size());
  ranks.together([&] {
    std::uint64_t chunk = 0;
    for (std::size_t k = 0; k < files.size(); ++k) {
      std::optional<InputFile> file;
      for (std::uint64_t offset = 0; offset < sizes[k]; offset += marked_chunk_bytes) {
        if (static_cast<int>(chunk++ % ranks.size()) != ranks.rank()) continue;
        if (!file) file.emplace(files[k]);
        marks[k] += checkpoint::checksum(
            file->read(offset, std::min(marked_chunk_bytes, sizes[k] - offset)), offset);
      }
    }
  });
  ranks.sum_each(marks);
  std::uint64_t sum = 0;
  for (std::size_t k = 0; k < files.size(); ++k) sum += mark_of_value(marks[k], sizes[k]);
  return sum;
}

std::uint64_t mark_of_snapshot(Snapshot const& share, Communicator const& ranks) {
  std::uint64_t sum = mark_of_rows(share);
  for (ExtraField const& field : share.fields) sum += mark_of_field(field);
  if (ranks.rank() == 0) sum += mark_of_description(share);
  return ranks.sum(sum);
}

std::uint64_t partial_mark_of_file(std::filesystem::path const& path, Communicator const& ranks) {
  constexpr std::size_t marked_bytes = std::size_t{1} << 18;
  std::uint64_t mark = 0;
  on_first_rank(ranks, [&] {
    std::error_code absent;
    if (!is_regular_file(path, absent)) return;
    InputFile file(path);
    mark = checkpoint::checksum(file.head(marked_bytes), file.size());
  });
  ranks.broadcast(mark);
  return mark;
}

std::uint64_t partial_mark_of_particles(Particles const& share, Communicator const& ranks) {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < share.size(); ++row) {
    sum += mark_of_value(state_in_row(share, row), 0);
  }
  return ranks.sum(sum) | 1U;
}

}  // namespace infall::io

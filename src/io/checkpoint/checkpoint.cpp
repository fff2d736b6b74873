#include "io/checkpoint/checkpoint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "io/checkpoint/layout.hpp"
#include "io/file/shared_file.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace checkpoint {
namespace {

Record record_of(SavedSimulation const& saved, std::size_t i) {
  SavedDomain const& domain = saved.domain;
  return {domain.position_mass[i], domain.field[i], saved.velocities[i], domain.softenings[i],
          domain.rows[i],          domain.ids[i],   saved.types[i]};
}

void append(SavedSimulation& saved, Record const& record) {
  saved.domain.position_mass.push_back(record.position_mass);
  saved.domain.field.push_back(record.field);
  saved.domain.softenings.push_back(record.softening);
  saved.domain.rows.push_back(record.row);
  saved.domain.ids.push_back(record.id);
  saved.velocities.push_back(record.velocity);
  saved.types.push_back(static_cast<std::uint8_t>(record.type));
}

/// Writes the records from `first`, which starts a block, up to `end`, of a part that begins at
/// `start`.
void write_blocks(SharedFile& file, std::uint64_t start, std::uint64_t seed, Stride stride,
                  SavedSimulation const& saved, std::uint64_t first, std::uint64_t end) {
  std::string block;
  for (; first < end; first += block_records) {
    std::uint64_t const records = std::min(block_records, end - first);
    std::uint64_t const offset = start + stride.part_bytes(first);
    block.resize(stride.part_bytes(records));
    char* next = block.data();
    auto const put = [&](auto const& value) {
      std::memcpy(next, &value, sizeof(value));
      next += sizeof(value);
    };
    for (std::uint64_t i = first; i < first + records; ++i) {
      put(record_of(saved, i));
      if (stride.has_derivatives) put(saved.derivatives[i]);
      for (auto const& column : saved.columns) put(column.second[i]);
    }
    put(checksum({block.data(), next}, seed + offset));
    file.write_at(offset, block);
  }
}

/// Making a block takes about as long as writing it, so two threads take half of them each.
void write_part(SharedFile& file, std::uint64_t start, std::uint64_t seed, Stride stride,
                SavedSimulation const& saved) {
  std::uint64_t const count = saved.types.size();
  std::uint64_t const middle = count / block_records / 2 * block_records;
  auto const write_first_half = [&] { write_blocks(file, start, seed, stride, saved, 0, middle); };
  // A system with no thread to spare leaves it to `get`.
  std::future<void> first_half =
      std::async(std::launch::async | std::launch::deferred, write_first_half);
  write_blocks(file, start, seed, stride, saved, middle, count);
  first_half.get();
}

/// Reads the `wanted` records of a part that has `count`, checking each block that they touch.
void read_part(InputFile& file, std::uint64_t start, std::uint64_t seed, Stride stride,
               std::uint64_t count, Share const& wanted, SavedSimulation& saved) {
  std::uint64_t const end = wanted.first + wanted.count;
  for (std::uint64_t i = wanted.first; i < end;) {
    std::uint64_t const first = i - i % block_records;
    std::uint64_t const records = std::min(block_records, count - first);
    std::uint64_t const offset = start + stride.part_bytes(first);
    std::string const block = file.read(offset, stride.part_bytes(records));
    std::size_t const bytes = records * stride.particle_bytes();
    if (checksum({block.data(), bytes}, seed + offset) !=
        decode<std::uint64_t>(&block[bytes], std::endian::little)) {
      throw Damaged(fmt::format("the block at byte {} fails its checksum", offset));
    }
    for (; i < std::min(end, first + records); ++i) {
      char const* next = &block[(i - first) * stride.particle_bytes()];
      auto const take = [&](auto& value) {
        std::memcpy(&value, next, sizeof(value));
        next += sizeof(value);
      };
      Record record{};
      take(record);
      append(saved, record);
      if (stride.has_derivatives) take(saved.derivatives.emplace_back());
      for (auto& column : saved.columns) take(column.second.emplace_back());
    }
  }
}

Checkpoint read_share(std::filesystem::path const& path, Communicator const& ranks) {
  InputFile file(path);
  auto [contents, counts, offset, seed, stride] = read_header(file);
  if (!contents.simulation) return std::move(contents);
  Share const share =
      std::ssize(counts) == ranks.size()
          ? Share{std::reduce(counts.begin(), counts.begin() + ranks.rank()), counts[ranks.rank()]}
          : own_share(std::reduce(counts.begin(), counts.end()), ranks);
  if (share.count > max_particles) refuse("it has too many particles for so few ranks; use more");
  std::uint64_t first = 0;
  for (std::uint64_t const count : counts) {
    read_part(file, offset, seed, stride, count, overlap({first, count}, share),
              *contents.simulation);
    first += count;
    offset += stride.part_bytes(count);
  }
  return std::move(contents);
}

/// So that the names given so far outlive a loss of power. Not every file system can.
void sync_folder(std::filesystem::path const& file) {
  int const folder = open(absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace
}  // namespace checkpoint

void write_checkpoint(std::filesystem::path const& path, std::filesystem::path const& previous,
                      Checkpoint const& checkpoint, Communicator const& ranks,
                      std::function<void()> const& before_naming) {
  auto const& saved = checkpoint.simulation;
  auto const counts = ranks.gather<std::uint64_t>(saved ? saved->types.size() : 0);
  checkpoint::Stride const stride{ranks.any(saved && !saved->derivatives.empty()),
                                  saved ? saved->columns.size() : 0};
  std::string header = checkpoint::encode_header(checkpoint, counts, stride);
  ranks.broadcast(header);
  std::uint64_t offset = header.size();
  for (int rank = 0; rank < ranks.rank(); ++rank) offset += stride.part_bytes(counts[rank]);

  SharedFile file(path, ranks);
  ranks.together([&] {
    if (ranks.rank() == 0) file.write_at(0, header);
    if (saved) checkpoint::write_part(file, offset, checkpoint::seed_of(header), stride, *saved);
    file.close();
  });
  if (before_naming) before_naming();
  ranks.together([&] {
    if (ranks.rank() != 0) return;
    checkpoint::sync_folder(path);
    if (exists(path)) rename(path, previous);
  });
  file.commit();
  if (ranks.rank() == 0) checkpoint::sync_folder(path);
}

std::variant<Checkpoint, Damage> read_checkpoint(std::filesystem::path const& path,
                                                 Communicator const& ranks) {
  Checkpoint share;
  std::string cause;
  ranks.together([&] {
    try {
      share = checkpoint::read_share(path, ranks);
    } catch (checkpoint::Damaged const& damage) {
      cause = damage.what();
    } catch (InputError const& error) {
      refuse("{}: {}", path.string(), error.what());
    }
  });
  cause = first_text(cause, ranks);
  if (!cause.empty()) return Damage{cause};
  return share;
}

}  // namespace infall::io

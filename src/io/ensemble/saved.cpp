#include "io/ensemble/saved.hpp"

#include <algorithm>
#include <cstring>

#include "io/checkpoint/layout.hpp"
#include "io/ensemble/formats.hpp"
#include "io/file/files_read.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

/// The settings follow, each key and value ended by a zero byte; then a checksum of all that; and
/// then each system's record with a checksum of its own.
struct SavedHeader {
  std::array<char, 8> signature{'I', 'N', 'F', 'A', 'L', 'L', 'E', 'N'};
  std::uint64_t version = SavedEnsemble::newest_version;
  std::uint64_t settings_bytes = 0;
  std::uint64_t systems = 0;
  std::int32_t bodies = 0;
  std::int32_t record_size = 0;
  std::uint64_t input_mark = 0;
  std::uint64_t log_bytes = 0;
  std::uint64_t events = 0;

  [[nodiscard]] std::size_t record_bytes() const { return record_size * sizeof(double); }
  [[nodiscard]] std::uint64_t stride() const { return record_bytes() + sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t row) const {
    return sizeof(SavedHeader) + settings_bytes + sizeof(std::uint64_t) + row * stride();
  }
};

Provenance settings_from(std::string_view text) {
  auto const take = [&] {
    std::string word(text.substr(0, text.find('\0')));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
  };
  Provenance settings;
  while (!text.empty()) settings.push_back({take(), take()});
  return settings;
}

EnsembleCheckpoint read_saved_share(std::filesystem::path const& path, Communicator const& ranks) {
  InputFile file(path);
  SavedHeader const known;
  SavedHeader header{.signature = {}};
  if (file.size() >= sizeof(header))
    std::memcpy(&header, file.head(sizeof(header)).data(), sizeof(header));
  if (header.signature != known.signature) refuse("it is not an ensemble's checkpoint");
  if (header.version > known.version) {
    refuse("it has format version {}, and this Infall reads up to {}", header.version,
           known.version);
  }
  if (header.settings_bytes > file.size() || header.record_size <= 0 ||
      header.systems > file.size() / header.stride() ||
      header.offset_of(header.systems) != file.size()) {
    refuse("it is not as long as its header says");
  }
  auto const is_sound = [](char const* bytes, std::size_t count, std::uint64_t seed) {
    return checkpoint::checksum({bytes, count}, seed) ==
           decode<std::uint64_t>(bytes + count, std::endian::little);
  };
  std::string const start = file.read(0, header.offset_of(0));
  if (!is_sound(start.data(), sizeof(header) + header.settings_bytes, 0)) {
    refuse("its header fails its checksum");
  }
  check_body_count(header.bodies);

  EnsembleCheckpoint read{
      settings_from(std::string_view(start).substr(sizeof(header), header.settings_bytes)),
      header.input_mark,
      header.log_bytes,
      header.events,
      {header.bodies, header.record_size, {}, header.version}};
  Share const share = own_share(header.systems, ranks);
  read.saved.records.resize(share.count * header.record_size);
  std::uint64_t row = 0;
  file.for_each_record(
      header.offset_of(share.first), share.count, header.stride(), [&](char const* bytes) {
        if (!is_sound(bytes, header.record_bytes(), share.first + row)) {
          refuse("the record at byte {} fails its checksum", header.offset_of(share.first + row));
        }
        std::memcpy(&read.saved.records[row++ * header.record_size], bytes, header.record_bytes());
      });
  return read;
}

}  // namespace

bool is_ensemble_checkpoint(std::filesystem::path const& path) {
  SavedHeader const known;
  return std::ranges::equal(peek(path, known.signature.size()), known.signature);
}

void write_ensemble_checkpoint(std::filesystem::path const& path,
                               EnsembleCheckpoint const& checkpoint, Communicator const& ranks) {
  SavedEnsemble const& saved = checkpoint.saved;
  std::size_t const count = saved.records.size() / saved.record_size;
  Place const place = place_of(count, ranks);
  std::string start;
  for (auto const& [key, value] : checkpoint.settings) {
    start.append(key).append(1, '\0').append(value).append(1, '\0');
  }
  SavedHeader const header{.settings_bytes = start.size(),
                           .systems = place.total,
                           .bodies = saved.bodies,
                           .record_size = saved.record_size,
                           .input_mark = checkpoint.input_mark,
                           .log_bytes = checkpoint.log_bytes,
                           .events = checkpoint.events};
  start.insert(0, reinterpret_cast<char const*>(&header), sizeof(header));

  SharedFile file(path, ranks);
  ranks.together([&] {
    ByteSink sink(file, ranks.rank() == 0 ? 0 : header.offset_of(place.first));
    auto const put_checked = [&](std::string_view bytes, std::uint64_t seed) {
      sink.append(bytes);
      sink.put(checkpoint::checksum(bytes, seed));
    };
    if (ranks.rank() == 0) put_checked(start, 0);
    for (std::size_t row = 0; row < count; ++row) {
      put_checked({reinterpret_cast<char const*>(&saved.records[row * saved.record_size]),
                   header.record_bytes()},
                  place.first + row);
    }
    sink.flush();
  });
  file.commit();
}

EnsembleCheckpoint read_ensemble_checkpoint(std::filesystem::path const& path,
                                            Communicator const& ranks) {
  return together(ranks, [&] {
    try {
      return read_saved_share(path, ranks);
    } catch (InputError const& error) {
      refuse("{}: {}; restore it, or start anew with --overwrite", path.string(), error.what());
    }
  });
}

}  // namespace infall::io

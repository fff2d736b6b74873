#include "io/checkpoint/layout.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "io/file/files_read.hpp"
#include "io/refuse.hpp"

namespace infall {
// NOLINTBEGIN(readability-identifier-naming): the macros' own names.
// Version 2 lacks the last six.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(History, start_time, time, time_step, steps,
                                                substeps, particle_steps, last_review, first_energy,
                                                energy_scale, escaped_energy, expansion_work,
                                                own_energy_drift, own_energy_scale, eta_halvings,
                                                fast_calibrations, last_fast_reviews, field_work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedGroup, members, perturbers)
namespace io {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, settings, input_mark, snapshots, last_snapshot_time)
}
// NOLINTEND(readability-identifier-naming)
}  // namespace infall

namespace infall::io::checkpoint {
namespace {

using Json = nlohmann::json;

constexpr std::array<char, 8> signature{'I', 'N', 'F', 'A', 'L', 'L', 'C', 'P'};
constexpr std::uint64_t oldest_version = 2;
constexpr std::uint64_t max_description_bytes = 1 << 28;

/// Every version starts so.
struct Prefix {
  std::array<char, 8> signature;
  std::uint64_t version;
  std::uint64_t description_bytes;
  std::uint64_t description_checksum;  ///< Seeded with the version.
};

void take_description(Json const& description, Header& header) {
  description.at("run").get_to(header.contents.run);
  if (description.contains("fields"))
    header.contents.run.has_fields = description["fields"].get<bool>();
  description.at("counts").get_to(header.counts);
  if (!description.contains("history")) return;
  SavedSimulation& saved = header.contents.simulation.emplace();
  description.at("history").get_to(saved.history);
  description.at("calibration").get_to(saved.domain.calibration);
  header.stride.has_derivatives = description.at("derivatives");
  // Version 2 has no groups and no named columns.
  if (description.contains("groups")) description["groups"].get_to(saved.groups);
  for (Json const& name : description.value("columns", Json::array())) saved.columns[name] = {};
  header.stride.columns = saved.columns.size();
}

}  // namespace

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

std::string encode_header(Checkpoint const& checkpoint, std::vector<std::uint64_t> const& counts,
                          Stride stride) {
  Json description{{"run", checkpoint.run}, {"counts", counts}};
  if (checkpoint.run.has_fields) description["fields"] = *checkpoint.run.has_fields;
  if (checkpoint.simulation) {
    description["history"] = checkpoint.simulation->history;
    description["calibration"] = checkpoint.simulation->domain.calibration;
    description["derivatives"] = stride.has_derivatives;
    description["groups"] = checkpoint.simulation->groups;
    description["columns"] = Json::array();
    for (auto const& column : checkpoint.simulation->columns)
      description["columns"].push_back(column.first);
  }
  std::string bytes;
  Json::to_cbor(description, bytes);
  Prefix const prefix{signature, checkpoint_format_version, bytes.size(),
                      checksum(bytes, checkpoint_format_version)};
  return bytes.insert(0, reinterpret_cast<char const*>(&prefix), sizeof(prefix));
}

std::uint64_t seed_of(std::string_view encoded_header) {
  return decode<std::uint64_t>(&encoded_header[offsetof(Prefix, description_checksum)],
                               std::endian::little);
}

Header read_header(InputFile& file) {
  Prefix prefix{};
  std::string const start = file.head(sizeof(prefix));
  std::memcpy(&prefix, start.data(), start.size());
  if (start.size() < sizeof(prefix) || prefix.signature != signature) {
    throw Damaged("it does not start as a checkpoint does");
  }
  if (prefix.description_bytes > std::min(file.size() - sizeof(prefix), max_description_bytes)) {
    throw Damaged("it is cut short");
  }
  std::string const bytes = file.read(sizeof(prefix), prefix.description_bytes);
  if (checksum(bytes, prefix.version) != prefix.description_checksum) {
    throw Damaged("its header fails its checksum");
  }
  if (prefix.version > checkpoint_format_version) {
    refuse("the checkpoint has format version {}, and this Infall reads up to {}; use a newer one",
           prefix.version, checkpoint_format_version);
  }
  if (prefix.version < oldest_version) {
    refuse("the checkpoint has format version {}, which no release wrote; start from a snapshot",
           prefix.version);
  }

  Header header{{}, {}, sizeof(prefix) + bytes.size(), prefix.description_checksum};
  try {
    take_description(Json::from_cbor(bytes), header);
  } catch (Json::exception const&) {
    throw Damaged("its header lacks an entry");
  }
  std::uint64_t left = file.size() - header.bytes;
  for (std::uint64_t const count : header.counts) {
    std::uint64_t const part = header.stride.part_bytes(count);
    if (count > left / header.stride.particle_bytes() || part > left)
      throw Damaged("it is cut short");
    left -= part;
  }
  if (left != 0) throw Damaged("it is longer than its header says");
  return header;
}

}  // namespace infall::io::checkpoint

bool infall::io::is_checkpoint(std::filesystem::path const& path) {
  return std::ranges::equal(peek(path, checkpoint::signature.size()), checkpoint::signature);
}

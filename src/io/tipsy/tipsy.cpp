#include "io/tipsy/tipsy.hpp"

#include <cmath>

#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/tipsy/ids.hpp"
#include "io/tipsy/layout.hpp"

namespace infall::io {
namespace tipsy {
namespace {

std::optional<std::endian> byte_order(std::string_view head) {
  if (head.size() < bare_header_bytes) return std::nullopt;
  for (auto const order : {std::endian::big, std::endian::little}) {
    if (decode<std::int32_t>(&head[12], order) == 3) return order;
  }
  return std::nullopt;
}

/// Neither the padding nor the precision is flagged, so the file's size decides them.
Layout find_layout(std::string_view head, std::uint64_t file_bytes) {
  Layout plain{.order = byte_order(head).value_or(std::endian::big)};
  for (std::size_t k = 0; k < families.size(); ++k) {
    plain.counts[k] = decode<std::uint32_t>(&head[16 + 4 * k], plain.order);
  }
  // A file that has lost four bytes has the size of one with no padding, but no mass in its place.
  bool const may_be_bare = head.size() < padded_header_bytes
                               ? plain.count() == 0
                               : std::isnormal(decode<float>(&head[28], plain.order));
  using Widths = std::array<std::size_t, 2>;
  for (std::size_t const header_bytes : {padded_header_bytes, bare_header_bytes}) {
    if (header_bytes == bare_header_bytes && !may_be_bare) break;
    for (auto const [position, velocity] : {Widths{4, 4}, Widths{8, 4}, Widths{8, 8}}) {
      Layout const layout{plain.order, plain.counts, header_bytes, position, velocity};
      if (layout.file_bytes() == file_bytes) return layout;
      if (header_bytes == bare_header_bytes || head.size() < padded_header_bytes) continue;
      // The padding may hold bits 32 to 39 of the total and of each count.
      Layout large = layout;
      std::uint64_t const high = decode<std::uint32_t>(&head[28], plain.order);
      for (std::size_t k = 0; k < families.size(); ++k) {
        large.counts[k] |= ((high >> (8 * (k + 1))) & 0xff) << 32;
      }
      if (large.file_bytes() == file_bytes) return large;
    }
  }
  refuse(
      "the file is cut short or damaged: its Tipsy header counts {} particles, which take {} bytes "
      "in single precision, but it has {}",
      plain.count(), plain.file_bytes(), file_bytes);
}

/// Where Bonsai, which writes little-endian floats and no gas, may have put ids.
enum class IdPlace : std::uint8_t { none, potential, last_two };

IdPlace find_id_place(std::string_view head, Layout const& layout) {
  if (layout.order != std::endian::little || layout.counts[0] != 0 || layout.position_width != 4 ||
      layout.header_bytes != padded_header_bytes) {
    return IdPlace::none;
  }
  return decode<std::uint32_t>(&head[28], layout.order) == 2 ? IdPlace::last_two
                                                             : IdPlace::potential;
}

/// Older Bonsai files keep a 32-bit id in the potential's place and say nothing of it. As floats
/// such ids are all positive and under 1e-19, which real potentials are not.
bool are_bonsai_ids(std::vector<std::uint64_t> const& words, Communicator const& ranks) {
  auto const all = extent_of(words, ranks);
  return all && all->least != all->most && all->most < (1U << 29);
}

class RecordReader {
 public:
  RecordReader(InputFile& file, Layout const& layout, IdPlace ids, bool with_fields)
      : file_(&file), layout_(layout), ids_(ids), with_fields_(with_fields) {}

  void read(Share const& share, Snapshot& snapshot) const {
    Particles& particles = snapshot.particles;
    reserve_rows(share.count, particles.positions, particles.velocities, particles.masses,
                 particles.types);
    if (ids_ != IdPlace::last_two) reserve_rows(share.count, particles.softenings);
    if (ids_ != IdPlace::none) reserve_rows(share.count, particles.ids);
    std::uint64_t offset = layout_.header_bytes;
    std::uint64_t first = 0;
    for (std::size_t k = 0; k < families.size(); ++k) {
      std::size_t const bytes = layout_.record_bytes(families[k]);
      Share const rows = overlap({first, layout_.counts[k]}, share);
      read_family(families[k], offset + rows.first * bytes, rows.count, snapshot);
      offset += layout_.counts[k] * bytes;
      first += layout_.counts[k];
    }
  }

 private:
  void read_family(Family const& family, std::uint64_t offset, std::uint64_t count,
                   Snapshot& snapshot) const {
    std::size_t const first_field = snapshot.fields.size();
    std::vector<std::size_t> field_offsets;
    for (std::size_t k = 0; with_fields_ && k < family.tail_floats; ++k) {
      if (family.fields[k].empty()) continue;
      snapshot.fields.push_back({std::string(family.fields[k]), family.type});
      reserve_rows(count * sizeof(float), snapshot.fields.back().bytes);
      field_offsets.push_back(layout_.tail_offset() + 4 * k);
    }

    Particles& particles = snapshot.particles;
    std::endian const order = layout_.order;
    std::size_t const bytes = layout_.record_bytes(family);
    std::size_t const softening_offset = layout_.tail_offset() + 4 * family.softening_index;
    file_->for_each_record(offset, count, bytes, [&](char const* record) {
      particles.masses.push_back(decode<float>(record, order));
      push_vector(particles.positions, decode_vector(record + 4, layout_.position_width, order));
      push_vector(particles.velocities, decode_vector(record + 4 + 3 * layout_.position_width,
                                                      layout_.velocity_width, order));
      for (std::size_t k = 0; k < field_offsets.size(); ++k) {
        snapshot.fields[first_field + k].append(decode<float>(record + field_offsets[k], order));
      }
      if (ids_ == IdPlace::last_two) {
        return particles.ids.push_back(decode<std::uint64_t>(record + bytes - 8, order));
      }
      particles.softenings.push_back(decode<float>(record + softening_offset, order) /
                                     eps_per_plummer_length);
      if (ids_ == IdPlace::potential) {
        particles.ids.push_back(decode<std::uint32_t>(record + bytes - 4, order));
      }
    });
    particles.types.resize(particles.size(), family.type);
  }

  InputFile* file_;
  Layout layout_;
  IdPlace ids_;
  bool with_fields_;
};

}  // namespace
}  // namespace tipsy

bool is_tipsy(std::string_view head) { return tipsy::byte_order(head).has_value(); }

Snapshot read_tipsy(std::filesystem::path const& path, ReadOptions const& options,
                    Communicator const& ranks) {
  using tipsy::IdPlace;
  InputFile file(path);
  std::string const head = file.head(tipsy::padded_header_bytes);
  tipsy::Layout const layout = tipsy::find_layout(head, file.size());
  check_particle_count(layout.count(), ranks.size());
  Share const share = own_share(layout.count(), ranks);
  IdPlace const id_place = tipsy::find_id_place(head, layout);

  Snapshot snapshot{.time = decode<double>(head.data(), layout.order),
                    .pair_softening = PairSoftening::mean,
                    .format = "tipsy"};
  ranks.together([&] {
    tipsy::RecordReader(file, layout, id_place, options.with_fields).read(share, snapshot);
  });
  drop_zero_fields(snapshot.fields, [](ExtraField const&) { return true; }, ranks);

  std::vector<std::uint64_t>& ids = snapshot.particles.ids;
  if (id_place == IdPlace::last_two) {
    snapshot.notes.emplace_back("this is Bonsai's Tipsy, version 2, with ids and no softenings");
  } else if (tipsy::are_bonsai_ids(ids, ranks)) {
    snapshot.notes.emplace_back("this is Bonsai's Tipsy, with ids in the place of potentials");
  } else {
    ids = std::vector<std::uint64_t>();
  }
  std::error_code ignored;
  if (auto const iord = tipsy::iord_path(path); ranks.any(exists(iord, ignored))) {
    ranks.together([&] { ids = read_iord(iord, layout.count(), share); });
    snapshot.notes.push_back("took the ids from " + iord.filename().string());
  }
  if (auto const total = decode<std::uint32_t>(&head[8], layout.order);
      total != static_cast<std::uint32_t>(layout.count())) {
    snapshot.notes.push_back(fmt::format(
        "the header's total is {}, but the file holds {} particles", total, layout.count()));
  }
  return snapshot;
}

}  // namespace infall::io

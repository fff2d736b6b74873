#include "io/gadget/gadget.hpp"

#include "io/expansion.hpp"
#include "io/file/pieces.hpp"
#include "io/gadget/blocks.hpp"
#include "io/gadget/header.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace gadget {
namespace {

/// One file, whose blocks agree with its header and its size.
class Piece {
 public:
  explicit Piece(std::filesystem::path const& path) : file_(path) {
    auto const framing = find_framing(file_.head(framing_bytes));
    if (!framing) refuse("it is not a GADGET file");
    framing_ = *framing;
    blocks_ = index_blocks(file_, framing_);
    Block const& head = blocks_.front();
    header_ =
        decode_header(file_.read(head.offset, std::min<std::uint64_t>(head.bytes, framing_bytes)),
                      framing_.order);

    std::uint64_t all = 0;
    std::uint64_t with_own_mass = 0;
    for (std::size_t type = 0; type < header_.masses.size(); ++type) {
      all += count(type);
      if (table_mass(type) == 0) with_own_mass += count(type);
    }
    if (!framing_.labelled) label_by_order(all, with_own_mass > 0);
    positions_ = array("POS", 3 * all);
    velocities_ = array("VEL", 3 * all);
    ids_ = array("ID", all);
    masses_ = array("MASS", with_own_mass);
  }

  [[nodiscard]] PieceHeader header() const { return header_.piece; }

  /// A snapshot with no particles yet.
  [[nodiscard]] Snapshot metadata() const {
    Snapshot snapshot{.time = header_.piece.time, .is_collisionless = true, .format = "gadget"};
    if (header_.box > 0) snapshot.box = {header_.box, header_.box, header_.box};
    describe_expansion(snapshot, header_.expansion);
    return snapshot;
  }

  void append_to(Particles& particles, Slice const& slice) {
    std::endian const order = framing_.order;
    Share rows = slice.rows;
    std::uint64_t first_mass = rows.first;
    for (std::size_t type = 0; type < slice.type; ++type) {
      rows.first += count(type);
      if (table_mass(type) == 0) first_mass += count(type);
    }
    append_vectors(positions_, rows, particles.positions);
    append_vectors(velocities_, rows, particles.velocities);
    for_each_row(ids_, rows, 1, [&](char const* id) {
      particles.ids.push_back(ids_.width == 4 ? decode<std::uint32_t>(id, order)
                                              : decode<std::uint64_t>(id, order));
    });
    particles.types.resize(particles.size(), static_cast<std::uint8_t>(slice.type));
    if (table_mass(slice.type) != 0) {
      particles.masses.resize(particles.size(), table_mass(slice.type));
      return;
    }
    for_each_row(masses_, {first_mass, rows.count}, 1, [&](char const* mass) {
      particles.masses.push_back(decode_real(mass, masses_.width, order));
    });
  }

  /// Lists the gas's fields, with no rows yet, and the blocks that are not carried.
  void list_fields(Snapshot& snapshot) const {
    auto const kind = velocities_.width == 4 ? NumberKind::float32 : NumberKind::float64;
    std::size_t unlabelled = 0;
    for (Block const& block : blocks_) {
      constexpr std::array<std::string_view, 5> core{"HEAD", "POS", "VEL", "ID", "MASS"};
      if (std::string const name = gas_field_name(block); !name.empty()) {
        if (find_scalar_field(snapshot.fields, 0, name) == nullptr) {
          snapshot.fields.push_back({name, 0, kind});
        }
      } else if (block.label.empty()) {
        ++unlabelled;
      } else if (std::ranges::count(core, block.label) == 0) {
        snapshot.skipped.push_back(in_quotes(block.label));
      }
    }
    if (unlabelled > 0)
      snapshot.skipped.push_back(fmt::format("{} unlabelled block(s)", unlabelled));
  }

  /// Adds nothing if this file lacks the field.
  void append_to(ExtraField& field, Share const& rows) {
    auto const block = std::ranges::find_if(
        blocks_, [&](Block const& other) { return gas_field_name(other) == field.name; });
    if (block == blocks_.end() || field.item_bytes() != velocities_.width) return;
    for_each_row({block->offset, count(0), velocities_.width}, rows, 1, [&](char const* value) {
      if (field.kind == NumberKind::float32)
        return field.append(decode<float>(value, framing_.order));
      field.append(decode<double>(value, framing_.order));
    });
  }

 private:
  struct Array {
    std::uint64_t offset = 0;
    std::uint64_t values = 0;
    std::size_t width = 4;
  };

  [[nodiscard]] std::uint64_t count(std::size_t type) const { return header_.piece.counts[type]; }
  [[nodiscard]] double table_mass(std::size_t type) const { return header_.masses[type]; }

  /// Some codes put short blocks of their own, such as the names of elements, after the header.
  [[nodiscard]] std::size_t count_extra_headers(std::uint64_t particles) const {
    constexpr std::uint64_t max_bytes = 1024;
    for (std::size_t k = 1; k + 1 < blocks_.size(); ++k) {
      std::uint64_t const bytes = blocks_[k].bytes;
      if (bytes == 12 * particles || bytes == 24 * particles) return k - 1;
      if (bytes > max_bytes) break;
    }
    return 0;
  }

  /// What follows the density depends on the code's physics, so is known only without cooling.
  void label_by_order(std::uint64_t particles, bool has_masses) {
    std::vector<std::string> labels{"HEAD"};
    labels.resize(1 + count_extra_headers(particles));
    for (char const* label : {"POS", "VEL", "ID"}) labels.emplace_back(label);
    if (has_masses) labels.emplace_back("MASS");
    std::size_t const known = header_.has_cooling ? 2 : 3;
    for (std::size_t k = 0; k < known && count(0) > 0; ++k)
      labels.emplace_back(gas_blocks[k].label);
    for (std::size_t k = 0; k < std::min(labels.size(), blocks_.size()); ++k) {
      blocks_[k].label = labels[k];
    }
  }

  /// Empty unless the block has one real for each gas particle.
  [[nodiscard]] std::string gas_field_name(Block const& block) const {
    bool const fits = count(0) > 0 && block.bytes == count(0) * velocities_.width;
    if (!fits || !may_label_gas(block.label)) return "";
    if (block.label == "U" && header_.holds_entropy) return "Entropy";
    auto const known = std::ranges::find(gas_blocks, block.label, &GasBlock::label);
    return known == gas_blocks.end() ? block.label : std::string(known->name);
  }

  /// The width of reals and ids is not flagged reliably, so the block's length decides it.
  Array array(std::string const& name, std::uint64_t values) {
    if (values == 0) return {};
    auto const found = std::ranges::find(blocks_, name, &Block::label);
    if (found == blocks_.end()) refuse("the file is cut short or has no {} block", name);
    std::uint64_t const bytes = found->bytes;
    if (bytes != 4 * values && bytes != 8 * values) {
      refuse("the header's counts call for {} values in the {} block, but it has {} bytes", values,
             name, bytes);
    }
    return {found->offset, values, bytes / values};
  }

  template <class Visit>
  void for_each_row(Array const& array, Share const& rows, std::size_t columns, Visit visit) {
    std::size_t const bytes = columns * array.width;
    file_.for_each_record(array.offset + rows.first * bytes, rows.count, bytes, visit);
  }

  void append_vectors(Array const& array, Share const& rows, std::vector<Vector3>& vectors) {
    for_each_row(array, rows, 3, [&](char const* vector) {
      push_vector(vectors, decode_vector(vector, array.width, framing_.order));
    });
  }

  InputFile file_;
  Framing framing_{};
  std::vector<Block> blocks_;
  Header header_;
  Array positions_, velocities_, ids_, masses_;
};

}  // namespace
}  // namespace gadget

bool is_gadget(std::string_view head) { return gadget::find_framing(head).has_value(); }

Snapshot read_gadget(std::filesystem::path const& path, ReadOptions const& options,
                     Communicator const& ranks) {
  using gadget::Piece;
  Snapshot snapshot = together(ranks, [&] { return Piece(path).metadata(); });
  Pieces const pieces = find_pieces(
      path, [](std::filesystem::path const& piece) { return Piece(piece).header(); },
      snapshot.notes, ranks);

  ranks.together([&] {
    Share const share = own_share(pieces.count, ranks);
    Particles& particles = snapshot.particles;
    reserve_rows(share.count, particles.positions, particles.velocities, particles.masses,
                 particles.ids, particles.types);
    if (options.with_fields) {
      auto const gas = std::ranges::find(pieces.slices, 0U, &Slice::type);
      Piece(pieces.paths[gas == pieces.slices.end() ? 0 : gas->piece]).list_fields(snapshot);
    }
    for (Slice const& slice : pieces.slices_of(share)) {
      Piece piece(pieces.paths[slice.piece]);
      piece.append_to(particles, slice);
      if (slice.type != 0) continue;
      for (ExtraField& field : snapshot.fields) piece.append_to(field, slice.rows);
    }
  });
  auto const is_standard = [](ExtraField const& field) {
    return !gadget_label(field, OutputFormat::gadget).empty();
  };
  drop_zero_fields(snapshot.fields, is_standard, ranks);
  return snapshot;
}

}  // namespace infall::io

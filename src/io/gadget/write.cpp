#include <limits>

#include "io/expansion.hpp"
#include "io/gadget/blocks.hpp"
#include "io/gadget/gadget.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace gadget {
namespace {

/// A block with an equal number of bytes for each particle of some types.
struct PlannedBlock {
  std::string label;
  std::size_t row_bytes;
  std::vector<std::size_t> types;
  /// Takes the particle's row, and its place among the rank's particles of its type.
  std::function<void(ByteSink&, std::size_t row, std::size_t index)> put;
};

std::string make_header(Snapshot const& snapshot, TypeRows const& rows,
                        std::vector<double> const& mass_table, bool is_double) {
  std::string header(head_block_bytes, '\0');
  auto const set = [&](std::size_t offset, auto value, std::size_t index = 0) {
    std::memcpy(&header[offset + index * sizeof(value)], &value, sizeof(value));
  };
  for (std::size_t type = 0; type < type_count; ++type) {
    set(at::counts, static_cast<std::uint32_t>(rows.totals[type]), type);
    set(at::totals, static_cast<std::uint32_t>(rows.totals[type]), type);
    set(at::masses, mass_table[type], type);
  }
  set(at::time, snapshot.time);
  set(at::files, std::int32_t{1});
  set(at::double_precision, std::int32_t{is_double ? 1 : 0});
  if (snapshot.box && is_cube(*snapshot.box)) set(at::box, snapshot.box->front());
  if (!snapshot.cosmological) return header;
  set(at::redshift, 1 / snapshot.time - 1);
  set(at::little_h, snapshot.little_h.value_or(0));
  if (snapshot.cosmology) {
    set(at::omega_matter, snapshot.cosmology->omega_matter);
    set(at::omega_lambda, snapshot.cosmology->omega_lambda);
  }
  return header;
}

std::vector<PlannedBlock> plan_blocks(Snapshot const& snapshot, Destination const& destination,
                                      TypeRows const& rows, std::vector<double> const& mass_table,
                                      bool has_long_ids) {
  Particles const& particles = snapshot.particles;
  std::size_t const width = destination.double_precision ? 8 : 4;
  auto const put_real = [width](ByteSink& sink, double value) {
    sink.put_real(value, width, std::endian::native);
  };
  std::vector<std::size_t> const all{0, 1, 2, 3, 4, 5};
  std::vector<std::size_t> with_own_mass;
  for (std::size_t const type : all) {
    if (mass_table[type] == 0 && rows.totals[type] > 0) with_own_mass.push_back(type);
  }
  double const factor = velocity_factor(snapshot, VelocityConvention::gadget);

  std::vector<PlannedBlock> blocks;
  blocks.push_back({"POS", 3 * width, all, [=, &particles](ByteSink& sink, auto row, auto) {
                      for (double const x : particles.positions[row]) put_real(sink, x);
                    }});
  blocks.push_back({"VEL", 3 * width, all, [=, &particles](ByteSink& sink, auto row, auto) {
                      for (double const v : scaled_velocity(particles, row, factor))
                        put_real(sink, v);
                    }});
  blocks.push_back({"ID", has_long_ids ? 8U : 4U, all,
                    [=, &particles, place = rows.place](ByteSink& sink, auto row, auto) {
                      std::uint64_t const id = global_id(particles, row, place);
                      has_long_ids ? sink.put(id) : sink.put(static_cast<std::uint32_t>(id));
                    }});
  if (!with_own_mass.empty()) {
    blocks.push_back(
        {"MASS", width, with_own_mass, [=, &particles](ByteSink& sink, auto row, auto) {
           put_real(sink, particles.masses[row]);
         }});
  }
  if (rows.totals[0] == 0) return blocks;

  auto const add_gas = [&](std::string const& label, ExtraField const* field) {
    blocks.push_back({label, width, {0}, [=](ByteSink& sink, auto, auto index) {
                        put_real(sink, field == nullptr ? 0 : field->real(index));
                      }});
  };
  for (std::size_t k = 0; k < gas_blocks.size(); ++k) {
    ExtraField const* const field = find_scalar_field(snapshot.fields, 0, gas_blocks[k].name);
    // GADGET reads no gas without the first of these, and yt none without all three.
    if (k < standard_gas_blocks ||
        (field != nullptr && destination.format == OutputFormat::gadget2)) {
      add_gas(std::string(gas_blocks[k].label), field);
    }
  }
  for (ExtraField const& field : snapshot.fields) {
    if (gadget_label(field, destination.format) == field.name) add_gas(field.name, &field);
  }
  return blocks;
}

/// Writes the marks around a block at `offset`, if `leads`. Returns the offset of its bytes.
std::uint64_t frame_block(SharedFile& file, std::uint64_t offset, std::string label,
                          std::uint32_t bytes, bool labelled, bool leads) {
  std::uint64_t const start = offset + (labelled ? label_bytes + 12 : 4);
  if (!leads) return start;
  ByteSink before(file, offset);
  if (labelled) {
    label.resize(4, ' ');
    before.put(label_bytes);
    before.append(label);
    before.put(bytes + 8);
    before.put(label_bytes);
  }
  before.put(bytes);
  before.flush();
  ByteSink after(file, start + bytes);
  after.put(bytes);
  after.flush();
  return start;
}

}  // namespace
}  // namespace gadget

std::vector<double> gadget_mass_table(Particles const& particles, Communicator const& ranks) {
  std::vector<double> table;
  for (std::size_t type = 0; type < gadget::type_count; ++type) {
    std::optional<Extent<double>> own;
    for_each_of_type(particles, type, Grouping::gadget,
                     [&](std::size_t row) { extend(own, particles.masses[row]); });
    auto const all = ranks.combine(own);
    table.push_back(all && all->least == all->most ? all->most : 0);
  }
  return table;
}

std::string gadget_label(ExtraField const& field, OutputFormat format) {
  using gadget::gas_blocks;
  using gadget::GasBlock;
  if (field.type != 0 || field.columns != 1) return "";
  auto const known = std::ranges::find(gas_blocks, field.name, &GasBlock::name);
  if (format == OutputFormat::gadget2) {
    if (known != gas_blocks.end()) return std::string(known->label);
    bool const is_taken = std::ranges::count(gas_blocks, field.name, &GasBlock::label) > 0;
    return gadget::may_label_gas(field.name) && !is_taken ? field.name : "";
  }
  return known < gas_blocks.begin() + gadget::standard_gas_blocks ? std::string(known->label) : "";
}

WriteShare prepare_gadget(SharedFile& file, Snapshot const& snapshot,
                          Destination const& destination, Communicator const& ranks) {
  Particles const& particles = snapshot.particles;
  TypeRows const rows = count_types(particles, Grouping::gadget, ranks);
  constexpr std::uint64_t max_word = std::numeric_limits<std::uint32_t>::max();
  std::uint64_t const limit = (max_word - 8) / (destination.double_precision ? 24 : 12);
  if (rows.place.total > limit) {
    refuse("a GADGET binary file holds at most {} particles; write .hdf5 for these {}", limit,
           rows.place.total);
  }
  bool const has_long_ids =
      ranks.any(!particles.ids.empty() && std::ranges::max(particles.ids) > max_word);
  std::vector<double> const mass_table = gadget_mass_table(particles, ranks);

  return [&file, &particles, rows, leads = ranks.rank() == 0,
          labelled = destination.format == OutputFormat::gadget2,
          header = gadget::make_header(snapshot, rows, mass_table, destination.double_precision),
          blocks = gadget::plan_blocks(snapshot, destination, rows, mass_table, has_long_ids)] {
    std::uint64_t offset = gadget::frame_block(file, 0, "HEAD", header.size(), labelled, leads);
    if (leads) file.write_at(offset, header);
    offset += header.size();
    for (gadget::PlannedBlock const& block : blocks) {
      std::uint64_t bytes = 0;
      for (std::size_t const type : block.types) bytes += rows.totals[type] * block.row_bytes;
      offset = gadget::frame_block(file, offset + 4, block.label, bytes, labelled, leads);
      for (std::size_t const type : block.types) {
        ByteSink sink(file, offset + rows.own[type].first * block.row_bytes);
        std::size_t index = 0;
        for_each_of_type(particles, type, Grouping::gadget,
                         [&](std::size_t row) { block.put(sink, row, index++); });
        sink.flush();
        offset += rows.totals[type] * block.row_bytes;
      }
    }
  };
}

}  // namespace infall::io

#include <fmt/format.h>

#include "io/expansion.hpp"
#include "io/particles/type_rows.hpp"
#include "io/tipsy/layout.hpp"
#include "io/tipsy/tipsy.hpp"

namespace infall::io {
namespace tipsy {
namespace {

void write_header(SharedFile& file, Layout const& layout, double time) {
  std::array const counts{layout.count(), layout.counts[0], layout.counts[1], layout.counts[2]};
  std::uint32_t high_bits = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) high_bits |= (counts[k] >> 32) << (8 * k);
  ByteSink sink(file, 0);
  sink.put(encode(time, layout.order));
  for (std::uint64_t const word :
       std::array<std::uint64_t, 6>{counts[0], 3, counts[1], counts[2], counts[3], high_bits}) {
    sink.put(encode(static_cast<std::uint32_t>(word), layout.order));
  }
  sink.flush();
}

void write_records(ByteSink sink, Snapshot const& snapshot, Family const& family,
                   Layout const& layout, double velocity_divisor) {
  Particles const& particles = snapshot.particles;
  std::vector<ExtraField const*> tail(family.tail_floats);
  for (std::size_t k = 0; k < tail.size(); ++k) {
    tail[k] = find_scalar_field(snapshot.fields, family.type, family.fields[k]);
  }
  std::size_t index = 0;
  for_each_of_type(particles, family.type, Grouping::tipsy, [&](std::size_t row) {
    sink.put_real(particles.masses[row], 4, layout.order);
    for (double const x : particles.positions[row])
      sink.put_real(x, layout.position_width, layout.order);
    for (double const v : scaled_velocity(particles, row, velocity_divisor)) {
      sink.put_real(v, layout.velocity_width, layout.order);
    }
    for (std::size_t k = 0; k < tail.size(); ++k) {
      double value = tail[k] == nullptr ? 0 : tail[k]->real(index);
      if (k == family.softening_index && !particles.softenings.empty()) {
        value = particles.softenings[row] * eps_per_plummer_length;
      }
      sink.put_real(value, 4, layout.order);
    }
    ++index;
  });
  sink.flush();
}

/// Calls `visit(row in the file, id)` for this rank's particles.
template <class Visit>
void for_each_id(Particles const& particles, TypeRows const& rows, Visit visit) {
  std::uint64_t first = 0;
  for (Family const& family : families) {
    std::uint64_t place = first + rows.own[family.type].first;
    for_each_of_type(particles, family.type, Grouping::tipsy, [&](std::size_t row) {
      visit(place++, global_id(particles, row, rows.place));
    });
    first += rows.totals[family.type];
  }
}

/// As text, which alone holds 64 bits for every reader. Lines of one length give each its offset.
void write_ids(SharedFile& file, Particles const& particles, TypeRows const& rows,
               std::size_t digits, bool leads) {
  std::string const header = fmt::format("{}\n", rows.place.total);
  if (leads) file.write_at(0, header);
  ByteSink sink(file, header.size());
  std::uint64_t expected = 0;
  for_each_id(particles, rows, [&](std::uint64_t place, std::uint64_t id) {
    if (place != expected) {
      sink.flush();
      sink = ByteSink(file, header.size() + place * (digits + 1));
    }
    sink.append(fmt::format("{:>{}}\n", id, digits));
    expected = place + 1;
  });
  sink.flush();
}

}  // namespace
}  // namespace tipsy

bool tipsy_holds(ExtraField const& field) {
  return field.columns == 1 &&
         std::ranges::any_of(tipsy::families, [&](tipsy::Family const& family) {
           return family.type == field.type && std::ranges::count(family.fields, field.name) > 0;
         });
}

WriteShare prepare_tipsy(SharedFiles& files, Snapshot const& snapshot,
                         Destination const& destination, Communicator const& ranks) {
  TypeRows const rows = count_types(snapshot.particles, Grouping::tipsy, ranks);
  std::size_t const width = destination.double_precision ? 8 : 4;
  tipsy::Layout const layout{.order = std::endian::big,
                             .counts = {rows.totals[0], rows.totals[1], rows.totals[4]},
                             .position_width = width,
                             .velocity_width = width};

  std::error_code ignored;
  auto const iord = tipsy::iord_path(destination.path);
  bool needs_ids = exists(iord, ignored);
  std::uint64_t largest = 0;
  tipsy::for_each_id(snapshot.particles, rows, [&](std::uint64_t place, std::uint64_t id) {
    needs_ids = needs_ids || id != place;
    largest = std::max(largest, id);
  });
  std::size_t const digits = fmt::formatted_size("{}", std::ranges::max(ranks.gather(largest)));
  SharedFile* const id_file = ranks.any(needs_ids) ? &files.emplace_back(iord, ranks) : nullptr;

  return
      [&file = files.front(), id_file, &snapshot, rows, layout, digits, leads = ranks.rank() == 0,
       divisor = velocity_factor(snapshot, VelocityConvention::tipsy)] {
        if (leads) tipsy::write_header(file, layout, snapshot.time);
        std::uint64_t offset = layout.header_bytes;
        for (tipsy::Family const& family : tipsy::families) {
          std::size_t const bytes = layout.record_bytes(family);
          tipsy::write_records({file, offset + rows.own[family.type].first * bytes}, snapshot,
                               family, layout, divisor);
          offset += rows.totals[family.type] * bytes;
        }
        if (id_file != nullptr) tipsy::write_ids(*id_file, snapshot.particles, rows, digits, leads);
      };
}

}  // namespace infall::io

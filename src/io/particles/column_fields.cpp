#include "io/particles/column_fields.hpp"

#include <array>

#include "core/arrays/validate.hpp"

namespace infall::io {

void add_columns(Particles const& particles, std::vector<ExtraField>& fields,
                 Communicator const& ranks) {
  require_same_columns(particles, ranks);
  if (particles.columns.empty()) return;
  std::array<std::uint64_t, 256> counts{};
  for (std::size_t row = 0; row < particles.size(); ++row) ++counts[particles.type(row)];
  ranks.sum_each(counts);

  std::erase_if(fields,
                [&](ExtraField const& old) { return particles.columns.contains(old.name); });
  for (auto const& [name, values] : particles.columns) {
    for (int type = 0; type < std::ssize(counts); ++type) {
      if (counts[type] == 0) continue;
      fields.push_back({name, static_cast<std::uint8_t>(type), NumberKind::float64});
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (particles.type(row) == type) fields.back().append(values[row]);
      }
    }
  }
}

void take_column(Particles& particles, std::vector<ExtraField>& fields, std::string const& name) {
  auto const is_wanted = [&](ExtraField const& field) {
    return field.name == name && field.columns == 1;
  };
  if (particles.columns.contains(name)) return;
  for (ExtraField const& field : fields) {
    if (!is_wanted(field)) continue;
    std::vector<double>& values = particles.columns[name];
    values.resize(particles.size());
    for (std::size_t row = 0, next = 0; row < values.size() && next < field.rows(); ++row) {
      if (particles.type(row) == field.type) values[row] = field.real(next++);
    }
  }
  std::erase_if(fields, is_wanted);
}

}  // namespace infall::io

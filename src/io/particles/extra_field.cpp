#include "io/particles/extra_field.hpp"

#include "io/file/input_file.hpp"

double infall::ExtraField::real(std::size_t index) const {
  char const* const item = &bytes[index * item_bytes()];
  constexpr auto order = std::endian::native;
  if (kind == NumberKind::int64) return static_cast<double>(io::decode<std::int64_t>(item, order));
  if (kind == NumberKind::uint64)
    return static_cast<double>(io::decode<std::uint64_t>(item, order));
  return io::decode_real(item, item_bytes(), order);
}

namespace infall::io {

ExtraField const* find_scalar_field(std::vector<ExtraField> const& fields, std::size_t type,
                                    std::string_view name) {
  for (ExtraField const& field : fields) {
    if (field.type == type && field.name == name && field.columns == 1) return &field;
  }
  return nullptr;
}

void drop_zero_fields(std::vector<ExtraField>& fields,
                      std::function<bool(ExtraField const&)> const& is_obligatory,
                      Communicator const& ranks) {
  std::vector<ExtraField> kept;
  for (ExtraField& field : fields) {
    bool const is_set = std::ranges::any_of(field.bytes, [](char byte) { return byte != 0; });
    if (!is_obligatory(field) || ranks.any(is_set)) kept.push_back(std::move(field));
  }
  fields = std::move(kept);
}

}  // namespace infall::io

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/communicator.hpp"

namespace infall::io {

enum class NumberKind : std::uint8_t { float32, float64, int64, uint64 };

/// Values that Infall does not use but carries from input to output, such as a gas's density. There
/// is a row for each of the rank's particles of one type, in their order.
struct ExtraField {
  std::string name;  ///< As GADGET's HDF5 has it.
  std::uint8_t type = 0;
  NumberKind kind = NumberKind::float32;
  std::size_t columns = 1;
  std::vector<char> bytes{};  ///< In this machine's byte order.

  [[nodiscard]] std::size_t item_bytes() const { return kind == NumberKind::float32 ? 4 : 8; }
  [[nodiscard]] std::size_t row_bytes() const { return columns * item_bytes(); }
  [[nodiscard]] std::size_t rows() const { return bytes.size() / row_bytes(); }
  [[nodiscard]] double real(std::size_t index) const;

  /// `Number` must be of the field's kind.
  template <class Number>
  void append(Number value) {
    auto const* const first = reinterpret_cast<char const*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof(Number));
  }
};

/// Null unless there is such a field, of one column.
ExtraField const* find_scalar_field(std::vector<ExtraField> const& fields, std::size_t type,
                                    std::string_view name);

/// Collective. For the fields that a format must have, in which zeros stand for no values.
void drop_zero_fields(std::vector<ExtraField>& fields,
                      std::function<bool(ExtraField const&)> const& is_obligatory,
                      Communicator const& ranks);

}  // namespace infall::io

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/ranks.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// One rank's rows of numbers in a text file or an array, visited in order and never all held.
class Table {
 public:
  Table() = default;
  Table(Table const&) = delete;
  Table& operator=(Table const&) = delete;
  Table(Table&&) = delete;
  Table& operator=(Table&&) = delete;
  virtual ~Table() = default;

  [[nodiscard]] virtual std::size_t width() const = 0;
  /// The names in the header, which may differ in number from the columns. Empty if there is none.
  [[nodiscard]] virtual std::vector<std::string> header() const { return {}; }
  [[nodiscard]] virtual std::uint64_t own_rows() const = 0;
  /// Collective. Checks what only the whole table shows, once all rows have been visited.
  virtual void finish(Communicator const& /*ranks*/) {}
  /// Collective, after `finish`. Gives the snapshot what the lines above the rows state.
  virtual void describe(Snapshot& /*snapshot*/, Communicator const& /*ranks*/) const {}

  /// Moves to before the first row.
  virtual void rewind() = 0;
  /// Moves to the next row, if there is one.
  virtual bool next() = 0;

  // These concern the present row.
  double number(std::size_t column) {
    return parsed_row_ != nullptr ? parsed_row_[column] : parse_number_at(column);
  }
  /// Unset for a word or an empty cell.
  virtual std::optional<double> number_if_any(std::size_t column) { return number(column); }
  /// The value, if it is stored as an integer that is not negative. Exact beyond 2^53 too.
  [[nodiscard]] virtual std::optional<std::uint64_t> integer(std::size_t column) const = 0;
  [[nodiscard]] virtual std::string where() const = 0;

 protected:
  virtual double parse_number_at(std::size_t column) = 0;

  /// The present row's numbers if `next` has them all, which saves a call for each.
  double const* parsed_row_ = nullptr;
};

/// Takes the columns from `columns` if given, else from the header, else from the one known layout
/// that fits.
Snapshot read_particles(Table& table, std::string_view columns, ReadOptions const& options,
                        Communicator const& ranks);

std::vector<Vector3> read_positions(Table& table, Communicator const& ranks);

/// One rank's rows of numbers to write.
struct RowSource {
  std::vector<std::string> header;
  std::size_t rows = 0;
  std::function<void(std::size_t row, std::span<double> values)> fill;
  /// The columns of ids, which text has exactly from these and an array as `fill` gives them.
  std::map<std::size_t, std::function<std::uint64_t(std::size_t row)>> id_columns{};
};

}  // namespace infall::io

#pragma once

#include <set>
#include <variant>

#include "io/write.hpp"

// What an analysis finds, as a table that says what it is about.
namespace infall::io {

using Fact = std::variant<double, std::uint64_t, std::string>;
using Facts = std::vector<std::pair<std::string, Fact>>;

struct Results {
  RowSource rows;
  Facts facts{};
  std::set<std::string> whole_columns{};  ///< Those that hold integers.
};

/// Collective, each rank with its run of the rows. HDF5 has a dataset for each column, and the
/// facts as the root's attributes. Text has them as comments below the rows, so that its first line
/// still names the columns. An array has no place for them.
void write_results(Destination const& destination, Results const& results,
                   Communicator const& ranks = {});

}  // namespace infall::io

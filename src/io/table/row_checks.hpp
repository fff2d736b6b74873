#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table/table.hpp"

// What only the rows of a table show. All of these are collective.
namespace infall::io {

/// The time, if a column has one for all rows. Refuses rows that differ in a column of times, steps
/// or dates, unless they `may_differ`.
std::optional<double> read_epoch(Table& table, bool may_differ, Communicator const& ranks);

/// Refuses ids that come again, as they do in a table of several epochs.
void check_ids_do_not_repeat(Particles const& particles, std::string const& columns,
                             Communicator const& ranks);

/// Refuses masses that look like ids. For a layout that was only inferred.
void check_masses_are_not_ids(Particles const& particles, std::string const& columns,
                              Communicator const& ranks);

}  // namespace infall::io

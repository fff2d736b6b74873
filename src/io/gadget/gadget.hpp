#pragma once

#include <filesystem>
#include <string_view>

#include "io/write.hpp"

namespace infall::io {

/// `head` is the start of a file.
bool is_gadget(std::string_view head);

/// Reads GADGET's binary format 1 or 2. `path` is any piece of the snapshot.
Snapshot read_gadget(std::filesystem::path const& path, ReadOptions const& options,
                     Communicator const& ranks);

/// By type: the mass that all its particles have, or else 0. The header holds these in double.
std::vector<double> gadget_mass_table(Particles const& particles, Communicator const& ranks);

/// The label under which a file of this format holds the field. Empty if it cannot.
std::string gadget_label(ExtraField const& field, OutputFormat format);

/// One file in this machine's byte order. Types above 5 become 5.
WriteShare prepare_gadget(SharedFile& file, Snapshot const& snapshot,
                          Destination const& destination, Communicator const& ranks);

}  // namespace infall::io

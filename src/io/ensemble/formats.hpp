#pragma once

// The readers and writers behind systems_file.hpp.

#include "io/ensemble/systems_file.hpp"
#include "io/file/line_reader.hpp"

namespace infall::io {

inline constexpr std::string_view swarm_tag = "SwarmDataFile";

SystemsFile read_swarm_text(LineReader& lines, Communicator const& ranks);
/// `total` counts all ranks' systems. The first share has the header.
std::string swarm_text(EnsembleResult const& result, std::uint64_t total, bool is_first);

SystemsFile read_body_table(LineReader& lines, OrbitConvention const& convention,
                            Communicator const& ranks);
std::string body_table_text(EnsembleResult const& result, bool is_first);

SystemsFile read_systems_hdf5(std::filesystem::path const& path, Communicator const& ranks);
void write_systems_hdf5(std::filesystem::path const& path, EnsembleResult const& result,
                        Communicator const& ranks);

/// Refuses a number of bodies that an ensemble cannot have.
void check_body_count(double bodies);

}  // namespace infall::io

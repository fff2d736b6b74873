#pragma once

#include <filesystem>
#include <infall/ensemble.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "ensemble/elements.hpp"
#include "io/ensemble/system_names.hpp"
#include "io/write.hpp"

// docs/ensembles.md describes the formats.
namespace infall::io {

/// How orbital elements are to be taken.
struct OrbitConvention {
  ensemble::Centre centre = ensemble::Centre::astrocentric;
  double gravitational_constant = 1;
};

struct SystemsFile {
  Systems systems{};  ///< Every column is filled.
  std::optional<double> gravitational_constant{};
  std::vector<std::string> notes{};
  SystemNames names{};
};

/// Collective. This rank's share of a file whose format is recognised from its content.
SystemsFile read_systems(std::filesystem::path const& path, OrbitConvention const& convention,
                         Communicator const& ranks);

/// A rank's share of an ensemble's result.
struct EnsembleResult {
  Systems systems;
  std::vector<SystemSummary> summaries;
  double gravitational_constant = 1;
  Provenance provenance{};
  SystemNames names{};
};

/// Throws InputError unless the extension names a format for systems.
void check_systems_format(std::filesystem::path const& path);
/// Collective. The file appears whole or not at all.
void write_systems(std::filesystem::path const& path, EnsembleResult const& result,
                   Communicator const& ranks);
/// Likewise, the ranks' texts end to end.
void write_texts(std::filesystem::path const& path, std::string const& own,
                 Communicator const& ranks);

}  // namespace infall::io

#pragma once

#include "analysis/spectrum.hpp"
#include "setup/analysis/snapshot.hpp"

namespace infall::setup {

/// The same on all ranks.
struct MeasuredSpectrum {
  std::vector<analysis::SpectrumBin> bins;
  Snapshot description;  ///< Without particles.
  io::Facts own_facts;   ///< The shot noise, and how it was measured.

  /// Refers to this.
  [[nodiscard]] io::Results results() const;
};

void check_power_settings(PowerSettings const& settings);
/// Refuses a snapshot without a periodic cube.
void check_spectrum_box(Snapshot const& description, std::string_view name);

/// Collective, each rank with its share of the particles.
MeasuredSpectrum spectrum_of(Snapshot snapshot, SpectrumSettings const& given,
                             Communicator const& ranks, Notes& notes);
/// Likewise, for settings and a box that have been checked.
MeasuredSpectrum spectrum_of(analysis::Matter const& matter, Snapshot const& description,
                             PowerSettings const& settings);

}  // namespace infall::setup

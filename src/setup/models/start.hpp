#pragma once

#include "io/results.hpp"
#include "setup/notes.hpp"
#include "setup/settings.hpp"

// From the options of `ic` to particles. These functions fill in the defaults that they take.
namespace infall::setup {

/// Refuses a missing model or count, and options that are for another model.
void check_start(IcSettings const& settings, Communicator const& ranks);

/// Collective. This rank's share. `facts` gains what follows from the settings.
Snapshot make_start(IcSettings& settings, Communicator const& ranks, Notes& notes,
                    io::Facts& facts);

/// Refuses a run that has both --ic and an input, or the options of a start without --ic.
void check_own_start(RunSettings const& settings, bool has_input);
/// Collective. The start that a run's --ic asks for.
Snapshot make_start(RunSettings& settings, Communicator const& ranks, Notes& notes);

/// Rows of k in h/Mpc and P(k) in (Mpc/h)^3 in linear theory, for `ic box`, at the settings'
/// redshift.
std::vector<std::array<double, 2>> linear_spectrum(IcSettings& settings, Notes& notes);

/// Whether the model is of galaxies with the parts of --disc, --bulge and --halo.
bool is_galactic(IcSettings const& settings);

// The two kinds that `make_start` chooses from.
Snapshot isolated_start(IcSettings& settings, UnitsInForce const& units, Communicator const& ranks,
                        Notes& notes, io::Facts& facts);
Snapshot cosmological_start(IcSettings& settings, Communicator const& ranks, Notes& notes,
                            io::Facts& facts);

}  // namespace infall::setup

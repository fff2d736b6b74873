#pragma once

#include <map>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/hdf5/object.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// What a file's attributes say about softening. Lengths are Plummer-equivalent, in the units of
/// the positions, and those in force at the snapshot's time.
struct StatedSoftenings {
  /// A dataset of softenings holds so many Plummer-equivalent lengths.
  double dataset_factor = 1;
  /// For the types that have no such dataset.
  std::map<int, double> by_type{};
  std::map<int, double> max_physical{};
  /// GADGET-4 and AREPO may give the particles of some types the class that suits their mass.
  std::vector<int> types_by_mass{};
  std::vector<double> classes{};
};

/// The snapshot has its time and expansion.
StatedSoftenings read_stated_softenings(h5::Handle const& file, Snapshot const& snapshot);

/// Collective. Gives the particles of `types_by_mass` the class that is nearest to type 1's length
/// times the cube root of their mass over type 1's.
void soften_by_mass(Particles& particles, StatedSoftenings const& stated,
                    Communicator const& ranks);

}  // namespace infall::io

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

/// The extra fields of a run's input, kept to be written with its later snapshots.
class CarriedFields {
 public:
  CarriedFields() = default;
  /// Takes the fields out of a snapshot that was just read.
  explicit CarriedFields(Snapshot& input);

  [[nodiscard]] bool empty() const { return fields_.empty(); }

  /// Collective. Gives each particle the values of the input's one of its type and id, or zeros if
  /// there is none. Particles may have been removed since, or divided between the ranks anew.
  void attach(Snapshot& snapshot, Communicator const& ranks) const;

 private:
  std::vector<ExtraField> fields_;
  std::map<std::size_t, std::vector<std::uint64_t>> ids_;  ///< By type, of the fields' rows.
};

}  // namespace infall::io

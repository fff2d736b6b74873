#pragma once

#include <cstddef>
#include <cstdint>
#include <infall/ensemble.hpp>
#include <memory>
#include <span>
#include <vector>

#include "ensemble/record.hpp"

namespace infall::ensemble {

Layout layout_for(EnsembleOptions const& options, int bodies);
/// The integrator's longest step, in a system's shortest time scale, if the user gives none.
double default_step(EnsembleOptions const& options);

/// What one round of work came to.
struct Round {
  std::uint64_t steps = 0;
  double seconds = 0;
  std::vector<double> log{};  ///< Entries, end to end.
};

/// The systems that are short of the target, as of the last time that all had had a turn.
struct Backlog {
  std::uint64_t running = 0;
  double time_left = 0;  ///< Summed over them.
};

/// The systems' records on the device.
class DeviceSystems {
 public:
  DeviceSystems(EnsembleOptions const& options, int bodies, std::size_t count,
                Communicator const& ranks);
  DeviceSystems(DeviceSystems const&) = delete;
  DeviceSystems& operator=(DeviceSystems const&) = delete;
  ~DeviceSystems();

  /// Whole records, from that of system `first`.
  void write(std::size_t first, std::span<double const> records);
  void read(std::size_t first, std::span<double> records) const;

  /// Takes some or all of the running systems a number of steps towards `target`.
  Round advance(double target);
  /// After a round, and after writing any of its systems anew.
  Backlog backlog();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace infall::ensemble

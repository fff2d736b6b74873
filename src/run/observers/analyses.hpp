#pragma once

#include "run/run_loop.hpp"

namespace infall::runner {

/// Writes what --analyse asks for at each snapshot time, from the particles on the device.
class Analyser : public RunObserver {
 public:
  explicit Analyser(RunContext const& context) : context_(context) {}

  void at_output(Simulation const& simulation, std::uint64_t number) override;

 private:
  RunContext context_;
};

}  // namespace infall::runner

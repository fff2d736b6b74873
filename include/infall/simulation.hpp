#pragma once

#include <cstdint>
#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <memory>
#include <optional>

namespace infall {

struct SimulationOptions {
  SolverOptions gravity{};
  /// The length of a step, positive whichever way time runs. Unset: chosen from the first forces.
  std::optional<double> time_step{};
  double start_time = 0;
};

/// The conserved quantities. Angular momentum is about the origin.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  Vector3 momentum{};
  Vector3 angular_momentum{};

  [[nodiscard]] double total_energy() const { return kinetic_energy + potential_energy; }
};

/// An N-body system on the device, advanced by kick-drift-kick leapfrog.
class Simulation {
 public:
  /// Copies the particles to the device and computes the first forces.
  explicit Simulation(Particles particles, SimulationOptions const& options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Takes one step, forwards or backwards, to the next whole number of steps from the start or
  /// exactly to `time`, whichever is nearer. Does nothing at `time`.
  void step_towards(double time);
  /// Steps until `time()` equals `time`.
  void advance_to(double time);

  [[nodiscard]] double time() const;
  [[nodiscard]] double time_step() const;
  [[nodiscard]] std::uint64_t steps() const;
  [[nodiscard]] Diagnostics diagnostics() const;
  [[nodiscard]] Evaluation const& last_evaluation() const;
  /// Compares a sample of the present forces with a direct sum in double.
  [[nodiscard]] ErrorPercentiles check(std::size_t samples = 4096) const;
  /// The present state in input order, with the softenings in force.
  [[nodiscard]] Particles particles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall

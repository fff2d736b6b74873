#pragma once

#include "distributed/subsystem/subsystem.hpp"
#include "dynamics/leapfrog/stepped_system.hpp"
#include "dynamics/saved_simulation.hpp"

namespace infall {

/// The particles beyond some rung, taken out for one step of the slow ones. Meanwhile they feel
/// only each other and the external fields.
class FastSystem final : public SteppedSystem {
 public:
  /// How far ghosts must reach in a step, from the sums of the squares and fourth powers of the
  /// speeds. A bound pair that is further apart turns by under a third of a radian in that step.
  static double reach(double speed2, double speed4, double drift) {
    return speed2 > 0 ? 6 * std::abs(drift) * std::sqrt(speed4 / speed2) : 0;
  }

  /// The `history` keeps what the solver learns, for each size of system.
  FastSystem(SteppedSystem& whole, SolverOptions const& options, History& history);

  /// Collective. Takes those beyond the rung `cap`, for a step in which a unit velocity goes
  /// `drift` far.
  void take(int cap, double drift);
  /// Collective. Writes their positions and velocities back.
  void give_back();

  [[nodiscard]] std::uint64_t total_count() const override { return subsystem_.total_count(); }
  [[nodiscard]] ParticleArrays arrays() const override;
  [[nodiscard]] Bodies const& bodies() const override { return subsystem_.bodies(); }
  [[nodiscard]] Label const* labels() const override { return subsystem_.labels(); }
  [[nodiscard]] int const* tree_order() override { return subsystem_.tree_order(); }
  Evaluation evaluate(ParticleFlags const& is_active) override;
  void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates) override {
    subsystem_.dynamical_rates(is_active, rates);
  }

 private:
  void calibrate();
  void cancel_mean_density(Ghosts const& ghosts);

  SteppedSystem* whole_;
  History* history_;
  Subsystem subsystem_;
  std::size_t size_class_ = 0;
  bool is_review_due_ = false;
  double steady_unit_ = 0;

  int taken_ = 0;  ///< From this rank.
  IndexList members_;
  Buffer<int> rows_{"infall::dynamics::fast_rows"};
  Column<Triple<double>> velocities_{"infall::dynamics::fast_velocities"};
  Buffer<std::uint8_t> rungs_{"infall::dynamics::fast_rungs"};
  Buffer<Triple<float>> steady_{"infall::dynamics::steady_pulls"};
  ReducePlan<Sums<2>> speeds_;
};

}  // namespace infall

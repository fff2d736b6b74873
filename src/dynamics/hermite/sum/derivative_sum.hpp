#pragma once

#include <infall/particles.hpp>
#include <memory>
#include <span>

#include "core/ranks/communicator.hpp"
#include "dynamics/hermite/sum/settings.hpp"

namespace infall::hermite {

/// Derivatives are plain ones, never divided by a factorial.
struct Source {
  Vector3 position{};
  Vector3 velocity{};
  Vector3 acceleration{};
  Vector3 jerk{};
  Vector3 snap{};
  Vector3 crackle{};
  double time = 0;
  double mass = 0;
  int id = 0;
};

/// A source with the target's id counts for nothing.
struct Target {
  Vector3 position{};
  Vector3 velocity{};
  Vector3 acceleration{};
  double neighbour_radius2 = 0;
  int id = 0;
};

/// G = 1. Derivatives that the derivative sum does not sum are zero.
struct Result {
  Vector3 acceleration;
  Vector3 jerk;
  Vector3 snap;
  double potential;
  double nearest_distance2;  ///< Unsoftened. Infinite if there is no other source.
  int nearest_id;            ///< Then -1.
};

/// Direct sums with Plummer softening for a caller on the host, over sources that stay on the
/// device. The same calls give the same bits.
///
/// The kernels are `acceleration` in `single`, `jerk` in all three arithmetics, and `snap` in
/// `double_`. Tiny sums are done on the host, in double. With several ranks, all make the same
/// calls and get the same results, and each sums a share of the sources.
class DerivativeSum {
 public:
  /// Slots are below this.
  static constexpr int slot_limit = 1 << 27;

  DerivativeSum(Derivative derivative, Arithmetic arithmetic, Communicator const& ranks = {});
  DerivativeSum(DerivativeSum&&) noexcept;
  DerivativeSum& operator=(DerivativeSum&&) noexcept;
  ~DerivativeSum();

  /// Slots may come in any order. The source stands as given until the next `predict`. A slot that
  /// was never set counts for nothing. Cheap: changes go to the device together, when needed.
  void set_source(int slot, Source const& source);
  [[nodiscard]] Source source(int slot) const;

  /// Moves the sources to `time`.
  void predict(double time);
  /// Where a source stands now, with its id.
  [[nodiscard]] Target predicted(int slot) const;

  /// Copies up to 2^24 targets and starts their sums over the first `count` slots, without
  /// waiting. It drops a sum that was not finished.
  void start(std::span<Target const> targets, int count, double softening2);
  /// Waits. The results last until the next `start`.
  [[nodiscard]] std::span<Result const> finish();

  /// The ids, ascending, of all sources nearer to a target of the last `start` than its neighbour
  /// radius, unsoftened. The first call after a `start` finds all the lists, among the sources as
  /// they stood at that `start`. They last until the next `start`.
  [[nodiscard]] std::span<int const> neighbours(int target);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall::hermite

#pragma once

#include "core/runtime.hpp"
#include "distributed/decomposition/migration.hpp"
#include "distributed/domain.hpp"
#include "distributed/force_outlet.hpp"
#include "gravity/device_particles.hpp"
#include "gravity/gravity.hpp"

namespace infall {

class GradientSolver;
class TideSolver;

/// The range of the softenings under a limit.
struct LimitedLengths {
  double least;
  double most;
  bool is_any_cut;

  INFALL_FUNCTION void include(LimitedLengths const& other) {
    least = min(least, other.least);
    most = max(most, other.most);
    is_any_cut = is_any_cut || other.is_any_cut;
  }
};

struct Domain::State {
  State(Exec const& space, Communicator const& ranks, SolverOptions settings,
        std::uint64_t home_rows, std::optional<Box<double>> const& box);

  /// Uploads the particles, with the softenings that `given` makes of theirs.
  void take(Particles const& share, SolverOptions const& given, bool will_move);
  void take(ArrayParticles const& given, HomeRows const& row_of);
  /// Counts the particles of all ranks, and makes the columns that the domain itself needs.
  void add_own_columns(std::size_t count, bool will_move);
  /// Brings the scene up to date with the particles.
  void refresh();
  /// All that follows a particle.
  [[nodiscard]] std::vector<AnyColumn*> columns();
  void move(Leavers const& leavers);
  /// Sends the particles to their owners.
  void distribute(Exchange& report);
  /// After an evaluation, moves the ranges for the next if the work since the last was uneven.
  void rebalance(Exchange& report);
  /// Completes a report that took `seconds` here, with the figures of all ranks.
  void merge_reports(Evaluation& report, double seconds) const;
  /// Wraps `targets` into the box. On several ranks they go to their owners, and get `rows`.
  void place_points(DeviceParticles& targets, Homes const& givers, Column<Label>& rows);
  /// The field at `targets`, which are placed first.
  Field field_at(DeviceParticles& targets, Homes const& givers, Column<Label>& rows,
                 FieldStore& fields);
  [[nodiscard]] std::string name_of(int row) const;

  Exec exec;
  SolverOptions options;
  Scene scene;
  DeviceSharing sharing;
  Homes homes;
  DeviceParticles particles;
  /// See Domain::limit_softening.
  struct SofteningLimit {
    Column<double> const* longest;
    double factor;
    LimitedLengths lengths;  ///< Of all ranks.
  };
  std::optional<SofteningLimit> softening_limit;  ///< Unset while it cuts none.
  Buffer<double> limited_softenings{"infall::domain::softenings"};

  /// Particles that will never leave the input's order have their ids on the host instead.
  Column<Label> labels{"infall::domain::labels"};
  std::vector<std::uint64_t> ids;
  bool is_in_input_order = true;
  /// Whether the particles have gone to their owners since the caller gave their positions.
  bool is_distributed = false;
  bool is_review_due = false;
  /// On several ranks, each particle's since the last whole evaluation.
  Column<float> work{"infall::domain::work"};
  /// The size of each acceleration before the caller moved the particles.
  Column<double> strengths{"infall::domain::strengths"};
  std::vector<AnyColumn*> attached;

  Decomposition decomposition;
  Migration migration;
  Gravity gravity;
  // Made when first needed. Shared pointers, since those need no complete type.
  std::shared_ptr<TideSolver> tides;
  std::shared_ptr<TideSolver> tides_at_points;
  std::shared_ptr<GradientSolver> gradients;
  ReducePlan<Totals> totals;
  ReducePlan<LimitedLengths> surveying_limits;
  ReducePlan<Sums<1>> overstatement;
  IndexList removed;
  ForceOutlet outlet{exec, scene.ranks};
};

}  // namespace infall

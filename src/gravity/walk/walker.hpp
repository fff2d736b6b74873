#pragma once

#include <infall/solver.hpp>

#include "gravity/accuracy/audit.hpp"
#include "gravity/phase_clock.hpp"
#include "gravity/scene.hpp"

namespace infall {

/// Launches the walk's stages, over this rank's sources and then over their remote sources, and
/// owns what passes between them. Members that walk are collective.
template <class Real>
class Walker {
 public:
  Walker(Exec const& exec, Scene const& scene, PhaseClock& clock);

  /// Writes `fields` in input order, and the sizes of the halo to `report`. Waits for the device.
  Tally run(Pass<Real> const& pass, Tree<Real> const& sources, Tree<Real>& targets,
            Quad<Real>* fields, Exchange& report);
  /// Adds the work of the last run to that of each of its targets.
  void add_work(Walk<Real> const& walk, float* work) const;

  /// Calls `action(walk)` for the own sources and for their remote sources, if there are any, as
  /// far as single targets need them by the pass's near criterion.
  void for_each_forest(Pass<Real> pass, Tree<Real> const& sources, Tree<Real> const& targets,
                       std::function<void(Walk<Real> const&)> const& action);

  // For walks that sum something other than the field.

  using ForestAction = std::function<void(Walk<Real> const&, bool is_last)>;
  /// As `for_each_forest`, but as far as the whole pass needs them.
  void for_each_whole_forest(Pass<Real> pass, Tree<Real> const& sources, Tree<Real> const& targets,
                             Exchange& report, ForestAction const& action);
  using FarStage = std::function<void(Walk<Real> const&, FarStep<Real> const&)>;
  /// Has `far` take each level from the top down, with room for local expansions of this order, and
  /// again until all lists fit. Returns the buckets' lists, and adds to `tally`. Not collective.
  Lists descend_whole(Walk<Real> walk, int order, std::vector<Span> const& levels,
                      FarStage const& far, Tally& tally);

 private:
  Pass<Real> counting_work(Pass<Real> pass);
  Tally run_stages(Pass<Real> pass, Tree<Real>& targets, NearStep<Real> step, bool has_mail);
  Lists descend(Walk<Real> const& walk, int order, std::vector<Span> const& levels,
                FarStep<Real> step, FarStage const& far);
  void reserve_lists(Cells<Real> const& targets, std::size_t lengths);
  bool had_room(std::vector<Span> const& levels, Tally const& tally);

  Exec exec_;
  PhaseClock* clock_;
  bool counts_work_;
  std::unique_ptr<RemoteSources<Real>> remote_sources_;
  TallyKeeper tally_;
  /// For even and odd levels.
  Buffer<ListBlock> lists_[2] = {Buffer<ListBlock>("infall::gravity::lists"),
                                 Buffer<ListBlock>("infall::gravity::lists")};
  Buffer<Real> locals_{"infall::gravity::locals"};
  Buffer<Quad<Real>> own_fields_{"infall::gravity::own_fields"};
  /// For each node, with the own sources and then with their remote sources.
  Buffer<float> node_work_{"infall::gravity::node_work"};
};

}  // namespace infall

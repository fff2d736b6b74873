#include "gravity/walker.hpp"

#include "core/stopwatch.hpp"
#include "gravity/terms.hpp"

namespace infall {

template <class Real>
Tally Walker<Real>::run(Exec const& exec, Pass<Real> pass, Tree<Real>& targets, Quad<Real>* fields,
                        Evaluation& report) {
  Stopwatch watch(exec);
  pass.walk.tally = tally_.reset(exec);
  Quad<Real>* const far = pass.uses_locals ? targets.template lend<Quad<Real>>() : nullptr;
  Lists const lists = pass.uses_locals ? descend(exec, pass, targets.levels(), far) : Lists{};
  report.far_seconds = watch.lap();

  pass.walk.criterion = pass.near_criterion;
  auto* const near = pass.kind.softened ? near_field<Real, true> : near_field<Real, false>;
  near(exec, pass.walk, pass.multipole_degree, lists, far, fields);
  Tally const tally = tally_.read(exec);
  report.near_seconds = watch.lap();
  report.cell_cell_interactions = tally.cell_cell;
  report.cell_particle_interactions = tally.cell_particle;
  report.pair_interactions = tally.pairs;
  return tally;
}

/// The far field, from the root down. Returns the buckets' lists.
template <class Real>
Lists Walker<Real>::descend(Exec const& exec, Pass<Real> const& pass,
                            std::vector<Span> const& levels, Quad<Real>* fields) {
  Cells<Real> const& targets = pass.walk.targets;
  std::size_t const upper_nodes = targets.nodes - targets.buckets;
  FarStep<Real> step{};
  step.locals = locals_.reserve_with_headroom(upper_nodes * terms::first(pass.kind.order + 1));
  step.fields = fields;
  lists_[0].reserve_with_headroom(std::size_t{5} * targets.buckets / 4 + 256);
  lists_[1].reserve_with_headroom(2 * upper_nodes + 256);
  auto* const far = pass.kind.softened ? far_field<Real, true> : far_field<Real, false>;

  while (true) {
    step.own = {};
    for (step.level = static_cast<int>(levels.size()) - 1; step.level >= 0; --step.level) {
      Buffer<ListBlock> const& pool = lists_[step.level % 2];
      Span const level = levels[step.level];
      step.parents = step.own;
      step.own = {pool.data(), level, static_cast<int>(pool.capacity()) - level.count};
      far(exec, pass.walk, pass.kind.order, step);
    }

    Tally const tally = tally_.read(exec);
    bool fitted = true;
    for (std::size_t level = 0; level < levels.size(); ++level) {
      std::size_t const extra = tally.extra_blocks[level];
      if (levels[level].count + extra <= lists_[level % 2].capacity()) continue;
      lists_[level % 2].reserve(levels[level].count + 3 * extra / 2);
      fitted = false;
    }
    if (fitted) return step.own;
    tally_.reset(exec);
  }
}

template class Walker<float>;
template class Walker<double>;

}  // namespace infall

#include "gravity/walk/walker.hpp"

#include <stream.hpp>

#include "core/region.hpp"
#include "gravity/expansion/terms.hpp"

namespace infall {
namespace {

/// A small tree may need several blocks for each list.
constexpr int spare_blocks = 4 * tuning::far_field_top_nodes + 256;

/// A thread for each bucket. A node's work is shared equally between its children.
template <class Real>
struct ShareWork {
  Walk<Real> walk;
  float const* node_work;
  float* work;

  INFALL_FUNCTION void operator()(int bucket) const {
    if (!walk.wants(bucket)) return;
    Cells<Real> const& tree = walk.targets;
    float total = 0;
    float share = 1;
    for (int node = bucket;; node = tree.parents[node]) {
      if (node != bucket) share /= static_cast<float>(tree.contents[node].count);
      total += share * (node_work[node] + node_work[tree.nodes + node]);
      if (node == tree.root()) break;
    }
    int const* const rows = tree.rows + tree.contents[bucket].first;
    int const count = tree.contents[bucket].count;
    int wanted = 0;
    for (int k = 0; k < count; ++k) wanted += walk.wants_row(rows[k]) ? 1 : 0;
    float const each = total / static_cast<float>(wanted) + particle_work;
    for (int k = 0; k < count; ++k) {
      if (walk.wants_row(rows[k])) work[rows[k]] += each;
    }
  }
};

template <class Real>
Pass<Real> over(Cells<Real> const& forest, Pass<Real> pass) {
  pass.walk.sources = forest;
  pass.walk.targets_are_sources = false;
  if (pass.walk.work != nullptr) pass.walk.work += pass.walk.targets.nodes;
  return pass;
}

}  // namespace

template <class Real>
Walker<Real>::Walker(Exec const& exec, Scene const& scene, PhaseClock& clock)
    : exec_(exec), clock_(&clock), counts_work_(scene.work != nullptr) {
  if (auto const& make = std::get<RemoteSourcesMaker<Real>>(scene.remote_sources)) {
    remote_sources_ = make();
  }
}

template <class Real>
Tally Walker<Real>::run(Pass<Real> const& pass, Tree<Real> const& sources, Tree<Real>& targets,
                        Quad<Real>* fields, Exchange& report) {
  NearStep<Real> const last{pass.multipole_degree, {}, nullptr, nullptr, fields, true};
  if (!remote_sources_) return run_stages(pass, targets, last, false);

  clock_->enter(Phase::halo);
  remote_sources_->request(pass, sources, targets);

  Pass<Real> const own = counting_work(pass);
  NearStep<Real> first = last;
  first.fields = own_fields_.reserve(targets.cells().bodies.count);
  first.is_last = false;
  Tally tally = run_stages(own, targets, first, true);

  clock_->enter(Phase::halo);
  Pass<Real> const remote = over(remote_sources_->receive(), own);
  NearStep<Real> second = last;
  second.earlier = first.fields;
  tally.include(run_stages(remote, targets, second, false));
  clock_->enter(Phase::halo);
  remote_sources_->finish(report);
  return tally;
}

template <class Real>
Pass<Real> Walker<Real>::counting_work(Pass<Real> pass) {
  if (counts_work_ && pass.counts_work) {
    std::size_t const nodes = pass.walk.targets.nodes;
    pass.walk.work = node_work_.reserve_with_headroom(2 * nodes);
    clear(exec_, pass.walk.work, 2 * nodes);
  }
  return pass;
}

/// With `has_mail`, the remote sources' messages travel meanwhile.
template <class Real>
Tally Walker<Real>::run_stages(Pass<Real> pass, Tree<Real>& targets, NearStep<Real> step,
                               bool has_mail) {
  if (targets.levels().empty()) return {};
  Pass<Real> near = pass;
  near.walk.criterion = pass.near_criterion;
  while (true) {
    near.walk.tally = pass.walk.tally = tally_.reset(exec_);
    if (pass.uses_locals) {
      FarStep<Real> far{};
      step.far = far.fields = targets.template lend<Quad<Real>>();
      far.earlier = step.earlier;
      far.finished = step.earlier != nullptr ? step.fields : nullptr;
      step.lists = descend(pass.walk, pass.kind.order, targets.levels(), far,
                           [&](Walk<Real> const& walk, FarStep<Real> const& level) {
                             (pass.kind.softened
                                  ? far_field<Real, true>
                                  : far_field<Real, false>)(exec_, walk, pass.kind.order, level);
                           });
    }

    Region const region("infall::gravity::near_field");
    clock_->enter(Phase::near);
    (pass.kind.softened ? near_field<Real, true> : near_field<Real, false>)(exec_, near.walk, step);
    while (has_mail && !vendor::is_idle(exec_)) remote_sources_->advance();
    Tally const tally = tally_.read(exec_);
    // Lists are so seldom cut short that the near field does not wait to hear of it.
    if (had_room(targets.levels(), tally)) return tally;
  }
}

template <class Real>
void Walker<Real>::add_work(Walk<Real> const& walk, float* work) const {
  for_each_index("infall::gravity::share_work", exec_, walk.targets.buckets,
                 ShareWork<Real>{walk, node_work_.data(), work});
}

template <class Real>
void Walker<Real>::for_each_forest(Pass<Real> pass, Tree<Real> const& sources,
                                   Tree<Real> const& targets,
                                   std::function<void(Walk<Real> const&)> const& action) {
  pass.uses_locals = pass.counts_work = false;
  pass.walk.criterion = pass.near_criterion;
  Exchange unreported;
  for_each_whole_forest(pass, sources, targets, unreported,
                        [&](Walk<Real> const& walk, bool /*is_last*/) { action(walk); });
}

template <class Real>
void Walker<Real>::for_each_whole_forest(Pass<Real> pass, Tree<Real> const& sources,
                                         Tree<Real> const& targets, Exchange& report,
                                         ForestAction const& action) {
  pass.walk.tally = tally_.reset(exec_);
  if (!remote_sources_) return action(pass.walk, true);
  remote_sources_->request(pass, sources, targets);
  pass = counting_work(pass);
  action(pass.walk, false);
  action(over(remote_sources_->receive(), pass).walk, true);
  remote_sources_->finish(report);
}

template <class Real>
Lists Walker<Real>::descend_whole(Walk<Real> walk, int order, std::vector<Span> const& levels,
                                  FarStage const& far, Tally& tally) {
  // These walks are stricter than the field's, so their lists are longer.
  reserve_lists(walk.targets, 4);
  while (true) {
    walk.tally = tally_.reset(exec_);
    Lists const lists = descend(walk, order, levels, {}, far);
    Tally const counted = tally_.read(exec_);
    if (!had_room(levels, counted)) continue;
    tally.include(counted);
    return lists;
  }
}

/// For `lengths` times what the field's lists usually take.
template <class Real>
void Walker<Real>::reserve_lists(Cells<Real> const& targets, std::size_t lengths) {
  lists_[0].reserve_with_headroom(lengths * 5 * targets.buckets / 4 + spare_blocks);
  lists_[1].reserve_with_headroom(lengths * 2 * (targets.nodes - targets.buckets) + spare_blocks);
}

/// The far field, from the top down. Returns the buckets' lists.
template <class Real>
Lists Walker<Real>::descend(Walk<Real> const& walk, int order, std::vector<Span> const& levels,
                            FarStep<Real> step, FarStage const& far) {
  KOKKOS_EXPECTS(!levels.empty() && levels.size() <= max_levels)
  Region const region("infall::gravity::far_field");
  clock_->enter(Phase::far);
  Cells<Real> const& targets = walk.targets;
  std::size_t const upper_nodes = targets.nodes - targets.buckets;
  step.locals = locals_.reserve_with_headroom(upper_nodes * terms::first(order + 1));
  reserve_lists(targets, 1);

  step.level = 0;
  while (levels[step.level].count > tuning::far_field_top_nodes) ++step.level;
  for (; step.level >= 0; --step.level) {
    Buffer<ListBlock> const& pool = lists_[step.level % 2];
    Span const level = levels[step.level];
    step.parents = step.own;
    step.own = {pool.data(), level, static_cast<int>(pool.capacity()) - level.count};
    far(walk, step);
  }
  return step.own;
}

/// Whether all lists fitted. If not, makes more room for the next attempt.
template <class Real>
bool Walker<Real>::had_room(std::vector<Span> const& levels, Tally const& tally) {
  std::size_t const capacities[] = {lists_[0].capacity(), lists_[1].capacity()};
  bool fitted = true;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    std::size_t const extra = tally.extra_blocks[level];
    if (extra == 0 || levels[level].count + extra <= capacities[level % 2]) continue;
    lists_[level % 2].reserve(levels[level].count + 3 * extra / 2);
    fitted = false;
  }
  return fitted;
}

template class Walker<float>;
template class Walker<double>;

}  // namespace infall

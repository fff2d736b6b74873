#include "gravity/direct/reference_solver.hpp"

#include <tuning.hpp>

#include "core/region.hpp"

namespace infall {
namespace {

/// At most this many targets, from all ranks together, are visiting at a time.
constexpr int most_visitors = 1 << 18;

void add_parts(Exec const& exec, PartialSums const& sums, bool keeps, Tally* tally,
               Quad<double>* fields) {
  for_each_index(
      "infall::gravity::add_parts", exec, sums.targets, KOKKOS_LAMBDA(int target) {
        Quad<double> total = keeps ? fields[target] : Quad<double>{};
        for (int part = 0; part < sums.parts; ++part) total = total + sums.at(part, target);
        tally->check_finite(total);
        fields[target] = total;
      });
}

void pick_visitors(Exec const& exec, Bodies const& bodies, int const* rows, Span targets,
                   ReferenceSolver::Visitor* visitors) {
  for_each_index(
      "infall::gravity::pick_visitors", exec, targets.count, KOKKOS_LAMBDA(int k) {
        int const row = rows != nullptr ? rows[targets.first + k] : targets.first + k;
        visitors[k] = {bodies.position_mass[row], bodies.softening(row)};
      });
}

}  // namespace

Outcome ReferenceSolver::evaluate(Bodies const* points, int const* rows, int count,
                                  Quad<double>* fields) {
  KOKKOS_EXPECTS(count >= 0)
  Region const region("infall::gravity::reference_sum");
  bool const is_self = points == nullptr;
  DoublePairs const pairs{scene_.bodies, is_self ? scene_.bodies : *points,
                          is_self,       softening_law(options_, is_self),
                          Units{},       tally_.reset(exec_)};
  if (scene_.box) {
    if (!ewald_) ewald_.emplace(exec_, *scene_.box);
    ewald_->set_sources(exec_, scene_.bodies);
  }
  sum_own_sources(pairs, rows, count, fields);

  if (scene_.ranks.size() > 1) {
    int const at_a_time = std::max(most_visitors / scene_.ranks.size(), 1);
    int const most = std::ranges::max(scene_.ranks.gather(count));
    for (int done = 0; done < most; done += at_a_time) {
      int const first = std::min(done, count);
      add_other_ranks(pairs, rows, {first, std::min(at_a_time, count - first)}, fields);
    }
  }
  return {scene_.ranks, Units{}, tally_.read(exec_)};
}

void ReferenceSolver::sum_own_sources(DoublePairs const& pairs, int const* rows, int count,
                                      Quad<double>* fields) {
  if (count == 0) return;
  // A thread of Ewald's sum has one target, where a lane group has several.
  int const wanted = tuning::groups_to_fill_device * (ewald_ ? 32 : reference_group_size) / count;
  int const parts = std::clamp(std::min(wanted, pairs.sources.count / 1024), 1, 4096);
  PartialSums const sums{rows, count, parts,
                         parts == 1 ? fields : partial_.reserve(std::size_t{1} * count * parts)};
  if (ewald_) {
    ewald_->sum(exec_, pairs, sums);
  } else {
    sum_pairs(exec_, pairs, sums);
  }
  add_parts(exec_, sums, false, pairs.tally, fields);
}

void ReferenceSolver::add_other_ranks(DoublePairs pairs, int const* rows, Span targets,
                                      Quad<double>* fields) {
  Communicator const& ranks = scene_.ranks;
  pick_visitors(exec_, pairs.targets, rows, targets,
                leaving_.reserve_cleared(exec_, targets.count));
  std::vector<Visitor> visitors = ranks.concatenate(leaving_.download(exec_, targets.count));
  std::vector<std::uint64_t> counts = ranks.gather<std::uint64_t>(targets.count);
  auto const own = visitors.begin() + static_cast<std::ptrdiff_t>(std::reduce(
                                          counts.begin(), counts.begin() + ranks.rank()));
  visitors.erase(own, own + targets.count);
  counts[ranks.rank()] = 0;

  int const count = static_cast<int>(visitors.size());
  upload_each(exec_, visitors_.reserve(count), count,
              [&](std::size_t k) { return visitors[k].position_mass; });
  upload_each(exec_, visitor_softenings_.reserve(count), count,
              [&](std::size_t k) { return visitors[k].softening; });
  pairs.targets = {count, QuadArray(visitors_.data()), visitor_softenings_.data()};
  pairs.targets_are_sources = false;
  sum_own_sources(pairs, nullptr, count, visitor_fields_.reserve(count));

  std::vector<Quad<double>> const returned =
      ranks.exchange(visitor_fields_.download(exec_, count), counts);
  add_parts(exec_, {nullptr, targets.count, ranks.size() - 1, partial_.upload(exec_, returned)},
            true, pairs.tally, fields + targets.first);
}

}  // namespace infall

#include "dynamics/hermite/sum/summation.hpp"

#include "dynamics/hermite/sum/pair_term.hpp"

namespace infall::hermite {
namespace {

template <Derivative Summed>
void sum_on_host(Job const& job) {
  constexpr int quads = Records::quads_of(Summed, Arithmetic::double_);
  auto const point = [](Quad<double> const* record) {
    return Point<double>{record[0], record[1], record[quads - 1]};
  };
  for (int k = 0; k < job.count; ++k) {
    Point<double> const target = point(job.targets.at<double>(job.target_slot(k)));
    auto sum = Series<double>::empty();
    int nearest = job.slots.first;
    Quad<double> const* source = job.sources.at<double>(job.slots.first);
    for (int j = 0; j < job.slots.count; ++j, source += quads) {
      double const before = sum.nearest2;
      add_pair<Summed, Arithmetic::double_, Word<double>>(sum, target, point(source),
                                                          job.softening2);
      if (sum.nearest2 < before) nearest = job.slots.first + j;
    }
    double const distance2 = job.sources.distance2(nearest, job.targets, job.target_slot(k));
    job.totals[k] = {sum.acceleration, sum.jerk,
                     sum.snap,         -sum.potential,
                     distance2,        distance2 < HUGE_VAL ? job.sources.id(nearest) : -1};
  }
}

struct ClearTotal {
  Total* totals;
  INFALL_FUNCTION void operator()(int k) const { totals[k] = {{}, {}, {}, 0, HUGE_VAL, -1}; }
};

}  // namespace

Span own_slots(int count, Communicator const& ranks) {
  Span const tiles = part_of(tiles_of(count), ranks.rank(), ranks.size());
  int const first = tiles.first * tile_size;
  return {first, std::min(tiles.count * tile_size, count - first)};
}

void Summation::start(Job const& job) {
  if (job.count == 0) return;
  if (job.slots.count == 0)
    return site_.for_each("infall::hermite::clear", job.count, ClearTotal{job.totals});
  if (!site_.is_host) return sum_on_device(site_.exec, job, partials_);
  switch (job.sources.derivative) {
    case Derivative::acceleration:
      return sum_on_host<Derivative::acceleration>(job);
    case Derivative::jerk:
      return sum_on_host<Derivative::jerk>(job);
    case Derivative::snap:
      return sum_on_host<Derivative::snap>(job);
  }
}

void add_over_ranks(Communicator const& ranks, std::span<Total> totals) {
  if (ranks.size() == 1) return;
  // Each rank adds up a share of the targets, so that no rank handles more as ranks are added.
  std::vector<std::uint64_t> counts(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank)
    counts[rank] = share_of(totals.size(), rank, ranks.size()).count;
  std::vector<Total> parts = ranks.exchange(std::vector(totals.begin(), totals.end()), counts);
  std::size_t const own = counts[ranks.rank()];
  for (std::size_t k = own; k < parts.size(); ++k) parts[k % own].include(parts[k]);
  for (std::uint64_t& count : counts) count *= sizeof(Total);
  ranks.concatenate_bytes(parts.data(), counts, totals.data());
}

}  // namespace infall::hermite

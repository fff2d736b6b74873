#include "dynamics/hermite/sum/neighbour_lists.hpp"

#include <hermite_tuning.hpp>
#include <infall/error.hpp>
#include <string>

namespace infall::hermite {
namespace {

constexpr std::uint64_t most_neighbours = 1 << 28;

/// A thread for each target and part of the sources. Without `found`, it only counts.
struct ScanSources {
  Job job;
  double const* radii2;
  int parts;
  int* places;  ///< By target, and then by part.
  int* found;

  INFALL_FUNCTION void operator()(int i) const {
    int const target = i % job.count;
    int const part = i / job.count;
    Span const slots = part_of(job.slots.count, part, parts);
    double const radius2 = radii2[target];
    int next = found != nullptr ? places[target * parts + part] : 0;
    for (int k = 0; k < slots.count; ++k) {
      int const slot = job.slots.first + slots.first + k;
      if (!(job.sources.distance2(slot, job.targets, target) < radius2)) continue;
      if (found != nullptr) found[next] = job.sources.id(slot);
      ++next;
    }
    if (found == nullptr) places[target * parts + part] = next;
  }
};

}  // namespace

void NeighbourLists::find(Site const& site, Communicator const& ranks, Job const& job,
                          double const* radii2) {
  int const parts =
      std::max(1, std::min(32 * tuning::hermite_groups / job.count, job.slots.count / 256));
  int const threads = job.count * parts;
  ScanSources scan{job, radii2, parts, places_.reserve(threads), nullptr};
  site.for_each("infall::hermite::count_neighbours", threads, scan);
  site.wait();

  std::vector<int> counts(job.count);
  std::uint64_t own = 0;
  for (int k = 0; k < threads; ++k) {
    counts[k / parts] += scan.places[k];
    own += std::exchange(scan.places[k], static_cast<int>(own));
  }
  if (std::uint64_t const all = ranks.sum(own); all > most_neighbours) {
    throw InputError("the targets have " + std::to_string(all) +
                     " neighbours, past the limit of 2^28; give smaller radii or fewer targets");
  }
  scan.found = found_.reserve(own + 1);
  site.for_each("infall::hermite::list_neighbours", threads, scan);
  site.wait();

  counts = ranks.concatenate(counts);
  std::vector<int> const found = ranks.concatenate(std::vector(scan.found, scan.found + own));
  starts_.assign(job.count + 1, 0);
  for (std::size_t k = 0; k < counts.size(); ++k) starts_[k % job.count + 1] += counts[k];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  ids_.resize(found.size());
  std::vector<std::size_t> ends = starts_;
  int const* next = found.data();
  for (std::size_t k = 0; k < counts.size(); next += counts[k++]) {
    std::copy_n(next, counts[k], ids_.data() + ends[k % job.count]);
    ends[k % job.count] += counts[k];
  }
  for (int k = 0; k < job.count; ++k) std::sort(ids_.data() + starts_[k], ids_.data() + ends[k]);
}

}  // namespace infall::hermite

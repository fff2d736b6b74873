// Friends are linked and spheres weighed where the particles lie, in slabs. All else needs a whole
// group in one place, so the catalogue is cut into batches, which the ranks take in turn.

#include "analysis/groups.hpp"

#include "analysis/haloes/catalogue.hpp"
#include "analysis/haloes/friends.hpp"
#include "analysis/haloes/profile.hpp"
#include "analysis/haloes/spheres.hpp"
#include "analysis/smoothing.hpp"
#include "core/region.hpp"
#include "core/runtime.hpp"
#include "tree/nearest.hpp"

namespace infall::analysis {
namespace {

/// Finds each group's densest member, and gives the radius that its sphere starts from. Fewer would
/// let the gaps between the innermost particles pass for the sphere's edge.
constexpr int core_neighbours = 16;

/// Enough to fill a GPU. CPUs need more ranks, and so more batches.
constexpr int batch_members = device_is_host ? 1 << 17 : 1 << 22;
static_assert(batch_members <= most_haloes_a_batch);

/// What a particle learns in its slab.
struct Finding {
  double density;
  double core_radius;
  std::int64_t group;  ///< Or -1, and then it has nothing else.
};

void smooth_members(Exec const& exec, NeighbourCells const& cells, int own_count,
                    int const* numbers, Finding* by_row) {
  int const size = std::min(int{core_neighbours}, cells.count);
  for_each_index(
      "infall::analysis::core_densities", exec, cells.count, KOKKOS_LAMBDA(int i) {
        if (cells.row(i) >= own_count) return;
        Finding found{0, 0, numbers[i]};
        if (found.group >= 0) {
          int nearest[core_neighbours] = {};
          double distances[core_neighbours] = {};
          search_nearest(cells, i, {size, nearest, distances});
          found.core_radius = distances[0];
          Neighbours{size, nearest, distances}.sort(cells);
          double mass = 0;
          for (int k = 0; k < size; ++k) {
            mass += cells.particles[nearest[k]].w * spline_weight(distances[k], found.core_radius);
          }
          found.density = smoothed_density(mass, found.core_radius);
        }
        by_row[cells.row(i)] = found;
      });
}

/// Gives each of the rank's matter its finding, and returns the sizes of all groups.
std::vector<std::uint64_t> search_slabs(Exec const& exec, Matter const& matter, Slabs const& slabs,
                                        GroupOptions const& options, Buffer<Finding>& findings) {
  NeighbourCells const cells = slabs.cells();
  Buffer<int> numbers("infall::analysis::group_numbers");
  clear(exec, numbers.reserve(cells.count), cells.count);
  std::vector<std::uint64_t> sizes =
      std::isinf(options.linking_length)
          ? std::vector{matter.census().count}
          : link_friends(exec, matter, slabs, options, numbers.data());
  smooth_members(exec, cells, slabs.own_count(), numbers.data(),
                 findings.reserve(slabs.own_count()));
  fence(exec);
  slabs.send_home(findings);
  return sizes;
}

/// The loners come after all groups.
void key_by_group(Exec const& exec, Finding const* findings, int count, int groups,
                  std::uint64_t* keys, int* particles) {
  for_each_index(
      "infall::analysis::group_keys", exec, count, KOKKOS_LAMBDA(int i) {
        keys[i] = findings[i].group >= 0 ? findings[i].group : groups;
        particles[i] = i;
      });
}

struct MemberOf {
  MatterView matter;
  Finding const* findings;
  double default_softening;

  INFALL_FUNCTION Member operator()(int i) const {
    double const softening = matter.bodies.softening(i);
    return {matter.bodies.position_mass[i],
            matter.velocity(i),
            softening > 0 ? softening : default_softening,
            findings[i].density,
            findings[i].core_radius,
            matter.row(i),
            findings[i].group};
  }
};

struct GroupOf {
  Finding const* findings;

  INFALL_FUNCTION int operator()(int i) const { return static_cast<int>(findings[i].group); }
};

/// Gives each arrival its group if it is bound, and else -1.
void mark_bound(Exec const& exec, Haloes const& haloes, BoundMembers const& bound, int first_group,
                int const* arrival_order, int* groups) {
  for_each_index(
      "infall::analysis::mark_bound", exec, haloes.members, KOKKOS_LAMBDA(int i) {
        groups[arrival_order[i]] = bound.is_bound[i] != 0 ? first_group + haloes.halo_of[i] : -1;
      });
}

/// Describes the batches that fall to this rank.
class BatchWorker {
 public:
  BatchWorker(Exec const& exec, GroupOptions const& options, bool are_point_masses)
      : exec_(exec),
        options_(&options),
        are_point_masses_(are_point_masses),
        batch_(exec),
        unbinding_(exec, options.binding.value_or(Binding{})) {}

  /// `bound_groups` is null, or is for `mark_bound`.
  std::vector<Group> describe(Member const* arrived, int first_group,
                              std::span<std::uint64_t const> sizes, int* bound_groups) {
    if (sizes.empty()) return {};
    Haloes const haloes = batch_.arrange(arrived, first_group, sizes, *options_);
    if (options_->binding) {
      BoundMembers const bound = unbinding_.unbind(haloes);
      describe_bound_parts(exec_, haloes, bound, *options_->binding, are_point_masses_);
      if (bound_groups != nullptr)
        mark_bound(exec_, haloes, bound, first_group, batch_.arrival_order(), bound_groups);
    }
    return batch_.download(haloes);
  }

 private:
  Exec exec_;
  GroupOptions const* options_;
  bool are_point_masses_;
  Batch batch_;
  Unbinding unbinding_;
};

/// All but their spheres. Takes the unbound out of the `membership`, unless that is null.
std::vector<Group> describe_groups(Exec const& exec, Matter const& matter, Finding const* findings,
                                   std::vector<std::uint64_t> const& sizes,
                                   GroupOptions const& options, int* membership) {
  Region const region("infall::analysis::batches");
  Communicator const& ranks = matter.ranks();
  Bodies const& bodies = matter.view().bodies;
  SortedKeys by_group;
  by_group.reserve(bodies.count);
  key_by_group(exec, findings, bodies.count, static_cast<int>(sizes.size()), by_group.keys(),
               by_group.values());
  by_group.sort(exec, bodies.count, static_cast<int>(std::bit_width(sizes.size())));
  std::vector<int> firsts = cut_batches(sizes, batch_members);
  while ((firsts.size() - 1) % ranks.size() != 0) firsts.push_back(firsts.back());
  std::vector<int> const places = places_among(exec, by_group.keys(), bodies.count, firsts);

  double const default_softening = options.binding.value_or(Binding{}).default_softening;
  BatchWorker worker(exec, options, bodies.most_softening == 0 && default_softening == 0);
  Route route(exec, ranks);
  Buffer<Member> arrived("infall::analysis::arrived_members");
  Buffer<int> answers("infall::analysis::bound_groups");
  std::vector<Group> groups;
  groups.reserve(sizes.size());
  for (std::size_t round = 0; round + 1 < firsts.size(); round += ranks.size()) {
    std::vector<std::uint64_t> counts(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank)
      counts[rank] = places[round + rank + 1] - places[round + rank];
    route.follow(by_group.values() + places[round], std::move(counts));
    route.send(MemberOf{matter.view(), findings, default_softening},
               arrived.reserve(route.arrivals()));

    int const first = firsts[round + ranks.rank()];
    auto const own_sizes =
        std::span(sizes).subspan(first, firsts[round + ranks.rank() + 1] - first);
    int* const bound_groups = membership != nullptr ? answers.reserve(route.arrivals()) : nullptr;
    std::vector<Group> own;
    ranks.together([&] { own = worker.describe(arrived.data(), first, own_sizes, bound_groups); });
    if (options.membership == Membership::bound) route.reply(bound_groups, membership);
    if (ranks.size() > 1) own = ranks.concatenate(own);
    groups.insert(groups.end(), own.begin(), own.end());
  }
  return groups;
}

}  // namespace

Catalogue find_groups(Matter const& matter, GroupOptions const& options) {
  KOKKOS_EXPECTS(options.binding || options.membership != Membership::bound)
  if (matter.census().count == 0) return {};
  Exec const exec = start_runtime(matter.ranks());
  Region const region("infall::analysis::groups");
  double const friends_reach = std::isinf(options.linking_length) ? 0 : options.linking_length;
  Slabs const slabs(exec, matter, options.box, {core_neighbours, friends_reach});
  Buffer<Finding> findings("infall::analysis::findings");
  std::vector<std::uint64_t> const sizes = search_slabs(exec, matter, slabs, options, findings);

  int const listed = options.membership == Membership::unwanted ? 0 : matter.view().bodies.count;
  Buffer<int> membership("infall::analysis::membership");
  pack_items(exec, nullptr, listed, GroupOf{findings.data()}, membership.reserve(listed + 1));
  Catalogue catalogue;
  if (!sizes.empty()) {
    catalogue.groups =
        describe_groups(exec, matter, findings.data(), sizes, options,
                        options.membership == Membership::bound ? membership.data() : nullptr);
  }
  catalogue.membership = membership.download(exec, listed);
  findings.release();
  if (options.threshold_density > 0)
    settle_spheres(exec, matter, slabs.own_cells(), options, catalogue.groups);
  return catalogue;
}

}  // namespace infall::analysis

#include "analysis/haloes/friends.hpp"

#include "analysis/haloes/catalogue.hpp"
#include "core/region.hpp"
#include "tree/forest.hpp"

namespace infall::analysis {
namespace {

/// A clique is a node so small that all its particles are friends. One link to it is enough, which
/// keeps the work linear however many friends a particle has.
struct Linker {
  NeighbourCells cells;
  double squared_length;
  Forest forest;

  [[nodiscard]] INFALL_FUNCTION bool is_clique(int node) const {
    Box<double> const& box = cells.geometry[node].box;
    return norm2(box.high - box.low) <= squared_length;
  }

  INFALL_FUNCTION void plant(int bucket) const {
    int top = bucket;
    while (top != cells.root() && is_clique(cells.parents[top])) top = cells.parents[top];
    Span const span = cells.contents[bucket];
    for (int i = span.first; i < span.first + span.count; ++i) {
      forest.parents[i] = is_clique(top) ? cells.geometry[top].particles.first : i;
    }
  }

  /// Joins a particle to its friends in smaller buckets, and to earlier ones in equal buckets. Seen
  /// from the coarser side, a tight crowd that is just out of reach is dismissed all at once.
  INFALL_FUNCTION void link(int own) const {
    Triple<double> const point = cells.position(own);
    double const own_size = cells.geometry[cells.bucket_holding(own)].finest;
    auto const may_hold_friend = [&](int node) {
      NeighbourNode const& cell = cells.geometry[node];
      return (cell.finest < own_size || (cell.finest == own_size && cell.particles.first < own)) &&
             cells.metric.least_squared(point, cell.box) <= squared_length;
    };
    auto const is_friend = [&](int other) {
      return cells.metric.squared(point, cells.position(other)) <= squared_length;
    };
    auto const enters = [&](int node) {
      if (!may_hold_friend(node)) return false;
      if (!is_clique(node)) return true;
      int const first = cells.geometry[node].particles.first;
      if (forest.root(first) == forest.root(own)) return false;
      bool found = false;
      cells.walk(
          node, [&](int inner) { return !found && may_hold_friend(inner); },
          [&](int other) { found = found || is_friend(other); });
      if (found) forest.join(own, first);
      return false;
    };
    cells.walk(cells.root(), enters, [&](int other) {
      if (is_friend(other)) forest.join(own, other);
    });
  }
};

/// Gives each particle the first one of its piece: the part of its group that this rank can see.
void find_pieces(Exec const& exec, NeighbourCells const& cells, double linking_length, int* roots) {
  Buffer<int> parents("infall::analysis::parents");
  Linker const linker{cells, linking_length * linking_length, {parents.reserve(cells.count)}};
  for_each_index(
      "infall::analysis::plant", exec, cells.buckets,
      KOKKOS_LAMBDA(int bucket) { linker.plant(bucket); });
  for_each_index(
      "infall::analysis::link", exec, cells.count, KOKKOS_LAMBDA(int i) { linker.link(i); });
  for_each_index(
      "infall::analysis::roots", exec, cells.count,
      KOKKOS_LAMBDA(int i) { roots[i] = linker.forest.root(i); });
  fence(exec);
}

using Name = unsigned long long;

struct RowOf {
  MatterView matter;

  INFALL_FUNCTION Name operator()(int i) const { return matter.row(i); }
};

/// Gives all of a piece the least of its names, which are by row. Says whether any own one changed.
bool share_least_names(Exec const& exec, NeighbourCells const& cells, int own_count,
                       int const* roots, Name* names) {
  Buffer<int> flag("infall::analysis::changed");
  int* const changed = flag.reserve_cleared(exec, 1);
  for_each_index(
      "infall::analysis::least_names", exec, cells.count, KOKKOS_LAMBDA(int i) {
        Name const own = names[cells.row(i)];
        Name* const least = names + cells.row(roots[i]);
        // Most of a large piece need not wait for its root.
        if (own >= *static_cast<Name volatile*>(least)) return;
        Kokkos::atomic_fetch_min(least, own);
        if (cells.row(roots[i]) < own_count) *changed = 1;
      });
  for_each_index(
      "infall::analysis::share_names", exec, cells.count, KOKKOS_LAMBDA(int i) {
        Name const least = names[cells.row(roots[i])];
        if (names[cells.row(i)] == least) return;
        names[cells.row(i)] = least;
        if (cells.row(i) < own_count) *changed = 1;
      });
  return fetch(exec, changed) != 0;
}

/// Counts each piece's own members at its root, and flags the roots of those that may be in a
/// group: the large ones, and those that go on in another slab.
void count_members(Exec const& exec, NeighbourCells const& cells, int own_count, int const* roots,
                   std::uint64_t least_members, int* members, std::uint8_t* flags) {
  for_each_index(
      "infall::analysis::clear_members", exec, cells.count, KOKKOS_LAMBDA(int i) {
        members[i] = 0;
        flags[i] = 0;
      });
  for_each_index(
      "infall::analysis::count_members", exec, cells.count, KOKKOS_LAMBDA(int i) {
        if (cells.row(i) < own_count) {
          Kokkos::atomic_add(members + roots[i], 1);
        } else {
          flags[roots[i]] = 1;
        }
      });
  for_each_index(
      "infall::analysis::flag_pieces", exec, cells.count, KOKKOS_LAMBDA(int i) {
        bool const is_large = static_cast<std::uint64_t>(members[i]) >= least_members;
        flags[i] = members[i] > 0 && (is_large || flags[i] != 0) ? 1 : 0;
      });
}

struct PieceAt {
  NeighbourCells cells;
  Name const* names;
  int const* members;

  INFALL_FUNCTION GroupPiece operator()(int root) const {
    return {names[cells.row(root)], static_cast<std::uint64_t>(members[root])};
  }
};

/// Replaces each particle's root by its group, given those of the `listed` roots.
void number_particles(Exec const& exec, int count, int const* listed, int const* groups, int pieces,
                      int* roots) {
  for_each_index(
      "infall::analysis::number_particles", exec, count, KOKKOS_LAMBDA(int i) {
        int const root = roots[i];
        int const piece = partition_point(0, pieces, [&](int k) { return listed[k] < root; });
        roots[i] = piece < pieces && listed[piece] == root ? groups[piece] : -1;
      });
}

}  // namespace

std::vector<std::uint64_t> link_friends(Exec const& exec, Matter const& matter, Slabs const& slabs,
                                        GroupOptions const& options, int* numbers) {
  Region const region("infall::analysis::friends");
  Communicator const& ranks = matter.ranks();
  NeighbourCells const cells = slabs.cells();
  int* const roots = numbers;
  find_pieces(exec, cells, options.linking_length, roots);

  // A group is named by its first row, which passes from slab to slab through the ghosts.
  Buffer<Name> names("infall::analysis::names");
  slabs.collect(RowOf{matter.view()}, names.reserve(cells.count));
  for (bool is_passing = true; is_passing;) {
    slabs.update_ghosts(names.data());
    bool const has_changed = share_least_names(exec, cells, slabs.own_count(), roots, names.data());
    is_passing = ranks.size() > 1 && ranks.any(has_changed);
  }

  Buffer<int> members("infall::analysis::members");
  IndexList listed;
  count_members(exec, cells, slabs.own_count(), roots, options.least_members,
                members.reserve(cells.count), listed.flags(cells.count));
  int const count = listed.compact(exec, cells.count);
  Buffer<GroupPiece> pieces("infall::analysis::pieces");
  pack_items(exec, listed.indices(), count, PieceAt{cells, names.data(), members.data()},
             pieces.reserve(count));

  Numbering numbering = number_groups(pieces.download(exec, count), options.least_members, ranks);
  number_particles(exec, cells.count, listed.indices(), members.upload(exec, numbering.of_pieces),
                   count, roots);
  fence(exec);
  return std::move(numbering.sizes);
}

}  // namespace infall::analysis

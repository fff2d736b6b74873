#include <lanes.hpp>

#include "gravity/direct/double_pairs.hpp"
#include "gravity/direct/load_bodies.hpp"

namespace infall {
namespace {

/// A lane group takes a few targets, so that each source it loads serves them all.
struct PairSum {
  using V = lanes::Vec<double>;
  using Index = lanes::Vec<int>;
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::reference_sum;
  static constexpr int group_size = reference_group_size;

  DoublePairs pairs;
  PartialSums out;

  INFALL_FUNCTION void operator()(int task, Scratch& /*scratch*/) const {
    int const count = out.targets;
    int const groups = (count + group_size - 1) / group_size;
    int const group = task % groups;
    int const part = task / groups;
    int row[group_size];
    Triple<double> position[group_size];
    double softening[group_size];
    Quad<V> sums[group_size];
    for (int k = 0; k < group_size; ++k) {
      int const target = min(group * group_size + k, count - 1);
      row[k] = out.row(target);
      position[k] = pairs.targets.position(row[k]);
      softening[k] = pairs.targets.softening(row[k]);
      sums[k] = {V(0), V(0), V(0), V(0)};
    }

    Bodies const& sources = pairs.sources;
    Span const share = out.sources_of(part, sources.count);
    int const end = share.first + share.count;
    for (int done = share.first; done < end; done += lanes::width) {
      Index const place = lanes::index() + done;
      Index const index = min(place, Index(end - 1));
      Quad<V> const source = load_bodies(sources.position_mass, index);
      V const mass = select(place == index, source.w * pairs.units.mass, V(0));
      V const source_softening = sources.softenings != nullptr
                                     ? lanes::load(sources.softenings, index)
                                     : sources.most_softening;
      for (int k = 0; k < group_size; ++k) {
        Triple<V> const offset = (xyz(source) - as<V>(position[k])) * V(pairs.units.length);
        V const pair_softening =
            pairs.law.of_pair(source_softening, V(softening[k])) * pairs.units.length;
        add(sums[k], row[k], place, mass, offset, pair_softening);
      }
    }

    for (int k = 0; k < group_size; ++k) {
      Quad<double> const field{lanes::sum(sums[k].x), lanes::sum(sums[k].y), lanes::sum(sums[k].z),
                               lanes::sum(sums[k].w)};
      int const target = group * group_size + k;
      lanes::for_each_lane(target < count ? 1 : 0, [&](int, int) { out.at(part, target) = field; });
    }
  }

  INFALL_FUNCTION void add(Quad<V>& sum, int row, Index const& source, V mass,
                           Triple<V> const& offset, V const& softening) const {
    V r2 = norm2(offset);
    auto const same_point = r2 == V(0);
    if (lanes::Ballot const special = lanes::ballot(same_point); special != 0) {
      // Itself, or a coincident particle: DoublePairs knows what to do with either.
      lanes::for_each_lane(special & lanes::ballot(mass > V(0)), [&](int lane, int) {
        Quad<double> field{};
        pairs.add(field, row, lanes::at(source, lane));
        lanes::at(sum.w, lane) += field.w;
      });
      mass = select(same_point, V(0), mass);
      r2 = select(same_point, V(1), r2);
    }
    V const support = softening * spline_support;
    bool const is_newtonian = pairs.law.is_spline() && lanes::ballot(r2 < support * support) == 0;
    add_pull(sum, is_newtonian ? plummer_pull(mass, r2) : pull(pairs.law, mass, r2, softening),
             offset);
  }
};

}  // namespace

void sum_pairs(Exec const& exec, DoublePairs const& pairs, PartialSums const& out) {
  int const groups = (out.targets + reference_group_size - 1) / reference_group_size;
  lanes::for_each_group("infall::gravity::reference_sum", exec, groups * out.parts,
                        PairSum{pairs, out});
}

}  // namespace infall

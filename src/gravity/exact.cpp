#include <lanes.hpp>

#include "gravity/exact_pair.hpp"

namespace infall {
namespace {

/// A lane group takes a few targets, so that each source it loads serves them all.
struct ExactSum {
  using V = lanes::Vec<double>;
  using Index = lanes::Vec<int>;
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = 128;
  static constexpr int group_size = 4;

  ExactPairs pairs;
  int const* rows;
  int count;
  Quad<double>* fields;

  INFALL_FUNCTION void operator()(int group, Scratch& /*scratch*/) const {
    int row[group_size];
    Triple<double> position[group_size];
    double softening[group_size];
    Quad<V> sums[group_size];
    for (int k = 0; k < group_size; ++k) {
      int const target = min(group * group_size + k, count - 1);
      row[k] = rows != nullptr ? rows[target] : target;
      position[k] = pairs.targets.position(row[k]);
      softening[k] = pairs.targets.softening(row[k]);
      sums[k] = {V(0), V(0), V(0), V(0)};
    }

    Bodies const& sources = pairs.sources;
    for (int done = 0; done < sources.count; done += lanes::width) {
      Index const place = lanes::index() + done;
      Index const index = min(place, Index(sources.count - 1));
      Quad<V> const source = load_sources(index);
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
      lanes::for_each_lane(target < count ? 1 : 0, [&](int, int) {
        pairs.tally->check_finite(field);
        fields[target] = field;
      });
    }
  }

  [[nodiscard]] INFALL_FUNCTION Quad<V> load_sources(Index const& index) const {
    QuadArray const& quads = pairs.sources.position_mass;
    if (quads.narrow == nullptr) return lanes::load(quads.wide, index);
    auto const narrow = lanes::load(quads.narrow, index);
    return {lanes::convert<double>(narrow.x), lanes::convert<double>(narrow.y),
            lanes::convert<double>(narrow.z), lanes::convert<double>(narrow.w)};
  }

  INFALL_FUNCTION void add(Quad<V>& sum, int row, Index const& source, V mass,
                           Triple<V> const& offset, V const& softening) const {
    V r2 = norm2(offset);
    auto const same_point = r2 == V(0);
    if (lanes::Ballot const special = lanes::ballot(same_point); special != 0) {
      // Itself, or a coincident particle: ExactPairs knows what to do with either.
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

void exact_field(Exec const& exec, ExactPairs const& pairs, int const* rows, int count,
                 Quad<double>* fields) {
  lanes::for_each_group("infall::gravity::exact_sum", exec,
                        (count + ExactSum::group_size - 1) / ExactSum::group_size,
                        ExactSum{pairs, rows, count, fields});
}

}  // namespace infall

#include "distributed/decomposition/decomposition.hpp"

#include "core/region.hpp"
#include "distributed/decomposition/splitters.hpp"
#include "gravity/accuracy/audit.hpp"
#include "primitives/reduce.hpp"
#include "tree/hilbert.hpp"

namespace infall {
namespace {

constexpr int key_levels = 21;
/// Each rank stands for its particles by this many, which balances them to about 1%.
constexpr int sample_size = 1 << 15;

/// Positions, each with the work of the particles that it stands for.
void draw_sample(Exec const& exec, Bodies const& bodies, float const* work, int samples,
                 Quad<double>* sample) {
  for_each_index(
      "infall::decomposition::sample", exec, samples, KOKKOS_LAMBDA(int k) {
        int const row = sample_index(k, samples, bodies.count, 0);
        double const each = max(work[row], 1.0F);
        sample[k] = join(bodies.position(row), each * part_of(bodies.count, k, samples).count);
      });
}

/// The bounds, less any outliers so far away that the keys could not resolve the rest.
Box<double> bounds_of_bulk(Communicator const& ranks, std::vector<Quad<double>> const& sample) {
  std::optional<Box<double>> own;
  for (Quad<double> const& point : sample) {
    if (!own) own = Box<double>::around(xyz(point));
    own->include(Box<double>::around(xyz(point)));
  }
  Box<double> box = ranks.combine(own).value_or(Box<double>{});
  double const count = std::max(ranks.sum(static_cast<double>(sample.size())), 1.0);
  auto const mean_of = [&](auto const& value) {
    Triple<double> sum{};
    for (Quad<double> const& point : sample)
      sum = sum + value(lower(upper(xyz(point), box.low), box.high)) * (1 / count);
    return ranks.sum(sum);
  };
  while (true) {
    Triple<double> const mean = mean_of([](Triple<double> const& point) { return point; });
    double const reach =
        64 *
        largest(mean_of([&](Triple<double> const& point) { return magnitudes(point - mean); }));
    Triple<double> const margin{reach, reach, reach};
    Box<double> const clipped{upper(box.low, mean - margin), lower(box.high, mean + margin)};
    if (!(clipped.longest_side() < 0.5 * box.longest_side() && clipped.longest_side() > 0))
      return box;
    box = clipped;
  }
}

/// A new frame would move particles that a shift of the splitters would not.
bool still_suits(Box<double> const& frame, Box<double> const& bulk) {
  double const side = frame.longest_side();
  Box<double> both{frame.low, frame.low + Triple<double>{side, side, side}};
  both.include(bulk);
  return both.longest_side() < 2 * side && bulk.longest_side() > side / 16;
}

void key_sample(Exec const& exec, KeyGrid<key_levels> const& grid, Curve curve,
                Quad<double> const* sample, int count, std::uint64_t* keys) {
  for_each_key(
      "infall::decomposition::sample_keys", exec, grid, curve, count,
      KOKKOS_LAMBDA(int k) { return xyz(sample[k]); },
      KOKKOS_LAMBDA(int k, std::uint64_t key) { keys[k] = key; });
}

struct PositionOf {
  Bodies const& bodies;
  INFALL_FUNCTION Triple<double> operator()(int i) const { return bodies.position(i); }
};

void flag_strangers(Exec const& exec, Box<double> const& frame, Curve curve, Bodies const& bodies,
                    std::uint64_t first, std::uint64_t end, std::uint8_t* flags) {
  // A key's first levels are quick to find, and place nearly every particle.
  constexpr int first_levels = 6;
  constexpr int later_bits = 3 * (key_levels - first_levels);
  KeyGrid<first_levels> const coarse(frame);
  KeyGrid<key_levels> const grid(frame);
  for_each_key(
      "infall::decomposition::strangers", exec, coarse, curve, bodies.count,
      KOKKOS_LAMBDA(int i) { return bodies.position(i); },
      KOKKOS_LAMBDA(int i, std::uint64_t start) {
        std::uint64_t keys[] = {start << later_bits};
        if (start == first >> later_bits || start == end >> later_bits) {
          make_keys(grid, curve, i, bodies.count, PositionOf{bodies}, keys);
        }
        flags[i] = keys[0] < first || keys[0] >= end ? 1 : 0;
      });
}

void find_owners(Exec const& exec, KeyGrid<key_levels> const& grid, Curve curve,
                 Bodies const& bodies, int const* rows, int count, std::uint64_t const* splitters,
                 int ranks, int* owners) {
  for_each_key(
      "infall::decomposition::owners", exec, grid, curve, count,
      KOKKOS_LAMBDA(int k) { return bodies.position(rows[k]); },
      KOKKOS_LAMBDA(int k, std::uint64_t key) {
        owners[k] = partition_point(0, ranks - 1, [&](int s) { return splitters[s] <= key; });
      });
}

}  // namespace

void Decomposition::balance(Bodies const& bodies, float const* work,
                            std::optional<Box<double>> const& box) {
  Region const region("infall::domain::balance");
  int const samples = std::min(bodies.count, sample_size);
  draw_sample(exec_, bodies, work, samples, sample_.reserve(sample_size));
  std::vector<Quad<double>> const sample = sample_.download(exec_, samples);

  Box<double> frame = box ? *box : bounds_of_bulk(ranks_, sample);
  if (!ranges_.splitters.empty() && still_suits(ranges_.frame, frame)) frame = ranges_.frame;
  std::vector<WeightedKey> keys(samples);
  key_sample(exec_, KeyGrid<key_levels>(frame), curve_, sample_.data(), samples,
             keys_.reserve(sample_size));
  download_each(exec_, keys_.data(), samples, [&](std::size_t k, std::uint64_t key) {
    keys[k] = {key, static_cast<std::uint64_t>(sample[k].w)};
  });
  adopt({frame, choose_splitters(ranks_, std::move(keys))});
}

void Decomposition::adopt(KeyRanges ranges) {
  ranges_ = std::move(ranges);
  splitters_.upload(exec_, ranges_.splitters);
}

Leavers Decomposition::find_leavers(Bodies const& bodies) {
  KeyGrid<key_levels> const grid(ranges_.frame);
  int const rank = ranks_.rank();
  flag_strangers(exec_, ranges_.frame, curve_, bodies, rank > 0 ? ranges_.splitters[rank - 1] : 0,
                 rank + 1 < ranks_.size() ? ranges_.splitters[rank] : ~std::uint64_t{0},
                 strangers_.flags(bodies.count));
  int const count = strangers_.compact(exec_, bodies.count);
  find_owners(exec_, grid, curve_, bodies, strangers_.indices(), count, splitters_.data(),
              ranks_.size(), owners_.reserve_with_headroom(count));
  Leavers leavers{std::vector<int>(count), owners_.download(exec_, count)};
  copy_to_host(exec_, leavers.rows.data(), strangers_.indices(), count * sizeof(int));
  if (count > bodies.count / 8) owners_.release();
  return leavers;
}

}  // namespace infall

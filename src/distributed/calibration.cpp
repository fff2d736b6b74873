#include "distributed/calibration.hpp"

#include <bit>
#include <tuning.hpp>

namespace infall {
namespace {

constexpr std::uint64_t version = 1;

/// In the order in which version 1 stores them. The splitters follow.
template <class Visit>
void for_each_value(Calibration& all, Visit const& visit) {
  GravityTuning& gravity = all.gravity;
  WalkSettings& walk = gravity.tree.settings;
  auto const each = [&](auto&... values) { (visit(values), ...); };
  each(gravity.needs_double, gravity.is_field_narrow, gravity.is_field_from_tree,
       gravity.field_units.length, gravity.field_units.mass);
  each(gravity.tree.tolerance, gravity.tree.audits, gravity.tree.image_degree, walk.kind.order,
       walk.kind.softened, walk.multipole_degree, walk.bucket_size);
  double spare = 1;  // The format has a word here that nothing reads.
  each(all.input_rows, all.total_mass, spare);
  for (Triple<double>* point : {&all.box_corner, &all.tree_frame.low, &all.tree_frame.high,
                                &all.ranges.frame.low, &all.ranges.frame.high}) {
    each(point->x, point->y, point->z);
  }
}

}  // namespace

std::vector<std::uint64_t> encode(Calibration calibration) {
  std::vector<std::uint64_t> words{version};
  for_each_value(calibration, [&]<class T>(T& value) {
    if constexpr (std::is_same_v<T, double>) {
      words.push_back(std::bit_cast<std::uint64_t>(value));
    } else {
      words.push_back(static_cast<std::uint64_t>(value));
    }
  });
  words.insert(words.end(), calibration.ranges.splitters.begin(),
               calibration.ranges.splitters.end());
  return words;
}

Calibration decode(std::span<std::uint64_t const> words) {
  Calibration calibration;
  if (words.size() < encode(calibration).size() || words.front() != version) {
    throw InputError("the solver's saved state is damaged, or is from a later version of Infall");
  }
  words = words.subspan(1);
  for_each_value(calibration, [&]<class T>(T& value) {
    if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(words.front());
    } else {
      value = static_cast<T>(words.front());
    }
    words = words.subspan(1);
  });
  calibration.ranges.splitters.assign(words.begin(), words.end());
  // Another back end may have had larger buckets.
  int& bucket_size = calibration.gravity.tree.settings.bucket_size;
  bucket_size = std::min(bucket_size, int{tuning::bucket_size});
  return calibration;
}

}  // namespace infall

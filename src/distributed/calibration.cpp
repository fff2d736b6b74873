#include "distributed/calibration.hpp"

#include <bit>
#include <tuning.hpp>

namespace infall {
namespace {

constexpr std::uint64_t latest_version = 2;

/// In the order in which a version stores them. The splitters follow.
template <class Visit>
void for_each_value(Calibration& all, std::uint64_t version, Visit const& visit) {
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
  if (version < 2) return;
  MeshTuning& mesh = gravity.mesh;
  for (int& points : mesh.settings.points) each(points);
  each(mesh.settings.order, mesh.settings.cutoff, mesh.settings.is_double, mesh.least_acceleration,
       mesh.caution, mesh.audited_crowding, mesh.audits, mesh.needs_double);
}

[[noreturn]] void refuse_words() {
  throw InputError("the solver's saved state is damaged, or is from a later version of Infall");
}

}  // namespace

std::vector<std::uint64_t> encode(Calibration calibration) {
  std::vector<std::uint64_t> words{latest_version};
  for_each_value(calibration, latest_version, [&]<class T>(T& value) {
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
  std::uint64_t const version = words.empty() ? 0 : words.front();
  if (version < 1 || version > latest_version) refuse_words();
  words = words.subspan(1);
  for_each_value(calibration, version, [&]<class T>(T& value) {
    if (words.empty()) refuse_words();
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

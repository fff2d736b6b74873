#include "primitives/fourier/mesh_fft.hpp"

#include <infall/error.hpp>
#include <limits>

#include "core/ranks/exchange.hpp"

namespace infall {
namespace {

using vendor::FftAxes;

/// Copies `pieces` runs of `length` values, which start `from_stride` and `to_stride` apart.
template <class Real>
void copy_pieces(Exec const& exec, int pieces, int length, Real const* from, int from_stride,
                 Real* to, int to_stride) {
  // A GPU's neighbouring threads should copy neighbouring values.
  constexpr int step = device_is_host ? 1024 : 1;
  int const steps = (length - 1) / step + 1;
  for_each_index(
      "infall::fft::transpose", exec, pieces * steps, KOKKOS_LAMBDA(int task) {
        int const piece = task / steps;
        int const first = task % steps * step;
        for (int k = first; k < min(first + step, length); ++k) {
          to[piece * to_stride + k] = from[piece * from_stride + k];
        }
      });
}

/// Calls `action(plane, planes, place)` for each run of a periodic mesh's `count` planes that
/// `wanted` has, where `place` counts from the first wanted one.
template <class Action>
void for_each_run_of(Span wanted, int count, Action const& action) {
  for (int place = 0; place < wanted.count;) {
    int const plane = (wanted.first + place + count) % count;
    int const planes = std::min(wanted.count - place, count - plane);
    action(plane, planes, place);
    place += planes;
  }
}

}  // namespace

template <class Real>
MeshFft<Real>::MeshFft(Exec const& exec, Communicator const& ranks, Triple<int> const& points)
    : exec_(exec),
      ranks_(ranks),
      space_{points, {0, points.y}, share_of_mesh(points.z, ranks.rank(), ranks)},
      waves_{points, share_of_mesh(points.y, ranks.rank(), ranks), {0, points.z}},
      transit_(ranks) {
  auto const largest_share = [&](double side) { return std::ceil(side / ranks.size()); };
  double const lines =
      std::max(largest_share(points.y) * points.z, largest_share(points.z) * points.y);
  if (lines * space_.row_length() <= std::numeric_limits<int>::max()) return;
  throw InputError("a mesh with a side of " + std::to_string(largest(points)) +
                   " gives a rank more than 2^31 values; use more ranks");
}

template <class Real>
Real* MeshFft<Real>::waves_of(Real* planes) {
  return ranks_.size() == 1 ? planes : columns_.reserve(waves_.size());
}

template <class Real>
Real* MeshFft<Real>::forward(Real* planes, Allocation& scratch) {
  Direction const direction = &vendor::RealFft::forward;
  Real* const waves = waves_of(planes);
  if (ranks_.size() == 1) {
    transform(direction, FftAxes::all, space_, planes, scratch);
    return waves;
  }
  transform(direction, FftAxes::planes, space_, planes, scratch);
  planes_to_columns(planes);
  transform(direction, FftAxes::columns, waves_, waves, scratch);
  return waves;
}

template <class Real>
void MeshFft<Real>::inverse(Real* planes, Allocation& scratch, int below, int above) {
  Direction const direction = &vendor::RealFft::inverse;
  if (ranks_.size() == 1) return transform(direction, FftAxes::all, space_, planes, scratch);
  MeshPart filled = space_;
  filled.planes.count += below + above;
  Real* const first = planes - below * space_.plane_length();
  transform(direction, FftAxes::columns, waves_, columns_.data(), scratch);
  columns_to_planes(first, below, above);
  transform(direction, FftAxes::planes, filled, first, scratch);
}

template <class Real>
void MeshFft<Real>::transform(Direction direction, FftAxes axes, MeshPart const& part, Real* values,
                              Allocation& scratch) {
  if (part.size() == 0) return;
  auto made = std::ranges::find_if(transforms_, [&](Transform const& known) {
    return known.axes == axes && known.planes == part.planes.count;
  });
  if (made == transforms_.end()) {
    std::array const sides{part.points.x, part.rows.count, part.planes.count};
    made = transforms_.insert(
        made,
        {axes, sides[2], std::make_unique<vendor::RealFft>(exec_, sides, int{sizeof(Real)}, axes)});
  }
  vendor::RealFft& plan = *made->plan;
  (plan.*direction)(values, scratch.reserve(plan.scratch_bytes()));
}

template <class Real>
void MeshFft<Real>::planes_to_columns(Real const* planes) {
  std::size_t const row_bytes = space_.row_length() * sizeof(Real);
  auto const rows_of = [&](int rank) { return share_of_mesh(space_.points.y, rank, ranks_); };
  auto const planes_of = [&](int rank) { return share_of_mesh(space_.points.z, rank, ranks_); };
  Transit::Sizes sent;
  Transit::Sizes received;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    sent.push_back(row_bytes * rows_of(rank).count * space_.planes.count);
    received.push_back(row_bytes * waves_.rows.count * planes_of(rank).count);
  }
  exchange_with_all(
      exec_, transit_, sent, received,
      [&](int rank, char* room) {
        if (sent[rank] == 0) return;
        int const length = rows_of(rank).count * space_.row_length();
        copy_pieces(exec_, space_.planes.count, length,
                    planes + space_.index(0, rows_of(rank).first, 0), space_.plane_length(),
                    reinterpret_cast<Real*>(room), length);
      },
      [&](int rank, char const* arrived) {
        copy_on_device(exec_, columns_.data() + waves_.index(0, 0, planes_of(rank).first), arrived,
                       received[rank]);
      });
}

template <class Real>
void MeshFft<Real>::columns_to_planes(Real* planes, int below, int above) {
  std::size_t const row_bytes = space_.row_length() * sizeof(Real);
  std::size_t const plane_bytes = row_bytes * waves_.rows.count;
  auto const rows_of = [&](int rank) { return share_of_mesh(space_.points.y, rank, ranks_); };
  auto const planes_of = [&](int rank) {
    Span const own = share_of_mesh(space_.points.z, rank, ranks_);
    return Span{own.first - below, below + own.count + above};
  };
  int const filled = planes_of(ranks_.rank()).count;
  Transit::Sizes sent;
  Transit::Sizes received;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    sent.push_back(plane_bytes * planes_of(rank).count);
    received.push_back(row_bytes * rows_of(rank).count * filled);
  }
  exchange_with_all(
      exec_, transit_, sent, received,
      [&](int rank, char* room) {
        for_each_run_of(planes_of(rank), space_.points.z, [&](int first, int count, int place) {
          copy_on_device(exec_, room + place * plane_bytes,
                         columns_.data() + waves_.index(0, 0, first), count * plane_bytes);
        });
      },
      [&](int rank, char const* arrived) {
        if (received[rank] == 0) return;
        int const length = rows_of(rank).count * space_.row_length();
        copy_pieces(exec_, filled, length, reinterpret_cast<Real const*>(arrived), length,
                    planes + space_.index(0, rows_of(rank).first, 0), space_.plane_length());
      });
}

template class MeshFft<float>;
template class MeshFft<double>;

}  // namespace infall

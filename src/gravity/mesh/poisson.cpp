#include "gravity/mesh/poisson.hpp"

#include "core/region.hpp"
#include "gravity/mesh/slab.hpp"

namespace infall {
namespace {

using vendor::FftAxes;

/// A particle's plane in its slab may be one off that by which it was sent there.
constexpr int spare_planes = 1;

/// Copies `pieces` runs of `length` values, which start `from_stride` and `to_stride` apart.
template <class Real>
void copy_pieces(Exec const& exec, int pieces, int length, Real const* from, int from_stride,
                 Real* to, int to_stride) {
  // A GPU's neighbouring threads should copy neighbouring values.
  constexpr int step = device_is_host ? 1024 : 1;
  int const steps = (length - 1) / step + 1;
  for_each_index(
      "infall::mesh::transpose", exec, pieces * steps, KOKKOS_LAMBDA(int task) {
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
vendor::RealFft& PoissonSolver<Real>::transform_of(FftAxes axes, Triple<int> const& points,
                                                   Allocation& scratch) {
  auto made = std::ranges::find_if(transforms_, [&](Transform const& transform) {
    return transform.axes == axes && transform.planes == points.z;
  });
  if (made == transforms_.end()) {
    std::array const sides{points.x, points.y, points.z};
    made = transforms_.insert(
        made,
        {axes, points.z, std::make_unique<vendor::RealFft>(exec_, sides, int{sizeof(Real)}, axes)});
  }
  scratch.reserve(made->plan->scratch_bytes());
  return *made->plan;
}

template <class Real>
PotentialOffset PoissonSolver<Real>::solve(Mesh<Real> const& mesh, int order,
                                           InfluenceFunction& influence, double total_mass,
                                           Allocation& scratch) {
  Region const region("infall::mesh::poisson");
  Span const rows = share_of_mesh(points_.y, ranks_.rank(), ranks_);
  auto const convolve = [&](FftAxes axes, Mesh<Real> const& part) {
    vendor::RealFft& transform = transform_of(axes, part.points, scratch);
    transform.forward(part.values, scratch.data());
    double const own_potential = influence.apply(exec_, part, rows.first);
    transform.inverse(part.values, scratch.data());
    return influence.offset(total_mass, ranks_.sum(own_potential));
  };
  if (ranks_.size() == 1) return convolve(FftAxes::all, mesh);

  int const own = share_of_mesh(points_.z, ranks_.rank(), ranks_).count;
  int const ghosts = (mesh.points.z - own) / 2;
  auto const planes_from = [&](int first, int count) {
    KOKKOS_EXPECTS(first >= 0 && first + count <= mesh.points.z)
    return Mesh<Real>{{points_.x, points_.y, count}, mesh.values + mesh.index(0, 0, first)};
  };
  Mesh<Real> const masses = planes_from(ghosts, own);
  Mesh<Real> const potentials =
      planes_from(ghosts - spare_planes, own + order - 1 + 2 * spare_planes);
  Mesh<Real> columns{{points_.x, rows.count, points_.z}, nullptr};
  columns.values = columns_.reserve(columns.size());

  vendor::RealFft& forward = transform_of(FftAxes::planes, masses.points, scratch);
  forward.forward(masses.values, scratch.data());
  planes_to_columns(masses, columns);
  PotentialOffset const offset = convolve(FftAxes::columns, columns);
  columns_to_planes(columns, potentials);
  vendor::RealFft& inverse = transform_of(FftAxes::planes, potentials.points, scratch);
  inverse.inverse(potentials.values, scratch.data());
  return offset;
}

template <class Real>
void PoissonSolver<Real>::planes_to_columns(Mesh<Real> const& planes, Mesh<Real> const& columns) {
  std::size_t const row_bytes = planes.row_length() * sizeof(Real);
  auto const rows_of = [&](int rank) { return share_of_mesh(points_.y, rank, ranks_); };
  auto const planes_of = [&](int rank) { return share_of_mesh(points_.z, rank, ranks_); };
  Transit::Sizes sent;
  Transit::Sizes received;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    sent.push_back(row_bytes * rows_of(rank).count * planes.points.z);
    received.push_back(row_bytes * columns.points.y * planes_of(rank).count);
  }
  exchange_with_all(
      exec_, transit_, sent, received,
      [&](int rank, char* room) {
        int const length = rows_of(rank).count * planes.row_length();
        copy_pieces(exec_, planes.points.z, length,
                    planes.values + planes.index(0, rows_of(rank).first, 0), planes.index(0, 0, 1),
                    reinterpret_cast<Real*>(room), length);
      },
      [&](int rank, char const* arrived) {
        copy_on_device(exec_, columns.values + columns.index(0, 0, planes_of(rank).first), arrived,
                       received[rank]);
      });
}

/// Every rank gets as many planes beyond its own as this one does.
template <class Real>
void PoissonSolver<Real>::columns_to_planes(Mesh<Real> const& columns, Mesh<Real> const& planes) {
  std::size_t const row_bytes = planes.row_length() * sizeof(Real);
  std::size_t const plane_bytes = row_bytes * columns.points.y;
  int const extra = planes.points.z - share_of_mesh(points_.z, ranks_.rank(), ranks_).count;
  auto const rows_of = [&](int rank) { return share_of_mesh(points_.y, rank, ranks_); };
  auto const planes_of = [&](int rank) {
    Span const own = share_of_mesh(points_.z, rank, ranks_);
    return Span{own.first - spare_planes, own.count + extra};
  };
  Transit::Sizes sent;
  Transit::Sizes received;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    sent.push_back(plane_bytes * planes_of(rank).count);
    received.push_back(row_bytes * rows_of(rank).count * planes.points.z);
  }
  exchange_with_all(
      exec_, transit_, sent, received,
      [&](int rank, char* room) {
        for_each_run_of(planes_of(rank), points_.z, [&](int first, int count, int place) {
          copy_on_device(exec_, room + place * plane_bytes,
                         columns.values + columns.index(0, 0, first), count * plane_bytes);
        });
      },
      [&](int rank, char const* arrived) {
        int const length = rows_of(rank).count * planes.row_length();
        copy_pieces(exec_, planes.points.z, length, reinterpret_cast<Real const*>(arrived), length,
                    planes.values + planes.index(0, rows_of(rank).first, 0), planes.index(0, 0, 1));
      });
}

template class PoissonSolver<float>;
template class PoissonSolver<double>;

}  // namespace infall

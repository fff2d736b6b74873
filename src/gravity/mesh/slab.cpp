#include "gravity/mesh/slab.hpp"

#include <bit>

#include "core/region.hpp"
#include "gravity/device_particles.hpp"

namespace infall {
namespace {

void make_plane_keys(Exec const& exec, Bodies const& bodies, Box<double> const& box, int planes,
                     std::uint64_t* keys, int* rows) {
  double const planes_per_length = planes / (box.high.z - box.low.z);
  for_each_index(
      "infall::mesh::plane_keys", exec, bodies.count, KOKKOS_LAMBDA(int row) {
        double const z = wrapped(bodies.position(row).z, box.low.z, box.high.z) - box.low.z;
        keys[row] = min(static_cast<int>(z * planes_per_length), planes - 1);
        rows[row] = row;
      });
}

void find_plane_starts(Exec const& exec, std::uint64_t const* keys, int count, int planes,
                       int* starts) {
  for_each_index(
      "infall::mesh::plane_starts", exec, planes + 1, KOKKOS_LAMBDA(int plane) {
        starts[plane] =
            partition_point(0, count, [&](int i) { return static_cast<int>(keys[i]) < plane; });
      });
}

struct ImageOfBody {
  Bodies bodies;
  Box<double> box;

  INFALL_FUNCTION Quad<double> operator()(int row, int image) const {
    Quad<double> const body = bodies.position_mass[row];
    return join(wrapped(xyz(body), box) + Triple<double>{0, 0, image * (box.high.z - box.low.z)},
                body.w);
  }
};

struct SofteningOfBody {
  Bodies bodies;

  INFALL_FUNCTION double operator()(int row, int /*image*/) const { return bodies.softening(row); }
};

/// Places count on through the image above the sorted `rows`, and back through that below.
template <class T, class Element>
void pack_places(Exec const& exec, Span places, int const* rows, int count, Element const& element,
                 T* packed) {
  for_each_index(
      "infall::mesh::pack_slab", exec, places.count, KOKKOS_LAMBDA(int k) {
        int const place = places.first + k;
        int const image = place < 0 ? -1 : (place < count ? 0 : 1);
        packed[k] = element(rows[place - image * count], image);
      });
}

template <class T>
void scatter_to_rows(Exec const& exec, T const* values, int const* rows, int count, T* home) {
  for_each_index(
      "infall::mesh::unpack_fields", exec, count,
      KOKKOS_LAMBDA(int k) { home[rows[k]] = values[k]; });
}

}  // namespace

void Slab::sort_by_plane(int planes) {
  int const count = scene_.bodies.count;
  by_plane_.reserve(count);
  make_plane_keys(exec_, scene_.bodies, *scene_.box, planes, by_plane_.keys(), by_plane_.values());
  by_plane_.sort(exec_, count, static_cast<int>(std::bit_width(planes - 1U)));
  find_plane_starts(exec_, by_plane_.keys(), count, planes, starts_.reserve(planes + 1));
  plane_starts_ = starts_.download(exec_, planes + 1);
}

int Slab::count_below(int plane) const {
  int const planes = static_cast<int>(plane_starts_.size()) - 1;
  int const image = plane < 0 ? -1 : (plane < planes ? 0 : 1);
  return plane_starts_[plane - image * planes] + image * scene_.bodies.count;
}

template <class T, class Element>
T const* Slab::exchange_column(int ghost_planes, Buffer<T>& column, Element const& element) {
  auto const bytes = [](std::vector<Counts> const& counts) {
    Transit::Sizes sizes;
    for (Counts const& each : counts) sizes.push_back(each.all() * sizeof(T));
    return sizes;
  };
  int const planes = static_cast<int>(plane_starts_.size()) - 1;
  T* next = column.reserve_with_headroom(bodies_.count + 1);
  exchange_with_all(
      exec_, transit_, bytes(leaving_), bytes(arriving_),
      [&](int rank, char* room) {
        int const first =
            count_below(share_of_mesh(planes, rank, scene_.ranks).first - ghost_planes);
        pack_places(exec_, {first, leaving_[rank].all()}, by_plane_.values(), scene_.bodies.count,
                    element, reinterpret_cast<T*>(room));
      },
      [&](int rank, char const* arrived) {
        copy_on_device(exec_, next, arrived, arriving_[rank].all() * sizeof(T));
        next += arriving_[rank].all();
      });
  return column.data();
}

void Slab::gather(int planes, int ghost_planes) {
  KOKKOS_EXPECTS(2 * ghost_planes <= planes)
  Region const region("infall::mesh::gather_slab");
  Communicator const& ranks = scene_.ranks;
  // A rank's places run through two images.
  ranks.together([&] { checked_count(std::size_t{2} * scene_.bodies.count); });
  sort_by_plane(planes);
  leaving_.clear();
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Span const own = share_of_mesh(planes, rank, ranks);
    int const begin = count_below(own.first);
    int const end = count_below(own.first + own.count);
    leaving_.push_back({begin - count_below(own.first - ghost_planes), end - begin,
                        count_below(own.first + own.count + ghost_planes) - end});
  }
  arriving_ = ranks.transpose(leaving_);

  std::size_t count = 0;
  for (Counts const& counts : arriving_) count += counts.all();
  Bodies const& home = scene_.bodies;
  bodies_ = home;
  ranks.together([&] { bodies_.count = checked_count(count); });
  bodies_.position_mass =
      QuadArray(exchange_column(ghost_planes, position_mass_, ImageOfBody{home, *scene_.box}));
  bodies_.softenings = home.softenings_differ()
                           ? exchange_column(ghost_planes, softenings_, SofteningOfBody{home})
                           : nullptr;

  Span const own = share_of_mesh(planes, ranks.rank(), ranks);
  box_ = *scene_.box;
  double const spacing = (box_.high.z - box_.low.z) / planes;
  box_.high.z = box_.low.z + (own.first + own.count + ghost_planes) * spacing;
  box_.low.z += (own.first - ghost_planes) * spacing;
}

template <class Real>
void Slab::send_home(Quad<Real> const* values, Quad<Real>* home) {
  Region const region("infall::mesh::send_home");
  auto const bytes = [](std::vector<Counts> const& counts) {
    Transit::Sizes sizes;
    for (Counts const& each : counts) sizes.push_back(each.own * sizeof(Quad<Real>));
    return sizes;
  };
  int const* rows = by_plane_.values();
  exchange_with_all(
      exec_, transit_, bytes(arriving_), bytes(leaving_),
      [&](int rank, char* room) {
        Counts const counts = arriving_[rank];
        copy_on_device(exec_, room, values + counts.ghosts_below, counts.own * sizeof(Quad<Real>));
        values += counts.all();
      },
      [&](int rank, char const* arrived) {
        scatter_to_rows(exec_, reinterpret_cast<Quad<Real> const*>(arrived), rows,
                        leaving_[rank].own, home);
        rows += leaving_[rank].own;
      });
}

std::vector<std::uint8_t> Slab::own_flags() const {
  std::vector<std::uint8_t> flags;
  for (Counts const& counts : arriving_) {
    flags.insert(flags.end(), counts.ghosts_below, 0);
    flags.insert(flags.end(), counts.own, 1);
    flags.insert(flags.end(), counts.ghosts_above, 0);
  }
  return flags;
}

template void Slab::send_home(Quad<float> const*, Quad<float>*);
template void Slab::send_home(Quad<double> const*, Quad<double>*);

}  // namespace infall

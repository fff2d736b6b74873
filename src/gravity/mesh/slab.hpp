#pragma once

#include "core/ranks/exchange.hpp"
#include "gravity/scene.hpp"
#include "primitives/plans.hpp"

namespace infall {

/// Copies of the particles in this rank's planes of the mesh along z, and of ghosts in some more on
/// either side. Those planes make a periodic box of their own, in which the kernels of one rank
/// give the right field to all but the ghosts. Members that are not const are collective.
class Slab {
 public:
  Slab(Exec const& exec, Scene const& scene) : exec_(exec), scene_(scene), transit_(scene.ranks) {}

  /// The whole mesh has so many `planes`, which must be at least twice the `ghost_planes`.
  void gather(int planes, int ghost_planes);
  /// Takes a value for each of `bodies`, and gives one to each of the scene's.
  template <class Real>
  void send_home(Quad<Real> const* values, Quad<Real>* home);

  [[nodiscard]] Bodies const& bodies() const { return bodies_; }
  [[nodiscard]] Box<double> const& box() const { return box_; }
  /// For each of `bodies`, 0 if it is a ghost and else 1.
  [[nodiscard]] std::vector<std::uint8_t> own_flags() const;
  /// The scene's rows in the order of their planes, on the device.
  [[nodiscard]] int const* home_rows() const { return by_plane_.values(); }

 private:
  /// What one rank sends another, in this order.
  struct Counts {
    int ghosts_below;
    int own;
    int ghosts_above;

    [[nodiscard]] int all() const { return ghosts_below + own + ghosts_above; }
  };

  void sort_by_plane(int planes);
  /// How many of the scene's particles here lie below a plane, which may be one of an image.
  [[nodiscard]] int count_below(int plane) const;
  template <class T, class Element>
  T const* exchange_column(int ghost_planes, Buffer<T>& column, Element const& element);

  Exec exec_;
  Scene const& scene_;
  Transit transit_;
  SortedKeys by_plane_;
  Buffer<int> starts_{"infall::mesh::plane_starts"};
  std::vector<int> plane_starts_;
  std::vector<Counts> leaving_;
  std::vector<Counts> arriving_;

  Bodies bodies_;
  Box<double> box_{};
  Buffer<Quad<double>> position_mass_{"infall::mesh::slab_particles"};
  Buffer<double> softenings_{"infall::mesh::slab_softenings"};
};

}  // namespace infall

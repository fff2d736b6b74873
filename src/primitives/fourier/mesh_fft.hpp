#pragma once

#include <vendor_fft.hpp>

#include "core/parallel.hpp"
#include "core/ranks/transit.hpp"
#include "core/vector.hpp"

namespace infall {

/// A rank's part of a periodic mesh, or of its transform. Along x, a row holds either the real
/// values with some padding, or the complex amplitudes of the wave numbers from 0 up.
struct MeshPart {
  Triple<int> points;  ///< Of the whole mesh.
  Span rows;           ///< Along y.
  Span planes;         ///< Along z.

  [[nodiscard]] INFALL_FUNCTION int row_waves() const { return points.x / 2 + 1; }
  [[nodiscard]] INFALL_FUNCTION int row_length() const { return 2 * row_waves(); }
  [[nodiscard]] INFALL_FUNCTION int plane_length() const { return row_length() * rows.count; }
  /// In real numbers.
  [[nodiscard]] INFALL_FUNCTION int size() const { return plane_length() * planes.count; }
  /// Where a point's value is. Its row and plane count from this part's first.
  [[nodiscard]] INFALL_FUNCTION int index(int x, int row, int plane) const {
    return plane * plane_length() + row * row_length() + x;
  }

  /// The whole number of periods, above -side / 2 and up to side / 2, of the wave at an index.
  INFALL_FUNCTION static int wave_number(int index, int side) {
    return index <= side / 2 ? index : index - side;
  }
  /// Those of the part's complex amplitude with this index.
  [[nodiscard]] INFALL_FUNCTION Triple<int> wave_numbers(int wave) const {
    int const line = wave / row_waves();
    return {wave % row_waves(), wave_number(rows.first + line % rows.count, points.y),
            wave_number(planes.first + line / rows.count, points.z)};
  }
};

/// Fourier transforms of a periodic mesh that any number of ranks share, without normalising.
///
/// Each rank has a share of the planes along z. It transforms those, and trades them for a share of
/// the rows along y, in which it has whole columns along z. The transforms are collective, and lose
/// the contents of their input and of `scratch`.
template <class Real>
class MeshFft {
 public:
  /// Throws InputError if a rank's part would have 2^31 values.
  MeshFft(Exec const& exec, Communicator const& ranks, Triple<int> const& points);

  [[nodiscard]] MeshPart const& space() const { return space_; }
  [[nodiscard]] MeshPart const& waves() const { return waves_; }
  /// Where the waves of these planes are between two transforms. On one rank, in their place.
  Real* waves_of(Real* planes);

  /// Returns `waves_of(planes)`.
  Real* forward(Real* planes, Allocation& scratch);
  /// On several ranks, also fills so many planes `below` and `above` the rank's own, for which
  /// there must be room. Those numbers are the same on all.
  void inverse(Real* planes, Allocation& scratch, int below = 0, int above = 0);

 private:
  struct Transform {
    vendor::FftAxes axes;
    int planes;
    std::unique_ptr<vendor::RealFft> plan;
  };
  using Direction = void (vendor::RealFft::*)(void*, void*);

  void transform(Direction direction, vendor::FftAxes axes, MeshPart const& part, Real* values,
                 Allocation& scratch);
  void planes_to_columns(Real const* planes);
  void columns_to_planes(Real* planes, int below, int above);

  Exec exec_;
  Communicator ranks_;
  MeshPart space_;
  MeshPart waves_;
  std::vector<Transform> transforms_;
  Transit transit_;
  Buffer<Real> columns_{"infall::fft::columns"};
};

}  // namespace infall

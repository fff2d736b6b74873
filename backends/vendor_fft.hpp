#pragma once

// Fourier transforms, from a library that each back end's fft.cpp names.

#include <array>
#include <cstddef>
#include <cstdint>
#include <kokkos_compat.hpp>
#include <memory>
#include <string>

namespace infall::vendor {

/// Why there are no transforms here, or nothing if there are. The first call may load a library.
std::string fft_obstacle();

/// `planes` are the first two and `columns` the third, for a mesh that ranks share. Columns are
/// complex both before and after.
enum class FftAxes : std::uint8_t { all, planes, columns };

/// Transforms a periodic mesh of floats or doubles in place, without normalising.
///
/// The first axis runs fastest, and has at least two points. Each of its rows has room for the
/// points / 2 + 1 complex amplitudes that it becomes, those of the wavenumbers from 0 up. Even
/// sides with no prime factor above 5 are the fastest.
class RealFft {
 public:
  RealFft(Exec const& exec, std::array<int, 3> const& points, int real_bytes, FftAxes axes);
  RealFft(RealFft const&) = delete;
  RealFft& operator=(RealFft const&) = delete;
  ~RealFft();

  /// The device memory that a transform needs while it runs.
  [[nodiscard]] std::size_t scratch_bytes() const;
  /// Enqueues the sums over points of f(x) exp(-i k x).
  void forward(void* mesh, void* scratch);
  /// Enqueues the sums over waves of f(k) exp(i k x).
  void inverse(void* mesh, void* scratch);

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace infall::vendor

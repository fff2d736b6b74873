// Eigen's transforms of single lines, shared out between the threads a plane at a time.

#include <algorithm>
#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>
#include <vendor_fft.hpp>

namespace infall::vendor {
namespace {

/// One thread's transforms.
template <class Real>
class LineTransforms {
 public:
  using Complex = std::complex<Real>;

  LineTransforms(std::array<int, 3> const& points, bool is_forward)
      : row_points_(points[0]),
        is_forward_(is_forward),
        lines_(batch * std::ranges::max(points)),
        results_(lines_.size()) {
    fft_.SetFlag(Eigen::FFT<Real>::Unscaled);
    fft_.SetFlag(Eigen::FFT<Real>::HalfSpectrum);
  }

  void transform_rows(Complex* plane, int rows) {
    for (Complex* row = plane; row < plane + rows * row_waves(); row += row_waves()) {
      std::copy_n(row, row_waves(), lines_.data());
      if (is_forward_) {
        fft_.fwd(row, reinterpret_cast<Real const*>(lines_.data()), row_points_);
      } else {
        fft_.inv(reinterpret_cast<Real*>(row), lines_.data(), row_points_);
      }
    }
  }

  /// The lines that cross `rows` rows, which lie `stride` apart.
  void transform_columns(Complex* plane, int rows, std::ptrdiff_t stride) {
    if (rows == 1) return;  // Eigen has no transform of one point.
    for (int first = 0; first < row_waves(); first += batch) {
      int const count = std::min(batch, row_waves() - first);
      for (int row = 0; row < rows; ++row) {
        for (int k = 0; k < count; ++k) lines_[k * rows + row] = plane[row * stride + first + k];
      }
      for (int k = 0; k < count; ++k) {
        if (is_forward_) {
          fft_.fwd(&results_[k * rows], &lines_[k * rows], rows);
        } else {
          fft_.inv(&results_[k * rows], &lines_[k * rows], rows);
        }
      }
      for (int row = 0; row < rows; ++row) {
        for (int k = 0; k < count; ++k) plane[row * stride + first + k] = results_[k * rows + row];
      }
    }
  }

 private:
  /// Columns go this many at a time, to use whole cache lines.
  static constexpr int batch = 8;

  [[nodiscard]] int row_waves() const { return row_points_ / 2 + 1; }

  int row_points_;
  bool is_forward_;
  std::vector<Complex> lines_;
  std::vector<Complex> results_;
  Eigen::FFT<Real> fft_;
};

template <class Real>
void transform_mesh(Exec const& exec, std::array<int, 3> const& points, FftAxes axes, void* mesh,
                    bool is_forward) {
  auto* const waves = static_cast<std::complex<Real>*>(mesh);
  std::ptrdiff_t const row = points[0] / 2 + 1;
  std::ptrdiff_t const plane = row * points[1];
  auto const for_each_plane = [&](int planes, auto const& action) {
    int const parts = std::min(exec.concurrency(), planes);
    Kokkos::parallel_for("infall::fft::planes", Kokkos::RangePolicy<Exec>(exec, 0, parts),
                         [&](int part) {
                           LineTransforms<Real> lines(points, is_forward);
                           for (int k = part; k < planes; k += parts) action(lines, k);
                         });
  };
  auto const along_z = [&](LineTransforms<Real>& lines, int y) {
    lines.transform_columns(waves + y * row, points[2], plane);
  };
  auto const within_plane = [&](LineTransforms<Real>& lines, int z) {
    if (is_forward) lines.transform_rows(waves + z * plane, points[1]);
    lines.transform_columns(waves + z * plane, points[1], row);
    if (!is_forward) lines.transform_rows(waves + z * plane, points[1]);
  };
  if (!is_forward && axes != FftAxes::planes) for_each_plane(points[1], along_z);
  if (axes != FftAxes::columns) for_each_plane(points[2], within_plane);
  if (is_forward && axes != FftAxes::planes) for_each_plane(points[1], along_z);
}

}  // namespace

std::string fft_obstacle() { return {}; }

struct RealFft::Plan {
  Exec exec;
  std::array<int, 3> points;
  FftAxes axes;
  decltype(&transform_mesh<float>) transform;
};

RealFft::RealFft(Exec const& exec, std::array<int, 3> const& points, int real_bytes, FftAxes axes)
    : plan_(new Plan{exec, points, axes,
                     real_bytes == 8 ? transform_mesh<double> : transform_mesh<float>}) {}

RealFft::~RealFft() = default;

std::size_t RealFft::scratch_bytes() const { return 0; }

void RealFft::forward(void* mesh, void* /*scratch*/) {
  plan_->transform(plan_->exec, plan_->points, plan_->axes, mesh, true);
}

void RealFft::inverse(void* mesh, void* /*scratch*/) {
  plan_->transform(plan_->exec, plan_->points, plan_->axes, mesh, false);
}

}  // namespace infall::vendor

#include "models/cosmological/slab_transform.hpp"

#include <algorithm>
#include <unsupported/Eigen/FFT>

namespace infall::models {
namespace {

using Complex = std::complex<double>;

/// Transforms one line at a time, for one thread.
class LineTransform {
 public:
  explicit LineTransform(std::size_t side) : line_(side), result_(side) {
    plan_.SetFlag(Eigen::FFT<double>::Unscaled);
  }

  std::vector<Complex> const& of(Complex const* line, std::size_t stride) {
    for (std::size_t k = 0; k < line_.size(); ++k) line_[k] = line[k * stride];
    // Eigen has no transform of one point.
    if (line_.size() == 1) return line_;
    plan_.inv(result_, line_);
    return result_;
  }

 private:
  Eigen::FFT<double> plan_;
  std::vector<Complex> line_;
  std::vector<Complex> result_;
};

/// For this rank's planes of k_y, sums over k_z and k_x. The result runs over x, k_y and z.
std::vector<Complex> sum_over_planes(std::uint64_t side, Share const& planes, Waves const& waves) {
  auto const number = [&](std::uint64_t index) {
    return static_cast<std::int64_t>(index <= side / 2 ? index : index - side);
  };
  std::vector<Complex> grid(side * planes.count * side);
  std::size_t const stride = planes.count * side;
#pragma omp parallel
  {
    LineTransform transform(side);
#pragma omp for schedule(static)
    for (std::size_t line = 0; line < side * planes.count; ++line) {
      Complex* const values = &grid[line * side];
      for (std::size_t z = 0; z < side; ++z) {
        values[z] = waves(number(line / planes.count), number(planes.first + line % planes.count),
                          number(z));
      }
      std::ranges::copy(transform.of(values, 1), values);
    }
#pragma omp for schedule(static)
    for (std::size_t line = 0; line < stride; ++line) {
      std::vector<Complex> const& result = transform.of(&grid[line], stride);
      for (std::size_t x = 0; x < side; ++x) grid[line + x * stride] = result[x];
    }
  }
  return grid;
}

}  // namespace

std::vector<double> sum_waves(std::uint64_t side, Waves const& waves, Communicator const& ranks) {
  Share const own = share_of(side, ranks.rank(), ranks.size());
  std::vector<std::uint64_t> counts;
  // Where each k_y starts in what arrives, and how far apart its x are.
  std::vector<std::size_t> starts;
  std::vector<std::size_t> strides;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Share const theirs = share_of(side, rank, ranks.size());
    counts.push_back(theirs.count * own.count * side);
    for (std::size_t y = 0; y < theirs.count; ++y) {
      starts.push_back((theirs.first * own.count + y) * side);
      strides.push_back(theirs.count * side);
    }
  }
  std::vector<Complex> const grid = ranks.exchange(sum_over_planes(side, own, waves), counts);

  std::vector<double> field(grid.size());
#pragma omp parallel
  {
    LineTransform transform(side);
    std::vector<Complex> values(side);
#pragma omp for schedule(static)
    for (std::size_t line = 0; line < own.count * side; ++line) {
      std::size_t const x = line / side;
      std::size_t const z = line % side;
      for (std::size_t y = 0; y < side; ++y) values[y] = grid[starts[y] + x * strides[y] + z];
      std::vector<Complex> const& result = transform.of(values.data(), 1);
      for (std::size_t y = 0; y < side; ++y) field[(x * side + y) * side + z] = result[y].real();
    }
  }
  return field;
}

}  // namespace infall::models

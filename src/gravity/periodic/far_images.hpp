#pragma once

#include <array>
#include <memory>

#include "core/buffer.hpp"
#include "core/ranks/communicator.hpp"
#include "gravity/field.hpp"
#include "gravity/periodic/lattice_sum.hpp"

namespace infall {

/// The field of the periodic images that the walk leaves out, as one polynomial over the box.
class FarImages {
 public:
  static constexpr int lowest_degree = 8;
  static constexpr int highest_degree = 24;

  FarImages(Exec const& exec, Communicator const& ranks, Box<double> const& box)
      : exec_(exec), ranks_(ranks), box_(box) {}

  /// Collective.
  void set_sources(Bodies const& sources, int degree);
  /// Collective. Changes to the lowest degree that gives the accuracy, and returns it.
  int settle_degree(ErrorScale const& error_scale, double accuracy);

  struct Targets {
    Bodies bodies;
    bool are_sources;
    int const* rows;  ///< Null takes them in order.
    int count;
    std::uint8_t const* active_rows = nullptr;
  };

  /// Adds to each target's field. From a particle's potential, takes away all its own images.
  template <class Real>
  void add(Targets const& targets, Units units, Quad<Real>* fields) const;

  /// Collective. The lowest degree whose tides err by at most `allowed`, for G = 1.
  int degree_for_tides(double allowed);
  /// Collective. Adds the gradient of the acceleration along `axis` to each target's first three
  /// numbers.
  template <class Real>
  void add_tides(int degree, int axis, Targets const& targets, Units units, Quad<Real>* rows);

 private:
  template <class Real>
  void add_polynomial(int degree, double const* coefficients, double self_potential,
                      Targets const& targets, Units units, Quad<Real>* fields) const;
  /// The polynomial's derivative along an axis of the box, times a `length`.
  std::vector<double> slope(int degree, int axis, double length);
  double tidal_error_of(int degree);
  void use(int degree);
  double error_of(int degree, ErrorScale const& error_scale);
  std::vector<double> const& polynomial(int degree);

  Exec exec_;
  Communicator ranks_;
  Box<double> box_;
  Bodies sources_;
  int degree_ = 0;
  // By degree.
  std::array<std::unique_ptr<LatticeSum>, highest_degree + 1> lattices_;
  std::array<std::vector<double>, highest_degree + 1> polynomials_;
  std::array<double, highest_degree + 1> potential_sums_{};  ///< Of mass times the polynomial.
  Buffer<double> partial_moments_{"infall::gravity::box_moments"};
  Buffer<double> moments_{"infall::gravity::box_moments"};
  Buffer<double> slopes_{"infall::gravity::far_images"};
  Buffer<double> coefficients_{"infall::gravity::far_images"};
};

}  // namespace infall

#pragma once

#include "analysis/haloes/batch.hpp"

namespace infall::analysis {

/// For each of a batch's members, on the device.
struct BoundMembers {
  std::uint8_t const* is_bound;
  /// Of the bound ones: how far their potential from each other is below 0, for G = 1 and the
  /// positions as they are given.
  double const* depths;
};

/// Removes each halo's members of positive energy until there are none. Each round has the
/// potential and the mean velocity of those that are left. The result lasts until the next call.
class Unbinding {
 public:
  Unbinding(Exec const& exec, Binding const& binding) : exec_(exec), binding_(binding) {}

  BoundMembers unbind(Haloes const& haloes);

  /// What a halo's members are judged by.
  struct Frame {
    Triple<double> velocity;
    int members;  ///< Those that are left.
  };

 private:
  Exec exec_;
  Binding binding_;
  IndexList changed_;
  Allocation scratch_{"infall::analysis::chunk_sums"};
  Buffer<std::uint8_t> is_bound_{"infall::analysis::is_bound"};
  Buffer<double> depths_{"infall::analysis::depths"};
  Buffer<std::uint8_t> is_unsettled_{"infall::analysis::is_unsettled"};
  Buffer<Frame> frames_{"infall::analysis::frames"};
  Buffer<Span> changes_{"infall::analysis::changes"};
};

}  // namespace infall::analysis

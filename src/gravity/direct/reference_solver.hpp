#pragma once

#include "gravity/periodic/ewald.hpp"
#include "gravity/scene.hpp"

namespace infall {

/// The reference that errors are measured against, which also serves very few particles. Unlike
/// DirectSolver it builds no buckets, and sums in double straight from the input: all pairs, or
/// Ewald's sum in a periodic box. Targets visit the other ranks, since they are usually far fewer
/// than the sources.
class ReferenceSolver {
 public:
  ReferenceSolver(Exec const& exec, SolverOptions options, Scene const& scene)
      : exec_(exec), options_(std::move(options)), scene_(scene) {}

  /// Collective. The field at `count` of the `points`, or of the particles if that is null, in the
  /// user's units. `rows` names them; null takes them in order.
  Outcome evaluate(Bodies const* points, int const* rows, int count, Quad<double>* fields);

  /// A target, as it travels.
  struct Visitor {
    Quad<double> position_mass;
    double softening;
  };

 private:
  void sum_own_sources(DoublePairs const& pairs, int const* rows, int count, Quad<double>* fields);
  void add_other_ranks(DoublePairs pairs, int const* rows, Span targets, Quad<double>* fields);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  TallyKeeper tally_;
  std::optional<EwaldSum> ewald_;
  Buffer<Quad<double>> partial_{"infall::gravity::partial_sums"};
  Buffer<Visitor> leaving_{"infall::gravity::visitors"};
  Buffer<Quad<double>> visitors_{"infall::gravity::visitors"};
  Buffer<double> visitor_softenings_{"infall::gravity::visitors"};
  Buffer<Quad<double>> visitor_fields_{"infall::gravity::visitors"};
};

}  // namespace infall

#pragma once

#include <functional>
#include <infall/solver.hpp>
#include <optional>

#include "gravity/exact_pair.hpp"
#include "gravity/tree_solver.hpp"

namespace infall {

/// Self-gravity of particles on the device: chooses the method and the precision.
class Gravity {
 public:
  /// Gives a row's id, for messages.
  using IdOf = std::function<std::uint64_t(std::size_t)>;

  /// The memory that `bodies` points to must outlive this. Positions may change between
  /// evaluations, and nothing else.
  Gravity(Exec const& exec, SolverOptions options, Bodies const& bodies, IdOf id_of);

  /// With `review`, the solver measures its error and corrects its settings, as it does the first
  /// time.
  Evaluation evaluate(bool review);

  /// Of the last evaluation.
  [[nodiscard]] Field const& field() const { return field_; }
  [[nodiscard]] double potential_energy();

  /// Valid until the next call. Positions must not have changed since the last evaluation.
  Field field_at(Bodies const& points);

  /// Compares a sample of the last evaluation with a direct sum in double.
  ErrorPercentiles check(std::size_t samples);
  /// Likewise, where `field(row)` is what was found at each point, for G = 1.
  ErrorPercentiles check_at(Bodies const& points, std::size_t samples,
                            std::function<Quad<double>(int)> const& field);

 private:
  template <class Attempt>
  Field in_enough_precision(bool& needs_double, Attempt const& attempt);
  Outcome sum_exactly(Bodies const* points, int const* rows, int count,
                      Buffer<Quad<double>>& fields);
  std::vector<int> choose_rows(int count, std::size_t samples);
  ErrorPercentiles compare(Bodies const* points, std::vector<Quad<double>> const& found);
  [[nodiscard]] Field sound_field(Outcome const& outcome) const;

  Exec exec_;
  SolverOptions options_;
  Bodies bodies_;
  IdOf id_of_;
  Field field_;
  bool needs_double_;
  std::optional<TreeSolver<float>> mixed_;
  std::optional<TreeSolver<double>> double_;
  TallyKeeper tally_;
  ReducePlan<Sums<1>> sum_;
  Buffer<Quad<double>> exact_fields_{"infall::gravity::fields"};
  Buffer<Quad<double>> other_fields_{"infall::gravity::point_fields"};
  Buffer<int> sample_rows_{"infall::gravity::sample_rows"};
};

}  // namespace infall

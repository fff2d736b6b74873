#pragma once

#include "core/arrays/array_stage.hpp"
#include "distributed/decomposition/homes.hpp"
#include "distributed/decomposition/migration.hpp"
#include "gravity/field.hpp"

namespace infall {

/// Where the caller wants forces. Either array may be left out.
struct ForceArrays {
  OutputArray accelerations;
  OutputArray potentials;
};

/// Writes a field into the caller's arrays, from device to device where they allow it.
class ForceOutlet {
 public:
  ForceOutlet(Exec const& exec, Communicator const& ranks)
      : exec_(exec), ranks_(ranks), migration_(exec, ranks) {}

  /// Collective. Takes `g` times `count` rows of `field`. On several ranks, their `labels` tell
  /// which of the `homes` each goes to.
  void write(Field field, double g, int count, Label const* labels, Homes const& homes,
             ForceArrays const& arrays);
  /// Likewise tides, into nine columns.
  void write(Tensors tensors, double g, int count, Label const* labels, Homes const& homes,
             OutputArray const& tides);

 private:
  /// Has the `fields` hold this rank's own rows, of which there are then `count`.
  HomeRows bring_home(std::span<Field> fields, int& count, Label const* labels, Homes const& homes);

  Exec exec_;
  Communicator ranks_;
  Migration migration_;
  Column<Label> labels_{"infall::outlet::labels"};
  using Copy = Column<Quad<double>>;
  Copy copies_[3] = {Copy("infall::outlet::fields"), Copy("infall::outlet::fields"),
                     Copy("infall::outlet::fields")};
  ArrayStage accelerations_{"accelerations"};
  ArrayStage potentials_{"potentials"};
  ArrayStage tides_{"tides"};
};

}  // namespace infall

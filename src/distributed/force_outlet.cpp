#include "distributed/force_outlet.hpp"

#include <cfloat>

#include "core/mailbox.hpp"
#include "core/parallel.hpp"

namespace infall {
namespace {

void copy_in_user_units(Exec const& exec, Field const& field, int count, Quad<double>* copy) {
  for_each_index("infall::outlet::copy", exec, count, KOKKOS_LAMBDA(int i) { copy[i] = field[i]; });
}

double limit_of(OutputArray const& array) {
  return array.rows > 0 && array.type == ValueType::float32 ? double{FLT_MAX} : HUGE_VAL;
}

/// Calls `write(i)` for each row, and returns whether all of those calls returned true.
template <class Write>
bool write_rows(char const* label, Exec const& exec, int count, Write const& write) {
  int* const has_failed = mailbox<int>(1);
  *has_failed = 0;
  for_each_index(
      label, exec, count, KOKKOS_LAMBDA(int i) {
        if (!write(i)) *has_failed = 1;
      });
  fence(exec);
  return *has_failed == 0;
}

/// Returns whether all that the caller will keep as floats fits them.
bool scatter_forces(Exec const& exec, Field const& field, double g, int count,
                    HomeRows const& row_of, ForceArrays const& to, ForceArrays const& kept) {
  double const most_acceleration = limit_of(kept.accelerations);
  double const most_potential = limit_of(kept.potentials);
  return write_rows(
      "infall::outlet::scatter", exec, count, KOKKOS_LAMBDA(int i) {
        int const row = row_of(i);
        Triple<double> const a = xyz(field[i]) * g;
        double const potential = field[i].w * g;
        if (to.accelerations.rows > 0) {
          set_element(to.accelerations, row, 0, a.x);
          set_element(to.accelerations, row, 1, a.y);
          set_element(to.accelerations, row, 2, a.z);
        }
        if (to.potentials.rows > 0) set_element(to.potentials, row, 0, potential);
        return largest(magnitudes(a)) <= most_acceleration && abs(potential) <= most_potential;
      });
}

/// Returns whether all are within `limit`.
bool scatter_tides(Exec const& exec, Tensors const& tensors, double g, int count,
                   HomeRows const& row_of, OutputArray const& to, double limit) {
  Kokkos::Array<Field, 3> const rows{{tensors[0], tensors[1], tensors[2]}};
  return write_rows(
      "infall::outlet::scatter_tides", exec, count, KOKKOS_LAMBDA(int i) {
        int const row = row_of(i);
        Triple<double> const tide[] = {xyz(rows[0][i]) * g, xyz(rows[1][i]) * g,
                                       xyz(rows[2][i]) * g};
        double most = 0;
        for (int axis = 0; axis < 3; ++axis) {
          set_element(to, row, 3 * axis, tide[axis].x);
          set_element(to, row, 3 * axis + 1, tide[axis].y);
          set_element(to, row, 3 * axis + 2, tide[axis].z);
          most = max(most, largest(magnitudes(tide[axis])));
        }
        return most <= limit;
      });
}

}  // namespace

HomeRows ForceOutlet::bring_home(std::span<Field> fields, int& count, Label const* labels,
                                 Homes const& homes) {
  if (ranks_.size() == 1) return {};
  labels_.reserve(exec_, count);
  copy_on_device(exec_, labels_.data(), labels, count * sizeof(Label));
  std::vector<AnyColumn*> columns{&labels_};
  for (std::size_t k = 0; k < fields.size(); ++k) {
    copies_[k].reserve(exec_, count);
    copy_in_user_units(exec_, fields[k], count, copies_[k].data());
    columns.push_back(&copies_[k]);
  }
  count = migration_.move(homes.find_strangers(exec_, labels, count), columns, count);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    fields[k] = Field();
    fields[k].values = QuadArray(copies_[k].data());
  }
  return {labels_.data(), homes.first_row()};
}

void ForceOutlet::write(Tensors tensors, double g, int count, Label const* labels,
                        Homes const& homes, OutputArray const& tides) {
  HomeRows const row_of = bring_home(tensors, count, labels, homes);
  ranks_.together([&] {
    OutputArray const staged = tides_.open(tides, count, 9);
    if (count == 0 || staged.rows == 0) return;
    if (!scatter_tides(exec_, tensors, g, count, row_of, staged, limit_of(tides)))
      throw InputError("a tide is too large for a float; give an array of double");
    tides_.close(exec_, tides);
  });
}

void ForceOutlet::write(Field field, double g, int count, Label const* labels, Homes const& homes,
                        ForceArrays const& arrays) {
  HomeRows const row_of = bring_home({&field, 1}, count, labels, homes);
  ranks_.together([&] {
    ForceArrays const staged{accelerations_.open(arrays.accelerations, count, 3),
                             potentials_.open(arrays.potentials, count, 1)};
    if (count == 0) return;
    if (!scatter_forces(exec_, field, g, count, row_of, staged, arrays))
      throw InputError("a force is too large for a float; give arrays of double");
    accelerations_.close(exec_, arrays.accelerations);
    potentials_.close(exec_, arrays.potentials);
  });
}

}  // namespace infall

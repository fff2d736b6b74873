#pragma once

#include <optional>

#include "core/columns.hpp"
#include "gravity/field.hpp"

namespace infall {

/// Owns a field, in the precision in which it was last written.
class FieldStore {
 public:
  /// Room for a new field, which keeps one of the same precision until it is overwritten.
  template <class Real>
  Quad<Real>* open(Exec const& exec, int count) {
    is_narrow_ = std::is_same_v<Real, float>;
    column().reserve(exec, count);
    discard();
    return data<Real>();
  }
  /// Declares the field whole.
  void close(Units units) { units_ = units; }
  void discard() {
    units_.reset();
    stand_in_.reset();
  }
  /// Has `field` give one that lies elsewhere, until the next is opened.
  void stand_in(Field const& field) {
    discard();
    stand_in_ = field;
  }

  template <class Real>
  [[nodiscard]] Quad<Real>* data() const {
    return static_cast<Quad<Real>*>(std::is_same_v<Real, float> ? narrow_.bytes() : wide_.bytes());
  }
  [[nodiscard]] bool is_narrow() const { return is_narrow_; }
  [[nodiscard]] std::optional<Units> const& units() const { return units_; }
  [[nodiscard]] std::optional<Field> field() const {
    if (!units_) return stand_in_;
    return Field(is_narrow_ ? QuadArray(data<float>()) : QuadArray(data<double>()), *units_);
  }
  [[nodiscard]] AnyColumn& column() { return is_narrow_ ? narrow_ : wide_; }

  /// Overwrites `count` of the rows (the first, if null) by `values`, which are in the user's units
  /// but have the potential reversed.
  void set_rows(Exec const& exec, int const* rows, int count, Quad<double> const* values);

 private:
  AnyColumn narrow_{"infall::gravity::fields", sizeof(Quad<float>)};
  AnyColumn wide_{"infall::gravity::fields", sizeof(Quad<double>)};
  bool is_narrow_ = false;
  std::optional<Units> units_;
  std::optional<Field> stand_in_;
};

}  // namespace infall

#pragma once

// The library's values as Python's, and back. Structs cross as dicts, and columns as NumPy arrays.
// The package has checked what it passes. All of this needs the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include <cstring>
#include <infall/simulation.hpp>
#include <infall/snapshot.hpp>
#include <string>
#include <vector>

#include "python/library.hpp"

namespace infall::python {

// Text is in the file system's encoding, so that any file's name survives.
std::string text_from(nb::handle text);
nb::object to_python(std::string const& text);
nb::list to_python(std::vector<std::string> const& lines);

/// An array that takes over `rows`, each of which is one Scalar or several.
template <class Scalar, class Row>
nb::object array_of(std::vector<Row> rows) {
  constexpr std::size_t scalar_bytes = sizeof(Scalar);
  std::size_t const shape[] = {rows.size(), sizeof(Row) / scalar_bytes};
  auto kept = std::make_unique<std::vector<Row>>(std::move(rows));
  kept->reserve(1);  // An array without rows needs an address too.
  void* const data = kept->data();
  nb::capsule const owner(kept.get(),
                          [](void* held) noexcept { delete static_cast<std::vector<Row>*>(held); });
  std::ignore = kept.release();
  return nb::ndarray<nb::numpy, Scalar>(data, shape[1] == 1 ? 1 : 2, shape, owner).cast();
}

/// A copy of a contiguous array of Scalars. None gives no rows.
template <class Row, class Scalar = Row>
std::vector<Row> rows_from(nb::handle values) {
  if (values.is_none()) return {};
  auto const array = nb::cast<nb::ndarray<Scalar const, nb::c_contig, nb::device::cpu>>(values);
  std::vector<Row> rows(array.nbytes() / sizeof(Row));
  if (!rows.empty()) std::memcpy(rows.data(), array.data(), rows.size() * sizeof(Row));
  return rows;
}

/// Have the members of the package's Snapshot.
Snapshot snapshot_from(nb::dict const& record);
nb::dict to_python(Snapshot snapshot);

nb::dict to_python(ErrorPercentiles const& errors);
nb::dict to_python(Diagnostics const& totals);

}  // namespace infall::python

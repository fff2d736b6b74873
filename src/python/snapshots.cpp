#include "python/convert.hpp"

namespace infall::python {
namespace {

nb::tuple load_snapshot(nb::str const& path, nb::str const& columns, std::optional<double> mass,
                        OwnedRanks const& ranks) {
  std::string const name = text_from(path);
  LoadOptions const options{.columns = text_from(columns), .mass = mass};
  Snapshot snapshot = in_library([&] { return load(name, options, *ranks); });
  nb::list const notes = to_python(snapshot.notes);
  return nb::make_tuple(to_python(std::move(snapshot)), notes);
}

nb::list save_snapshot(nb::str const& path, nb::dict const& record, nb::handle forces,
                       nb::str const& format, nb::str const& columns, bool double_precision,
                       OwnedRanks const& ranks) {
  std::string const name = text_from(path);
  Snapshot snapshot = snapshot_from(record);
  snapshot.forces = rows_from<Force, double>(forces);
  SaveOptions const options{text_from(format), text_from(columns), double_precision};
  return to_python(in_library([&] { return save(name, snapshot, options, *ranks); }));
}

}  // namespace

void bind_snapshots(nb::module_& core) {
  core.def("load", load_snapshot);
  core.def("save", save_snapshot);
}

}  // namespace infall::python

#include "setup/cluster.hpp"

#include "python/keywords.hpp"
#include "run/run_files.hpp"

namespace infall::python {
namespace {

nb::dict structure_of(nb::dict const& record, nb::list const& keywords) {
  setup::BinariesSettings settings;
  assign_keywords(keywords, setup::unit_options(settings), options_of(settings));
  Snapshot snapshot = snapshot_from(record);
  setup::Notes notes;
  analysis::Structure found =
      in_library([&] { return setup::structure_of(std::move(snapshot), settings, notes); });
  std::vector<std::array<std::uint64_t, 2>> ids;
  std::vector<std::array<double, analysis::binary_columns.size()>> rows;
  for (analysis::Binary const& binary : found.binaries) {
    ids.push_back(binary.ids);
    rows.push_back(analysis::columns_of(binary, found.centre));
  }
  nb::dict result;
  result["centre"] = found.centre;
  result["core_radius"] = found.core_radius;
  result["core_density"] = found.core_density;
  result["percents"] = analysis::lagrangian_percents;
  result["radii"] = array_of<double>(std::move(found.lagrangian_radii));
  result["ids"] = array_of<std::uint64_t>(std::move(ids));
  result["rows"] = array_of<double>(std::move(rows));
  result["columns"] = to_python(
      std::vector<std::string>(analysis::binary_columns.begin(), analysis::binary_columns.end()));
  result["notes"] = to_python(notes.lines);
  return result;
}

nb::list snapshots_in(nb::str const& folder) {
  std::vector<std::filesystem::path> const paths = runner::snapshots_in(text_from(folder));
  return to_python(std::vector<std::string>(paths.begin(), paths.end()));
}

}  // namespace

void bind_cluster(nb::module_& core) {
  core.def("structure_of", structure_of);
  core.def("snapshots_in", snapshots_in);
}

}  // namespace infall::python

#include "io/results.hpp"

#include <infall/runtime.hpp>

#include "io/hdf5/object.hpp"
#include "io/table/npy.hpp"
#include "io/table/text_table.hpp"

namespace infall::io {
namespace {

hid_t column_type(Results const& results, std::size_t column) {
  if (results.rows.id_columns.contains(column)) return h5::native_type(NumberKind::uint64);
  bool const is_whole = results.whole_columns.contains(results.rows.header[column]);
  return h5::native_type(is_whole ? NumberKind::int64 : NumberKind::float64);
}

/// Returns the offset of each column.
std::vector<std::uint64_t> lay_out_results(SharedFile const& shared, Results const& results,
                                           std::uint64_t rows, Provenance const& provenance) try {
  h5::Handle file = h5::create_file(shared.temporary_path());
  for (auto const& [name, fact] : results.facts) {
    if (auto const* const text = std::get_if<std::string>(&fact))
      h5::write_text(file, name.c_str(), *text);
    if (auto const* const real = std::get_if<double>(&fact))
      h5::write_number(file, name.c_str(), *real);
    if (auto const* const whole = std::get_if<std::uint64_t>(&fact))
      h5::write_number(file, name.c_str(), *whole);
  }
  {
    h5::Handle const own = h5::create_group(file, "Infall");
    h5::write_text(own, "Version", version());
    h5::Handle const settings = h5::create_group(own, "Settings");
    for (auto const& [name, value] : provenance) h5::write_text(settings, name.c_str(), value);
  }
  std::vector<std::uint64_t> offsets;
  offsets.reserve(results.rows.header.size());
  for (std::string const& name : results.rows.header) {
    offsets.push_back(
        h5::allocate_dataset(file, name.c_str(), column_type(results, offsets.size()), rows, 1));
  }
  file.close();
  return offsets;
} catch (Error const& error) {
  throw Error(fmt::format("cannot write {}: {}", shared.path().string(), error.what()));
}

void write_columns(SharedFile& file, Results const& results, Provenance const& provenance,
                   Communicator const& ranks) {
  RowSource const& rows = results.rows;
  Place const place = place_of(rows.rows, ranks);
  std::vector<std::uint64_t> offsets;
  on_first_rank(ranks, [&] { offsets = lay_out_results(file, results, place.total, provenance); });
  offsets = ranks.concatenate(offsets);
  ranks.together([&] {
    std::vector<ByteSink> sinks;
    std::vector<bool> is_whole;
    for (std::string const& name : rows.header) {
      sinks.emplace_back(file, offsets[sinks.size()] + place.first * sizeof(double));
      is_whole.push_back(results.whole_columns.contains(name));
    }
    std::vector<double> values(sinks.size());
    for (std::size_t row = 0; row < rows.rows; ++row) {
      rows.fill(row, values);
      for (std::size_t k = 0; k < sinks.size(); ++k) {
        if (auto const ids = rows.id_columns.find(k); ids != rows.id_columns.end()) {
          sinks[k].put(ids->second(row));
        } else if (is_whole[k]) {
          sinks[k].put(static_cast<std::int64_t>(values[k]));
        } else {
          sinks[k].put(values[k]);
        }
      }
    }
    for (ByteSink& sink : sinks) sink.flush();
  });
}

std::string comment_lines(Facts const& facts) {
  std::string lines;
  for (auto const& [name, fact] : facts) {
    lines += fmt::format("# {} = {}\n", name,
                         std::visit([](auto const& value) { return fmt::to_string(value); }, fact));
  }
  return lines;
}

}  // namespace

void write_results(Destination const& destination, Results const& results,
                   Communicator const& ranks) {
  SharedFile file(destination.path, ranks);
  if (destination.format == OutputFormat::hdf5) {
    write_columns(file, results, destination.provenance, ranks);
  } else if (destination.format == OutputFormat::npy) {
    ranks.together(prepare_npy(file, results.rows, ranks));
  } else {
    char const separator = destination.format == OutputFormat::csv ? ',' : ' ';
    ranks.together(
        prepare_text_table(file, results.rows, separator, ranks, comment_lines(results.facts)));
  }
  file.commit();
}

}  // namespace infall::io

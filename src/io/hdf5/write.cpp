// Rank 0 lays out the file with serial HDF5. Each dataset is then one run of bytes at a known
// offset, which all ranks fill without the library.

#include "io/dimensions.hpp"
#include "io/expansion.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/metadata.hpp"
#include "io/hdf5/xdmf.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

struct Dataset {
  DatasetShape shape;
  std::size_t row_bytes;
  std::function<void(ByteSink&)> fill;
};

struct Extras {
  bool softenings, forces;  ///< Whether any rank has them.
  VelocityConvention velocities;
};

/// Where this rank's particles of one type lie, if the types are in order.
std::optional<Share> consecutive_rows(std::size_t type, TypeRows const& rows) {
  if (!rows.is_sorted) return std::nullopt;
  Share run{0, rows.own[type].count};
  for (std::size_t lower = 0; lower < type; ++lower) run.first += rows.own[lower].count;
  return run;
}

void add_datasets(std::vector<Dataset>& datasets, std::size_t type, Snapshot const& snapshot,
                  std::span<Force const> forces, TypeRows const& rows, Extras const& extras) {
  Particles const& particles = snapshot.particles;
  auto const add = [&](char const* name, auto value_of) {
    using Value = decltype(value_of(0));
    constexpr bool is_vector = std::is_same_v<Value, Vector3>;
    auto const fill = [&particles, type, value_of](ByteSink& sink) {
      for_each_of_type(particles, type, Grouping::all,
                       [&](std::size_t row) { sink.put(value_of(row)); });
    };
    auto const kind = std::is_integral_v<Value> ? NumberKind::uint64 : NumberKind::float64;
    datasets.push_back(
        {{type, name, kind, rows.totals[type], is_vector ? 3U : 1U}, sizeof(Value), fill});
  };
  // A column whose rows of this type are consecutive goes to the file as it lies in memory.
  std::optional<Share> const run = consecutive_rows(type, rows);
  auto const add_column = [&](char const* name, auto const& column, auto value_of,
                              bool is_unchanged = true) {
    add(name, value_of);
    if (!run || column.empty() || !is_unchanged) return;
    auto const bytes = std::as_bytes(std::span(column).subspan(run->first, run->count));
    datasets.back().fill = [bytes](ByteSink& sink) {
      sink.append({reinterpret_cast<char const*>(bytes.data()), bytes.size()});
    };
  };
  auto const entry_of = [](auto const& column) {
    return [&column](std::size_t row) {
      return column.empty() ? std::remove_cvref_t<decltype(column[0])>{} : column[row];
    };
  };
  double const factor = velocity_factor(snapshot, extras.velocities);
  Place const place = rows.place;

  add_column("Coordinates", particles.positions, entry_of(particles.positions));
  add_column(
      "Velocities", particles.velocities,
      [&particles, factor](std::size_t row) { return scaled_velocity(particles, row, factor); },
      factor == 1);
  add_column("Masses", particles.masses, entry_of(particles.masses));
  add_column("ParticleIDs", particles.ids,
             [&particles, place](std::size_t row) { return global_id(particles, row, place); });
  if (extras.softenings)
    add_column("Softenings", particles.softenings, entry_of(particles.softenings));
  if (!rows.is_sorted) {
    add("InputRows", [place](std::size_t row) -> std::uint64_t { return place.first + row; });
  }
  for (ExtraField const& field : snapshot.fields) {
    if (field.type != type) continue;
    datasets.push_back(
        {{type, field.name, field.kind, rows.totals[type], field.columns},
         field.row_bytes(),
         [&field](ByteSink& sink) { sink.append({field.bytes.data(), field.bytes.size()}); }});
  }
  if (extras.forces) {
    add("Acceleration", [forces](std::size_t row) { return forces[row].acceleration; });
    add("Potential", [forces](std::size_t row) { return forces[row].potential; });
  }
}

/// Without these pynbody warns that it has to guess a dataset's units. The description is in the
/// form that it reads, that of the EAGLE simulations.
void describe_units(h5::Handle const& group, std::string const& name, Snapshot const& snapshot,
                    OutputFormat format) {
  struct Meaning {
    std::string_view name;
    char const* description;
    Powers powers;
    double power_of_a;
  };
  constexpr std::array<Meaning, 6> meanings{
      {{"Coordinates", "U_L [cm]", powers::length, 1},
       {"Softenings", "U_L [cm]", powers::length, 1},
       {"Velocities", "U_V [cm/s]", powers::speed, 0.5},
       {"Masses", "U_M [g]", powers::mass, 0},
       {"Potential", "U_V^2 [cm^2/s^2]", powers::potential, -1},
       {"ParticleIDs", "A number", powers::none, 0}}};
  auto const* const meaning = std::ranges::find(meanings, name, &Meaning::name);
  if (meaning == meanings.end() || format != OutputFormat::hdf5) return;
  Powers const of = meaning->powers;
  bool const are_over_h = snapshot.cosmological && !snapshot.units_without_h;
  h5::Handle const dataset(H5Dopen2(group.id(), name.c_str(), H5P_DEFAULT));
  h5::write_text(dataset, "VarDescription", meaning->description);
  h5::write_number(dataset, "CGSConversionFactor", of.size_in(shown_units(snapshot)));
  h5::write_number(dataset, "aexp-scale-exponent", snapshot.cosmological ? meaning->power_of_a : 0);
  h5::write_number(dataset, "h-scale-exponent",
                   are_over_h ? 0.0 - (of.length + of.time + of.mass) : 0.0);
}

/// Collective. Of the types whose particles all have the same.
std::map<int, double> common_softenings(Particles const& particles, TypeRows const& rows,
                                        Communicator const& ranks) {
  std::vector<std::optional<Extent<double>>> extents(rows.totals.size());
  for (std::size_t row = 0; row < particles.softenings.size(); ++row) {
    extend(extents[particles.type(row)], particles.softenings[row]);
  }
  std::map<int, double> common;
  for (std::size_t type = 0; type < extents.size(); ++type) {
    if (rows.totals[type] == 0) continue;
    auto const all = ranks.combine(extents[type]);
    if (all && all->least == all->most) common[static_cast<int>(type)] = all->most;
  }
  return common;
}

/// pynbody's eps comes only from GADGET-4's parameters, for which it also looks in the header.
void state_softenings(h5::Handle const& file, Snapshot const& snapshot,
                      std::map<int, double> const& softenings) {
  h5::Handle const header(H5Gopen2(file.id(), "Header", H5P_DEFAULT));
  for (auto const& [type, length] : softenings) {
    auto const limit = snapshot.max_physical_softening.find(type);
    double longest = limit != snapshot.max_physical_softening.end() ? limit->second : HUGE_VAL;
    if (auto const& from = snapshot.physical_softening_from)
      longest = std::min(longest, *from * length);
    h5::write_number(header, fmt::format("SofteningClassOfPartType{}", type).c_str(),
                     std::int32_t{type});
    h5::write_number(header, fmt::format("SofteningComovingClass{}", type).c_str(), length);
    h5::write_number(header, fmt::format("SofteningMaxPhysClass{}", type).c_str(), longest);
  }
}

/// Returns the offset of each dataset.
std::vector<std::uint64_t> lay_out(SharedFile const& shared, Snapshot const& snapshot,
                                   std::vector<Dataset> const& datasets, TypeRows const& rows,
                                   std::map<int, double> const& softenings,
                                   Destination const& destination) {
  try {
    std::vector<std::uint64_t> offsets;
    h5::Handle file = h5::create_file(shared.temporary_path());
    write_hdf5_metadata(file, snapshot, rows.totals, destination);
    state_softenings(file, snapshot, softenings);
    for (std::size_t type = 0; type < rows.totals.size(); ++type) {
      if (rows.totals[type] == 0) continue;
      h5::Handle const group = h5::create_group(file, fmt::format("PartType{}", type));
      for (Dataset const& dataset : datasets) {
        DatasetShape const& shape = dataset.shape;
        if (shape.type != type) continue;
        offsets.push_back(h5::allocate_dataset(
            group, shape.name.c_str(), h5::native_type(shape.kind), shape.rows, shape.columns));
        describe_units(group, shape.name, snapshot, destination.format);
      }
    }
    file.close();
    return offsets;
  } catch (Error const& error) {
    throw Error(fmt::format("cannot write {}: {}", shared.path().string(), error.what()));
  }
}

}  // namespace

WriteShare prepare_hdf5(SharedFiles& files, Snapshot const& snapshot, std::span<Force const> forces,
                        Destination const& destination, Communicator const& ranks) {
  SharedFile& file = files.front();
  TypeRows const rows = count_types(snapshot.particles, Grouping::all, ranks);
  Extras const extras{ranks.any(!snapshot.particles.softenings.empty()), ranks.any(!forces.empty()),
                      destination.format == OutputFormat::swift ? VelocityConvention::peculiar
                                                                : VelocityConvention::gadget};
  std::vector<Dataset> datasets;
  for (std::size_t type = 0; type < rows.totals.size(); ++type) {
    if (rows.totals[type] > 0) add_datasets(datasets, type, snapshot, forces, rows, extras);
  }
  std::map<int, double> softenings;
  if (extras.softenings && destination.format == OutputFormat::hdf5) {
    softenings = common_softenings(snapshot.particles, rows, ranks);
  }
  std::vector<std::uint64_t> offsets;
  ranks.together([&] {
    if (ranks.rank() == 0)
      offsets = lay_out(file, snapshot, datasets, rows, softenings, destination);
  });
  offsets = ranks.concatenate(offsets);

  std::vector<DatasetShape> shapes(datasets.size());
  std::ranges::transform(datasets, shapes.begin(), &Dataset::shape);
  SharedFile& xdmf = files.emplace_back(xdmf_path(file.path()), ranks);
  std::string const description =
      ranks.rank() == 0 ? xdmf_text(file.path(), snapshot.time, shapes) : "";

  return [&file, &xdmf, description, rows, datasets, offsets] {
    xdmf.write_at(0, description);
    for (std::size_t k = 0; k < datasets.size(); ++k) {
      Dataset const& dataset = datasets[k];
      ByteSink sink(file, offsets[k] + rows.own[dataset.shape.type].first * dataset.row_bytes);
      dataset.fill(sink);
      sink.flush();
    }
  };
}

}  // namespace infall::io

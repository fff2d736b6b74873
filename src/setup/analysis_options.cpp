// The options of densities, groups, spectra, binaries and pictures.

#include "io/refuse.hpp"
#include "setup/analysis_settings.hpp"

namespace infall::setup {
namespace {

Options analysis_input_options(AnalysisSettings& s) {
  Options options = reading_options(s);
  options.push_back(
      {"box", "--box", &s.box, "L|LX,LY,LZ",
       "The sides of a periodic box, or 0 for none (default: a cosmological file's, else none)"});
  return with_units(std::move(options), s.file_values, {{"box", powers::length}});
}

constexpr std::array<std::string_view, 4> result_formats{"hdf5", "npy", "csv", "txt"};

/// For a command that takes a snapshot or a run.
Options result_options(FileSettings& s, std::string_view output_help) {
  return {{"input", "input", &s.input, "FILE|DIR",
           "A snapshot, a table, a run's folder, or a .toml file of these options"},
          {"output", "-o,--output", &s.output, "FILE|DIR", output_help, Role::incidental},
          {"format", "--format", one_of(s.format, result_formats), "",
           "The output's format (default: by its extension)", Role::incidental}};
}

Options binding_options(GravitySettings& s) {
  Options options = unit_options(s);
  options.push_back(
      {"softening", "--softening", &s.softening, "EPS",
       "The Plummer-equivalent length of the potential that binds (default: the file's)"});
  return with_units(std::move(options), s.values, {{"softening", powers::length}});
}

Option neighbours_option(std::optional<std::uint64_t>& count) {
  return {"neighbours", "--neighbours", &count, "K",
          "Smooth each particle over this many, itself included (default 32; plot takes fewer for "
          "a small set)"};
}

}  // namespace

// clang-format off
Options options_of(DensitySettings& s) {
  Options options = joined({
    result_options(s, "Where to write each density and kernel radius: a .npy, .csv, .txt or .hdf5 "
                      "file, or a folder for those of a run (default: its own)"),
    analysis_input_options(s),
    {
      neighbours_option(s.neighbours),
      {"radius", "--radius", &s.smoothing_radius, "R",
       "Smooth all particles over this radius, in place of --neighbours"},
    },
  });
  return with_units(std::move(options), s.file_values,
      {{"radius", powers::length}});
}

Options options_of(GroupingSettings& s) {
  Options options = {
      {"linking-fraction", "--linking-fraction", &s.linking_fraction, "B",
       "The linking length over the mean spacing of the lightest particles (default 0.2)"},
      {"linking-length", "--linking-length", &s.linking_length, "L",
       "The linking length itself, in place of --linking-fraction; needed without a box"},
      {"min-members", "--min-members", &s.min_members, "N",
       "The fewest particles that count as a group (default 16)"},
      {"overdensity", "--overdensity", &s.overdensity, "200m|200c|vir",
       "The density in a group's sphere: a multiple of the mean (m) or critical (c) density, or "
       "the virial one (default 200m)"},
      {"threshold", "--threshold", &s.threshold_density, "DENSITY",
       "That density in the file's units, in place of --overdensity"},
      {"bound", "--bound", &s.bound, "",
       "Count only bound particles in the membership, and without a box or a linking length take "
       "all particles as one group, such as a satellite or a cluster"},
  };
  return with_units(std::move(options), s.grouping_values,
      {{"linking-length", powers::length}, {"threshold", powers::density}});
}

Options options_of(GroupsSettings& s) {
  return joined({
    result_options(s, "The catalogue: a .csv, .txt, .npy or .hdf5 file (default: the input's name "
                      "with _groups.csv), or a folder for those of a run (default: its own)"),
    analysis_input_options(s),
    options_of(static_cast<GroupingSettings&>(s)),
    {
      {"membership", "--membership", &s.membership, "FILE",
       "Where to write each particle's group, or -1: a .npy, .csv, .txt or .hdf5 file",
       Role::incidental},
    },
    binding_options(s.gravity),
  });
}

Options options_of(PowerSettings& s) {
  return {
      {"mesh", "--mesh", &s.mesh, "N",
       "The points along a side of the spectrum's mesh (default: about as many as of particles)"},
      {"folds", "--folds", &s.folds, "N",
       "Reach 4^N times beyond that mesh's Nyquist frequency, by folding the box (default 1)"},
  };
}

Options options_of(SpectrumSettings& s) {
  return joined({
    result_options(s, "The table: a .csv, .txt, .npy or .hdf5 file (default: the input's name with "
                      "_spectrum.csv), or a folder for those of a run (default: its own)"),
    analysis_input_options(s),
    options_of(static_cast<PowerSettings&>(s)),
  });
}

Options options_of(BinariesSettings& s) {
  return joined({
    {
      {"input", "input", &s.input, "FILE|DIR",
       "A snapshot, a table, a run's folder, or a .toml file of these options"},
      {"output", "-o,--output", &s.output, "FILE",
       "The table: a .csv, .txt or .npy file (default: the input's name with _binaries.csv, or "
       "binaries.csv in a run's folder)", Role::incidental},
    },
    reading_options(s),
    unit_options(s),
  });
}

Options options_of(ViewSettings& s) {
  Options options = {
      {"view", "--view", one_of(s.view), "", "The axes that point right and up (default xy)"},
      {"width", "--width", &s.view_width, "L",
       "The length that a picture spans from left to right (default: chosen from the particles)"},
      {"follow", "--follow", &s.follows, "", "Centre each picture on the densest part"},
  };
  return with_units(std::move(options), s.view_values,
      {{"width", powers::length}});
}

Options options_of(PlotSettings& s) {
  Options options = joined({
    {
      {"input", "input", &s.input, "FILE|DIR",
       "A snapshot, a table, a run's folder, or a .toml file of these options"},
      {"output", "-o,--output", &s.output, "FILE|DIR",
       "The .png file, or a folder for a run's pictures (default: named after the input)",
       Role::incidental},
    },
    analysis_input_options(s),
    options_of(static_cast<ViewSettings&>(s)),
    {
      neighbours_option(s.neighbours),
      {"pixels", "--pixels", &s.pixels, "W|W,H",
       "The size of the map, above the strip of labels (default 1024)"},
      {"centre", "--centre", &s.view_centre, "X,Y,Z",
       "The point in the middle of the map (default: chosen from the particles)"},
      {"range", "--range", &s.colour_range, "LOW,HIGH",
       "The surface densities at the ends of the colour bar, in its units (default: chosen)"},
      {"types", "--types", &s.shown_types, "LIST",
       "The particle types to draw, as in 2,3 (default: all)"},
    },
  });
  return with_units(std::move(options), s.file_values,
      {{"centre", powers::length}});
}
// clang-format on

Options unit_options(GravitySettings& s) {
  Options options = options_of(s);
  std::erase_if(options, [](Option const& one) { return one.key != "G" && one.key != "units"; });
  return options;
}

std::optional<int> checked_neighbours(std::optional<std::uint64_t> count) {
  if (!count) return std::nullopt;
  constexpr std::uint64_t most = 1024;
  if (*count < 2 || *count > most) io::refuse("--neighbours must be from 2 to {}", most);
  return static_cast<int>(*count);
}

}  // namespace infall::setup

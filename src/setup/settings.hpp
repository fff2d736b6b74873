#pragma once

// What the user asked for. Unset or empty means that they did not say. Each member is set by the
// option that its type's `options_of` defines.

#include <infall/simulation.hpp>

#include "setup/option.hpp"

namespace infall::setup {

/// A command's own files, and how they are read and written.
struct FileSettings {
  std::string input;
  std::string columns;
  std::optional<double> particle_mass;

  std::string output;
  std::optional<io::OutputFormat> format;
  std::string output_columns;
  bool double_output = false;
  bool json = false;

  Waiting file_values;
  std::string input_units;  ///< A copy of any --units, for reading.
};

Options reading_options(FileSettings& s);
Options writing_options(FileSettings& s);

/// How a long run starts and stops.
struct JobSettings {
  bool overwrite = false;
  bool resume = false;
  std::string wall_time;
  std::string checkpoint_interval;
};

struct GravitySettings {
  std::optional<double> accuracy;
  std::optional<Method> method;
  std::optional<double> theta;
  std::optional<std::uint64_t> order;
  std::optional<Precision> precision;
  std::optional<double> softening;
  std::map<int, double> type_softening;
  std::optional<Kernel> kernel;
  std::optional<PairSoftening> pair_softening;
  std::optional<double> gravitational_constant;
  std::string units;
  std::vector<double> box;
  std::optional<Curve> curve;
  Waiting values;  ///< Of the types that extend this too.
};

struct CosmologySettings {
  std::optional<double> omega_matter;
  std::optional<double> omega_lambda;
  std::optional<double> omega_radiation;
  std::optional<double> little_h;
  std::vector<double> dark_energy;

  /// Gives `cosmology` any --dark-energy. Refuses a bad one.
  void state_dark_energy(Cosmology& cosmology) const;
};

struct SimulationSettings : GravitySettings, CosmologySettings {
  std::optional<double> t_start;
  std::optional<double> dt;
  std::optional<Integrator> integrator;
  bool fixed_step = false;
  std::optional<Stepping> step_criterion;
  std::optional<double> eta;
  std::optional<double> max_energy_error;

  bool no_inherit = false;
  std::vector<ExternalField> external;
  std::optional<double> escape_radius;
  std::optional<EscapeCentre> escape_from;

  std::optional<bool> comoving;
  std::optional<double> physical_softening;
  std::map<int, double> max_physical_softening;
  std::optional<double> hubble;

  [[nodiscard]] bool is_comoving() const { return comoving.value_or(false); }
  [[nodiscard]] bool names_cosmology() const {
    return omega_matter || omega_lambda || omega_radiation || hubble || !dark_energy.empty();
  }
};

struct ForcesSettings : FileSettings, GravitySettings {
  bool check = false;
  bool tides = false;
  std::string at;
  std::optional<std::uint64_t> repeat;
};

/// Which Gaussian field a cosmological start is, and how finely it is sampled.
struct BoxStartSettings {
  std::optional<std::uint64_t> count;
  std::optional<std::uint64_t> seed;
  std::optional<double> redshift;
  std::string spectrum;
  std::optional<double> sigma8;
  std::optional<double> omega_baryon;
  std::optional<double> spectral_index;
  std::optional<std::uint64_t> lpt;
  bool fixed_amplitudes = false;
  bool paired_phases = false;
};

/// How a power spectrum is measured.
struct PowerSettings {
  std::optional<std::uint64_t> mesh;
  std::optional<std::uint64_t> folds;
};

/// How groups are found.
struct GroupingSettings {
  std::optional<double> linking_length;
  std::optional<double> linking_fraction;
  std::optional<std::uint64_t> min_members;
  std::string overdensity;
  std::optional<double> threshold_density;
  bool bound = false;
  Waiting grouping_values;
};

enum class MassFunction { equal, kroupa };

/// What an isolated model is made of, how large it is, and where.
struct ModelSettings {
  std::optional<double> total_mass;
  std::optional<double> half_mass_radius;
  std::vector<double> shift;
  std::vector<double> boost;

  std::optional<double> w0;
  std::optional<MassFunction> mass_function;
  std::vector<double> mass_limits;
  std::optional<double> binary_share;
  std::vector<double> binary_axes;

  std::optional<double> m200;
  std::optional<double> concentration;

  io::Entries disc;
  io::Entries bulge;
  io::Entries halo;
  std::optional<double> mass_ratio;
  std::optional<double> pericentre;
  std::optional<double> eccentricity;
  std::optional<double> separation;
  std::vector<double> tilts;
  Waiting model_values;
};

/// The axes that point right and up.
enum class ViewAxes { xy, xz, yz, yx, zx, zy };

/// What a picture shows.
struct ViewSettings {
  std::optional<ViewAxes> view;
  std::optional<double> view_width;
  bool follows = false;
  Waiting view_values;
};

struct RunSettings : FileSettings, JobSettings, SimulationSettings {
  std::optional<double> t_end;
  std::optional<double> z_end;
  std::optional<double> snapshot_every;
  std::vector<double> snapshot_times;
  std::vector<double> redshifts;
  bool snapshot_forces = false;
  bool pictures = false;
  ViewSettings viewing;
  std::optional<double> structure_every;
  bool check = false;

  std::string start_model;
  BoxStartSettings start;
  ModelSettings model;

  std::optional<bool> snapshots;
  std::string analyses;
  PowerSettings power;
  GroupingSettings grouping;

  [[nodiscard]] bool writes_snapshots() const { return snapshots.value_or(true); }
};

struct InfoSettings : FileSettings, GravitySettings {
  bool always_potential = false;
};

struct IcSettings : FileSettings, CosmologySettings, BoxStartSettings, ModelSettings {
  std::string model;
  std::vector<double> box;
  std::string units;
  std::optional<double> gravitational_constant;
  std::optional<double> softening;
};

struct ConvertSettings : FileSettings, GravitySettings, CosmologySettings {
  bool read_as_cosmological = false;
  std::optional<double> stated_time;

  std::vector<double> kept_types;
  bool recentre = false;
  std::vector<double> rotation;
  std::vector<double> shift;
  std::vector<double> boost;
  std::string joined_files;
  bool wrap = false;
  std::string new_units;
};

Options options_of(CosmologySettings& s);
/// All but the redshift, which commands name differently.
Options options_of(BoxStartSettings& s);
Options options_of(ModelSettings& s);
Options options_of(ViewSettings& s);
Options options_of(PowerSettings& s);
Options options_of(GroupingSettings& s);
Options options_of(GravitySettings& s);
Options options_of(SimulationSettings& s);
Options options_of(ForcesSettings& s);
Options options_of(RunSettings& s);
Options options_of(InfoSettings& s);
Options options_of(IcSettings& s);
Options options_of(ConvertSettings& s);

/// The isolated models, and then the cosmological ones.
std::span<std::string_view const> model_choices();

}  // namespace infall::setup

template <>
inline constexpr std::array<std::string_view, 2> infall::io::names<infall::setup::MassFunction>{
    "equal", "kroupa"};
template <>
inline constexpr std::array<std::string_view, 6> infall::io::names<infall::setup::ViewAxes>{
    "xy", "xz", "yz", "yx", "zx", "zy"};

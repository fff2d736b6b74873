// The options of solvers, simulations and runs.

#include "setup/settings.hpp"

namespace infall::setup {
namespace {

constexpr std::array<std::string_view, 4> force_formats{"hdf5", "npy", "csv", "txt"};

Options as_changeable(Options options) {
  for (Option& option : options) option.role = Role::changeable;
  return options;
}

Option check_option(bool& check) {
  return {"check",
          "--check",
          &check,
          "",
          "Compare a sample of the last forces with a direct sum in double",
          Role::incidental};
}

}  // namespace

// clang-format off
Options options_of(GravitySettings& s) {
  Options options = {
      {"accuracy", "--accuracy", &s.accuracy, "E",
       "The relative force error that 99% of particles stay within (default 1e-3)"},
      {"method", "--method", one_of(s.method), "",
       "How to sum the forces (default auto, the fastest)"},
      {"theta", "--theta", &s.theta, "T", "An opening angle to use in place of --accuracy"},
      {"order", "--order", &s.order, "P",
       "The order of the expansions (default: chosen from --accuracy)"},
      {"precision", "--precision", one_of(s.precision), "",
       "The arithmetic of the forces (default mixed)"},
      {"softening", "--softening", &s.softening, "EPS",
       "A Plummer-equivalent length for all particles (default: the file's, else 0)"},
      {"type-softening", "--type-softening", &s.type_softening, "TYPE=EPS,...",
       "Lengths by particle type, as in 1=1.0,2=0.4; these override --softening"},
      {"kernel", "--kernel", one_of(s.kernel), "",
       "The softening kernel (default: the file's, else spline)"},
      {"pair-softening", "--pair-softening", one_of(s.pair_softening), "",
       "Which length a pair uses (default: the file's, mean for Tipsy, else max)"},
      {"G", "-G", &s.gravitational_constant, "VALUE",
       "The gravitational constant (default: from --units or the file's units, else 1)"},
      {"units", "--units", &s.units, "NAME",
       "Sets G, and lets values have units, as in 50pc: nbody, gadget, "
       "gadget-mpc, pc-msun-kms, kpc-msun-kms, au-yr-msun, si, cgs, or LENGTH,MASS,VELOCITY "
       "in cgs"},
      {"box", "--box", &s.box, "L|LX,LY,LZ",
       "The sides of a periodic box, or 0 for none (default: the file's if it is periodic)"},
      {"curve", "--curve", one_of(s.curve), "",
       "The curve along which ranks divide the particles (default hilbert)"},
  };
  return with_units(std::move(options), s.values,
      {{"softening", powers::length}, {"type-softening", powers::length}, {"box", powers::length}});
}

Options options_of(CosmologySettings& s) {
  return {
      {"omega-matter", "--omega-matter", &s.omega_matter, "OMEGA",
       "The density of matter today, over the critical density"},
      {"omega-lambda", "--omega-lambda", &s.omega_lambda, "OMEGA",
       "That of the dark energy (default: the file's, else what makes space flat)"},
      {"dark-energy", "--dark-energy", &s.dark_energy, "W0,WA",
       "Its equation of state, w = W0 + WA (1 - a) (default: the file's, else -1,0)"},
      {"omega-radiation", "--omega-radiation", &s.omega_radiation, "OMEGA",
       "That of radiation (default: the file's, else 0)"},
      {"little-h", "--little-h", &s.little_h, "H",
       "H0 over 100 km/s/Mpc, which gives H0 only where the file's units are not over h"},
  };
}

Options options_of(SimulationSettings& s) {
  Options options = joined({
    {
      {"t-start", "--t-start", &s.t_start, "T",
       "The time of the input (default: the file's, else 0)"},
      {"dt", "--dt", &s.dt, "DT",
       "The big step, which block steps subdivide (default: chosen from the first forces)"},
      {"integrator", "--integrator", one_of(s.integrator), "",
       "Leapfrog, direct sums with a Hermite scheme of fourth or sixth order, or a hybrid of tree "
       "and Hermite (default auto: leapfrog for softened particles, Hermite for point masses, "
       "and the hybrid for many of them)"},
      {"fixed-step", "--fixed-step", &s.fixed_step, "",
       "One step for all particles (default: block steps)"},
      {"step-criterion", "--step-criterion", one_of(s.step_criterion), "",
       "Choose block steps by acceleration and softening, by dynamical time, or by the tide (default "
       "auto: dynamical for point masses, else tidal if comoving); fixed is --fixed-step"},
      {"eta", "--eta", &s.eta, "ETA",
       "The accuracy of block steps (default 0.1 by acceleration or tide, 0.03 by dynamical time, 0.01 for "
       "hybrid and hermite4, 0.2 for hermite6, and less for planets)"},
      {"max-energy-error", "--max-energy-error", &s.max_energy_error, "ERROR",
       "Stop once the energy error is past this (default 0.01 for leapfrog, else 1e-4)",
       Role::changeable},

      {"external", "--external", &s.external, "TYPE,KEY=VALUE,...",
       "Add a field, as in nfw,mass=2,scale=1: milky-way, point-mass, plummer, hernquist, nfw, "
       "miyamoto-nagai, logarithmic, power-law, bar, long-murali, uniform or friction. It may have "
       "a centre, a velocity or a path, a pattern-speed and growth-times"},
      {"no-inherit", "--no-inherit", &s.no_inherit, "",
       "Leave out the external fields and the physical softening that the input states"},
      {"escape-radius", "--escape-radius", &s.escape_radius, "R",
       "Remove and log the particles that get further out than this"},
      {"escape-from", "--escape-from", one_of(s.escape_from), "",
       "What --escape-radius is measured from (default centre-of-mass)"},

      {"comoving", "--comoving", &s.comoving, "",
       "Integrate in an expanding universe: times are expansion factors, and --dt is in ln a "
       "(default: if the input is cosmological)"},
      {"physical-softening", "--physical-softening", &s.physical_softening, "Z",
       "Keep softenings fixed in physical length below this redshift (default: the file's)"},
      {"max-physical-softening", "--max-physical-softening", &s.max_physical_softening,
       "TYPE=EPS,...", "The longest physical softening of each type (default: the file's)"},
      {"hubble", "--hubble", &s.hubble, "H0",
       "The Hubble constant in the particles' units (default: from the file or --units)"},
    },
    options_of(static_cast<CosmologySettings&>(s)),
    options_of(static_cast<GravitySettings&>(s)),
  });
  return with_units(std::move(options), s.values,
      {{"t-start", powers::time}, {"dt", powers::time}, {"escape-radius", powers::length},
       {"max-physical-softening", powers::length}, {"external", powers::none}});
}

Options options_of(ForcesSettings& s) {
  return joined({
    {
      {"input", "input", &s.input, "FILE", "A snapshot or table, or a .toml file of these options"},
      {"output", "-o,--output", &s.output, "FILE",
       "Where to write ax ay az phi: a .npy, .csv, .txt or .hdf5 file", Role::incidental},
      {"format", "--format", one_of(s.format, force_formats), "",
       "The output's format (default: by its extension)"},
    },
    reading_options(s),
    options_of(static_cast<GravitySettings&>(s)),
    {
      check_option(s.check),
      {"at", "--at", &s.at, "POINTS",
       "Give the field at these rows of x y z, not at the particles"},
      {"tides", "--tides", &s.tides, "", "Add the columns xx xy xz yy yz zz of the tidal tensor"},
      {"repeat", "--repeat", &s.repeat, "N", "Evaluate N more times and report their median time"},
    },
  });
}

Options options_of(RunSettings& s) {
  Options options = joined({
    {
      {"input", "input", &s.input, "FILE",
       "A snapshot or table, or a .toml file of these options", Role::changeable},
      {"output", "-o,--output", &s.output, "DIR",
       "The folder for snapshots and diagnostics (default: the input's name with _run)",
       Role::incidental},
      {"overwrite", "--overwrite", &s.overwrite, "",
       "Replace an earlier run in the output folder", Role::incidental},
      {"resume", "--resume", &s.resume, "",
       "Go on from the output folder's checkpoint, or start if it holds no run", Role::incidental},
      {"wall-time", "--wall-time", &s.wall_time, "H:MM:SS",
       "Checkpoint and exit with status 75 before this much time has passed", Role::incidental},
      {"checkpoint-interval", "--checkpoint-interval", &s.checkpoint_interval, "H:MM:SS",
       "The wall-clock time between checkpoints (default 0:30:00)", Role::incidental},
    },
    reading_options(s),
    {
      {"ic", "--ic", one_of(s.start_model, model_choices()), "",
       "In place of an input, make the start as infall ic does; for box, --box is in Mpc/h"},
      {"z-start", "--z-start", &s.start.redshift, "Z", "The redshift of that start (default 49)"},
    },
    options_of(s.start),
    options_of(s.model),
    {
      {"t-end", "--t-end", &s.t_end, "T",
       "The time to end at; if it is before the input's, the run goes backwards", Role::changeable},
      {"z-end", "--z-end", &s.z_end, "Z",
       "The redshift to end at, in place of --t-end; implies --comoving"},
      {"snapshot-every", "--snapshot-every", &s.snapshot_every, "DT",
       "The time between snapshots (default: only the start and the end)", Role::changeable},
      {"snapshot-times", "--snapshot-times", &s.snapshot_times, "T,...",
       "Further times to write snapshots at", Role::changeable},
      {"redshifts", "--redshifts", &s.redshifts, "Z,...",
       "Redshifts to write snapshots at; implies --comoving", Role::changeable},
      {"snapshot-forces", "--snapshot-forces", &s.snapshot_forces, "",
       "Put accelerations and potentials in the snapshots", Role::changeable},
      {"pictures", "--pictures", &s.pictures, "",
       "Draw each snapshot as a PNG file beside it", Role::changeable},
      {"structure-every", "--structure-every", &s.structure_every, "DT",
       "The time between Lagrangian radii, core radii and counts of binaries in the diagnostics, "
       "or 0 for none (default: about a dynamical time for a cluster of point masses, else none)"},
      {"analyse", "--analyse", &s.analyses, "LIST",
       "What to write at each snapshot time, from spectrum,groups,bound", Role::changeable},
      {"snapshots", "--snapshots", &s.snapshots, "",
       "Write the snapshots themselves (default), or with --no-snapshots only what --analyse finds",
       Role::changeable},
    },
    as_changeable(options_of(s.viewing)),
    as_changeable(options_of(s.power)),
    as_changeable(options_of(s.grouping)),
    options_of(static_cast<SimulationSettings&>(s)),
    {check_option(s.check)},
  });
  return with_units(std::move(options), s.values,
      {{"t-end", powers::time}, {"snapshot-every", powers::time},
       {"snapshot-times", powers::time}, {"structure-every", powers::time}});
}
// clang-format on

}  // namespace infall::setup

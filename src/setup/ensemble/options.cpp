// The options of ensembles and of queries of their event logs.

#include "setup/ensemble/settings.hpp"

namespace infall::setup {
namespace {

constexpr std::array<std::string_view, 2> orbit_centres{"astrocentric", "jacobi"};
constexpr std::array<std::string_view, 4> without_merge{"ignore", "log", "stop", "both"};

}  // namespace

// clang-format off
Options options_of(EnsembleSettings& s) {
  Options options = {
      {"body", "--body", &s.bodies, "KEY=VALUE,...;...",
       "One system, in place of an input, as in 'm=1;m=1e-3,a=1,e=0.1'"},
      {"grid", "--grid", &s.grid, "NAME=FIRST:LAST:COUNT,...",
       "Make a grid of systems round the one given, as in a2=1.2:2:100,e2=0:0.5:50"},
      {"clones", "--clones", &s.clones, "N",
       "Make this many copies of the system given, or of each point of --grid"},
      {"scatter", "--scatter", &s.scatter, "NAME=SIGMA|LOW:HIGH,...",
       "Draw the copies' values from normal or uniform distributions, as in a1=0.01,peri1=0:360"},
      {"seed", "--seed", &s.seed, "SEED", "The seed of --scatter (default 1)"},
      {"frame", "--frame", one_of(s.frame, orbit_centres), "",
       "What the input's orbital elements refer to (default astrocentric)"},

      {"integrator", "--integrator", one_of(s.integrator), "",
       "The integrator (default hermite-adaptive)"},
      {"dt", "--dt", &s.dt, "DT",
       "The step, or the longest one if it adapts (default: from each system's orbits)"},
      {"dt-min", "--dt-min", &s.dt_min, "DT", "The shortest adaptive step (default 0)"},
      {"eta", "--eta", &s.eta, "ETA",
       "The step over the shortest time scale, for hermite-adaptive (default 0.005) and verlet"},
      {"tolerance", "--tolerance", &s.step_tolerance, "E",
       "The relative error of a step of rkck or regularised (default 1e-13)"},
      {"stages", "--stages", &s.stages, "S",
       "The stages of gauss, from 1 to 6 (default), which is half its order"},
      {"max-energy-error", "--max-energy-error", &s.max_energy_error, "E",
       "Fail if any system's energy error is over this, or most are over a tenth (default 0.01)",
       Role::changeable},
      {"G", "-G", &s.gravitational_constant, "VALUE",
       "The gravitational constant (default: from --units or the file, else 1)"},
      {"units", "--units", &s.units, "NAME",
       "Sets G, as in au-yr-msun; see infall run --help", Role::changeable},
      {"speed-of-light", "--speed-of-light", &s.speed_of_light, "C",
       "Add the first post-Newtonian terms; C is 10065.32 with au, solar masses and G = 1"},
      {"radii", "--radii", &s.radii, "R,...",
       "The bodies' radii, in place of the input's; the last one serves the remaining bodies"},
      {"mapping", "--mapping", one_of(s.mapping), "",
       "Give each system a lane or a team of lanes (default auto, the faster)", Role::changeable},

      {"escape-radius", "--escape-radius", &s.escape_radius, "R",
       "Watch for bodies that are this far from a heavier rest, receding and unbound"},
      {"on-ejection", "--on-ejection", one_of(s.on_ejection, without_merge), "",
       "What to do then (default both)"},
      {"hill-radii", "--hill-radii", &s.hill_radii, "K",
       "Watch for planets within this many mutual Hill radii of each other"},
      {"on-encounter", "--on-encounter", one_of(s.on_encounter, without_merge), "",
       "What to do then (default both)"},
      {"collision-distance", "--collision-distance", &s.collision_distance, "D",
       "Watch for bodies within this distance, or the sum of their radii if that is more"},
      {"on-collision", "--on-collision", one_of(s.on_collision), "",
       "What to do when bodies touch (default both)"},
      {"on-crossing", "--on-crossing", one_of(s.on_crossing, without_merge), "",
       "What to do when two planets' ranges of distance overlap (default ignore)"},
      {"transits", "--transits", &s.transits, "", "Log transits, as seen from +z"},
      {"occultations", "--occultations", &s.occultations, "", "Log occultations"},
      {"rv-times", "--rv-times", &s.rv_times, "T,...", "Log the star's vz at these times"},
      {"rv-file", "--rv-file", &s.rv_file, "FILE",
       "Likewise, at the time that starts each line of this file", Role::changeable},
      {"snapshot-every", "--snapshot-every", &s.snapshot_every, "DT",
       "Log every system at the multiples of this time"},
      {"megno", "--megno", &s.megno, "", "Compute the chaos indicator MEGNO"},
  };
  return with_units(std::move(options), s.values,
      {{"dt", powers::time}, {"dt-min", powers::time}, {"rv-times", powers::time},
       {"snapshot-every", powers::time}, {"speed-of-light", powers::speed},
       {"radii", powers::length}, {"escape-radius", powers::length},
       {"collision-distance", powers::length}});
}

Options options_of(EnsembleRunSettings& s) {
  Options options = joined({
    {
      {"input", "input", &s.input, "FILE",
       "Swarm-NG text, a CSV table, an earlier HDF5 output, or a .toml file of these options, "
       "which may generate the systems", Role::changeable},
      {"output", "-o,--output", &s.output, "FILE",
       "Where to write the systems: Swarm-NG .txt, .hdf5 or .csv", Role::incidental},
      {"summary", "--summary", &s.summary, "FILE",
       "Where to write a CSV row for each system: status, time, steps, energy error and MEGNO",
       Role::changeable},
      {"log", "--log", &s.event_log, "FILE",
       "Where to write the events (default: the output's name with .events)", Role::changeable},
      {"t-end", "--t-end", &s.t_end, "T",
       "The time to end at; a system that is past it goes backwards", Role::changeable},
    },
    options_of(static_cast<EnsembleSettings&>(s)),
    {
      {"resume", "--resume", &s.resume, "",
       "Go on from the output's checkpoint, or start if it has none; leave one at the end",
       Role::incidental},
      {"overwrite", "--overwrite", &s.overwrite, "",
       "Start anew, and replace an earlier output, summary, log and checkpoint", Role::incidental},
      {"wall-time", "--wall-time", &s.wall_time, "H:MM:SS",
       "Checkpoint and exit with status 75 before this much time has passed", Role::incidental},
      {"checkpoint-interval", "--checkpoint-interval", &s.checkpoint_interval, "H:MM:SS",
       "The wall-clock time between checkpoints (default 0:30:00)", Role::incidental},
    },
  });
  return with_units(std::move(options), s.values,
      {{"t-end", powers::time}});
}

Options options_of(QuerySettings& s) {
  return {
      {"input", "input", &s.input, "FILE", "An event log, or a .toml file of these options"},
      {"output", "-o,--output", &s.output, "FILE",
       "Where to write the CSV rows (default: standard output)", Role::incidental},
      {"time", "-t,--time", &s.query_times, "LIST",
       "Times or ranges of them, as in 0,10..20,50.. (default all)"},
      {"system", "-s,--system", &s.query_systems, "LIST", "The systems' names, or their ids likewise"},
      {"body", "-b,--body", &s.query_bodies, "LIST", "The bodies, likewise; the star is 0"},
      {"event", "-e,--event", &s.query_events, "LIST",
       "From snapshot, ejection, encounter, collision, crossing, transit, occultation and "
       "radial-velocity"},
      {"elements", "-k,--elements", &s.elements, "",
       "Give orbital elements, in place of positions and velocities"},
      {"frame", "--frame", one_of(s.frame), "",
       "What they refer to (default: origin, or astrocentric for elements)"},
  };
}
// clang-format on

}  // namespace infall::setup

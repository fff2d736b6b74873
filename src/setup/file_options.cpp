// The options for reading, describing, making and converting files of particles.

#include <algorithm>

#include "models/cosmological/lattice.hpp"
#include "models/model.hpp"
#include "setup/settings.hpp"

namespace infall::setup {
namespace {

constexpr auto all_model_names = [] {
  std::array<std::string_view, models::model_names.size() + models::cosmological_names.size()> all;
  std::ranges::copy(models::cosmological_names,
                    std::ranges::copy(models::model_names, all.begin()).out);
  return all;
}();

}  // namespace

std::span<std::string_view const> model_choices() { return all_model_names; }

// clang-format off
Options reading_options(FileSettings& s) {
  Options options = {
      {"columns", "--columns", &s.columns, "LIST",
       "The input table's columns, from m,x,y,z,vx,vy,vz,id,type,eps,radius and _ to skip",
       Role::changeable},
      {"mass", "--mass", &s.particle_mass, "M",
       "The mass of every particle, for a file that has none or in place of its own"},
  };
  return with_units(std::move(options), s.file_values,
      {{"mass", powers::mass}});
}

Options writing_options(FileSettings& s) {
  return {
      {"format", "--format", one_of(s.format), "",
       "The output's format (default: by its extension)"},
      {"output-columns", "--output-columns", &s.output_columns, "LIST",
       "The columns of a table or array to write, from m,x,y,z,vx,vy,vz,id,type,eps"},
      {"double", "--double", &s.double_output, "",
       "Write Tipsy or GADGET binary in double precision"},
  };
}

Options options_of(InfoSettings& s) {
  Options options = joined({
    {
      {"input", "input", &s.input, "FILE", "A snapshot or table, or a .toml file of these options"},
    },
    reading_options(s),
    {
      {"potential", "--potential", &s.always_potential, "",
       "Compute the potential energy of over a million particles too"},
      {"softening", "--softening", &s.softening, "EPS",
       "The potential energy's Plummer-equivalent length (default: the file's, else 0)"},
      {"type-softening", "--type-softening", &s.type_softening, "TYPE=EPS,...",
       "Its lengths by particle type, as in 1=1.0,2=0.4"},
      {"kernel", "--kernel", one_of(s.kernel), "",
       "Its softening kernel (default: the file's, else spline)"},
      {"G", "-G", &s.gravitational_constant, "VALUE",
       "Its gravitational constant (default: from the file's units, else 1)"},
    },
  });
  return with_units(std::move(options), s.values,
      {{"softening", powers::length}, {"type-softening", powers::length}});
}

Options options_of(BoxStartSettings& s) {
  return {
      {"n", "-n", &s.count, "N", "The number of particles to make, as in 1e6 or 256^3"},
      {"seed", "--seed", &s.seed, "SEED", "The seed of the random numbers (default 1)"},
      {"spectrum", "--spectrum", &s.spectrum, "FILE",
       "For box and zeldovich, rows of k in h/Mpc and the linear P(k) at z = 0 in (Mpc/h)^3 "
       "(default for box: Eisenstein and Hu's fit)"},
      {"sigma8", "--sigma8", &s.sigma8, "SIGMA",
       "For box and zeldovich, the linear rms density in spheres of 8 Mpc/h today (default: the "
       "table's, or 0.8102 for the fit)"},
      {"omega-baryon", "--omega-baryon", &s.omega_baryon, "OMEGA",
       "For the fit, the part of --omega-matter that is baryons (default 0.049)"},
      {"spectral-index", "--spectral-index", &s.spectral_index, "NS",
       "For the fit, the slope of the primordial spectrum (default 0.9665)"},
      {"lpt", "--lpt", &s.lpt, "1|2",
       "For box, the order of Lagrangian perturbation theory (default 2)"},
      {"fixed-amplitudes", "--fixed-amplitudes", &s.fixed_amplitudes, "",
       "For box, give each wave just the spectrum's power, and only a random phase"},
      {"paired-phases", "--paired-phases", &s.paired_phases, "",
       "For box, reverse each wave, which makes the second of a pair"},
  };
}

Options options_of(ModelSettings& s) {
  Options options = {
      {"total-mass", "--total-mass", &s.total_mass, "M", "Scale the model to this mass"},
      {"half-mass-radius", "--half-mass-radius", &s.half_mass_radius, "R",
       "Scale it to this half-mass radius, which for merger is the first galaxy's"},
      {"shift", "--shift", &s.shift, "X,Y,Z", "Put its centre here"},
      {"boost", "--boost", &s.boost, "VX,VY,VZ", "Give it this velocity"},
      {"w0", "--w0", &s.w0, "W0",
       "For king, the central potential over sigma^2, from 0.01 to 20 (default 6)"},
      {"mass-function", "--mass-function", one_of(s.mass_function), "",
       "For the spheres, how masses are distributed (default equal)"},
      {"mass-limits", "--mass-limits", &s.mass_limits, "MIN,MAX",
       "For kroupa, the range of the stars in solar masses (default 0.08,100)"},
      {"binaries", "--binaries", &s.binary_share, "SHARE",
       "For the spheres, the share of the N stars that are in binaries, from 0 (default) to 1"},
      {"binary-axes", "--binary-axes", &s.binary_axes, "MIN,MAX",
       "The range of their semi-major axes (default 0.002/N,2/N, up to where they turn soft)"},
      {"m200", "--m200", &s.m200, "M",
       "For nfw, the mass within the radius of 200 times the critical density (default 1e12Msun)"},
      {"concentration", "--concentration", &s.concentration, "C",
       "For nfw, that radius over the scale radius (default 10)"},
      {"disc", "--disc", &s.disc, "KEY=VALUE,...",
       "For galaxy and merger: mass, scale, height, toomre-q, dispersion-scale and share"},
      {"bulge", "--bulge", &s.bulge, "KEY=VALUE,...", "Likewise: mass, scale, cutoff and share"},
      {"halo", "--halo", &s.halo, "KEY=VALUE,...",
       "Likewise: m200, concentration and r200, or for Hernquist's profile mass, scale and cutoff; "
       "share, and the mass-range of its particles"},
      {"mass-ratio", "--mass-ratio", &s.mass_ratio, "Q",
       "For merger, the ratio of the galaxies' masses, either way round (default 1)"},
      {"pericentre", "--pericenter,--pericentre", &s.pericentre, "R",
       "That of their orbit as point masses (default: 5 scale lengths of the disc)"},
      {"eccentricity", "--eccentricity", &s.eccentricity, "E", "That of the orbit (default 1)"},
      {"separation", "--separation", &s.separation, "R",
       "How far apart they start (default: twice the sum of their half-mass radii)"},
      {"tilts", "--tilts", &s.tilts, "FIRST,SECOND",
       "The degrees between each disc's spin and the orbit's (default 10,40)"},
  };
  return with_units(std::move(options), s.model_values,
      {{"total-mass", powers::mass}, {"m200", powers::mass}, {"half-mass-radius", powers::length},
       {"shift", powers::length}, {"binary-axes", powers::length}, {"pericentre", powers::length},
       {"separation", powers::length}, {"boost", powers::speed}, {"tilts", powers::angle}});
}

Options options_of(IcSettings& s) {
  Options options = joined({
    {
      {"model", "model", one_of(s.model, all_model_names), "",
       "The model, or a .toml file of these options"},
      {"output", "-o,--output", &s.output, "FILE",
       "Where to write the particles: a .hdf5, .tipsy, .gadget, .npy, .csv or .txt file",
       Role::incidental},
      {"format", "--format", one_of(s.format), "",
       "The output's format (default: by its extension)"},
    },
    options_of(static_cast<CosmologySettings&>(s)),
    options_of(static_cast<BoxStartSettings&>(s)),
    {
      {"box", "--box", &s.box, "L", "For box, zeldovich and pancake, the box's side in Mpc/h"},
      {"redshift", "--redshift", &s.redshift, "Z",
       "For box, zeldovich and pancake, the redshift of the start (default 49)"},
      {"units", "--units", &s.units, "NAME",
       "The units to make an isolated model in, as in pc-msun-kms; see infall run --help (default: "
       "kpc-msun-kms for galaxy and nfw, else G = 1)"},
      {"G", "-G", &s.gravitational_constant, "VALUE", "Its G (default: from --units, else 1)"},
      {"softening", "--softening", &s.softening, "EPS",
       "The Plummer-equivalent length to give its particles (default: chosen for galaxy, merger and "
       "nfw, else none)"},
    },
    options_of(static_cast<ModelSettings&>(s)),
  });
  return with_units(std::move(options), s.model_values,
      {{"box", powers::length}, {"softening", powers::length}});
}

Options options_of(ConvertSettings& s) {
  Options options = joined({
    {
      {"input", "input", &s.input, "FILE", "A snapshot or table, or a .toml file of these options"},
      {"output", "-o,--output,output", &s.output, "FILE",
       "The file to write: .hdf5, .tipsy, .gadget, .npy, .csv or .txt", Role::incidental},
    },
    reading_options(s),
    {
      {"cosmological", "--cosmological", &s.read_as_cosmological, "",
       "The input's time is the expansion factor, which Tipsy files and tables cannot say"},
      {"time", "--time", &s.stated_time, "T", "The time to state, in place of the input's"},
      {"G", "-G", &s.gravitational_constant, "VALUE", "The gravitational constant to state"},
      {"units", "--units", &s.units, "NAME",
       "The units to state, as in gadget or pc-msun-kms; see infall run --help"},
      {"omega-matter", "--omega-matter", &s.omega_matter, "OMEGA",
       "The density of matter to state, over the critical density"},
      {"omega-lambda", "--omega-lambda", &s.omega_lambda, "OMEGA",
       "That of the dark energy (default: the file's, else what makes space flat)"},
      {"dark-energy", "--dark-energy", &s.dark_energy, "W0,WA",
       "Its equation of state to state, w = W0 + WA (1 - a)"},
      {"little-h", "--little-h", &s.little_h, "H", "H0 over 100 km/s/Mpc, to state"},
      {"box", "--box", &s.box, "L|LX,LY,LZ", "The periodic box to state; 0 for none"},
      {"softening", "--softening", &s.softening, "EPS",
       "A Plummer-equivalent length to give the input's particles"},

      {"types", "--types", &s.kept_types, "TYPE,...", "Keep only these particle types"},
      {"recentre", "--recenter,--recentre", &s.recentre, "",
       "Then put the centre of mass at rest at the origin"},
      {"rotate", "--rotate", &s.rotation, "X,Y,Z",
       "Then turn by these degrees about the x, y and z axes, in that order"},
      {"shift", "--shift", &s.shift, "X,Y,Z", "Then add this to the positions"},
      {"boost", "--boost", &s.boost, "VX,VY,VZ", "Then add this to the velocities"},
      {"join", "--join", &s.joined_files, "LIST",
       "Then add the particles of these files, as they are"},
      {"wrap", "--wrap", &s.wrap, "",
       "Then move all into the box: from 0 to L, or for Tipsy from -L/2 to L/2"},
      {"to-units", "--to-units", &s.new_units, "NAME", "Then rescale all to these units"},
    },
    writing_options(s),
  });
  return with_units(std::move(options), s.values,
      {{"time", powers::time}, {"box", powers::length}, {"softening", powers::length},
       {"shift", powers::length}, {"boost", powers::speed}, {"rotate", powers::angle}});
}
// clang-format on

}  // namespace infall::setup

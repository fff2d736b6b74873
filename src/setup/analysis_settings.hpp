#pragma once

#include "setup/settings.hpp"

namespace infall::setup {

/// What densities, groups, spectra and pictures share.
struct AnalysisSettings : FileSettings {
  std::vector<double> box;
};

struct DensitySettings : AnalysisSettings {
  std::optional<std::uint64_t> neighbours;
  std::optional<double> smoothing_radius;
};

struct GroupsSettings : AnalysisSettings, GroupingSettings {
  GravitySettings gravity;  ///< Only G, the units and the softening are options.
  std::string membership;
};

struct SpectrumSettings : AnalysisSettings, PowerSettings {};

/// Of the gravity, only G and the units are options.
struct BinariesSettings : FileSettings, GravitySettings {};

struct PlotSettings : AnalysisSettings, ViewSettings {
  std::optional<std::uint64_t> neighbours;
  std::vector<double> pixels;
  std::vector<double> view_centre;
  std::vector<double> colour_range;
  std::vector<double> shown_types;
};

Options options_of(DensitySettings& s);
Options options_of(GroupsSettings& s);
Options options_of(SpectrumSettings& s);
Options options_of(BinariesSettings& s);
/// Only -G and --units.
Options unit_options(GravitySettings& s);
Options options_of(PlotSettings& s);

/// --neighbours, once it is known to be in range.
std::optional<int> checked_neighbours(std::optional<std::uint64_t> count);

}  // namespace infall::setup

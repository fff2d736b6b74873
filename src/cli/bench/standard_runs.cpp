#include "cli/bench/standard_runs.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/write.hpp"
#include "models/cosmological/eisenstein_hu.hpp"

namespace infall::cli {
namespace {

constexpr models::LinearUniverse standard_universe{.omega_matter = 0.308,
                                                   .omega_baryon = 0.0482,
                                                   .little_h = 0.678,
                                                   .spectral_index = 0.965,
                                                   .sigma8 = 0.823};

std::filesystem::path write_standard_spectrum(std::filesystem::path const& folder) {
  auto const rows = models::eisenstein_hu_spectrum(standard_universe);
  auto const fill = [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(rows[row], values.begin());
  };
  std::filesystem::path path = folder / "spectrum.txt";
  io::write_table({path, io::OutputFormat::txt},
                  {.header = {"k", "P"}, .rows = rows.size(), .fill = fill});
  return path;
}

}  // namespace

std::vector<StandardRun> const& standard_runs() {
  static RunOptions const to_today{{"z-end", "0"}};
  static RunOptions const cusp{{"softening", "0.002"}, {"dt", "0.25"}, {"t-end", "2"}};
  static std::vector<StandardRun> const all{
      {"box", "zeldovich", 256 * 256 * 256, 100, to_today, true, false},
      {"small-box", "zeldovich", 128 * 128 * 128, 50, to_today, true, false},
      {"tiny-box", "zeldovich", 32 * 32 * 32, 12.5, to_today, false, true},
      {"cusp", "hernquist", 1 << 22, 0, cusp, true, false},
      {"galaxy", "merger", 100'000, 0, {{"t-end", "20"}}, true, true}};
  return all;
}

StandardRun const& standard_run_called(std::string_view name) {
  std::vector<std::string_view> names;
  for (StandardRun const& standard : standard_runs()) {
    if (standard.name == name) return standard;
    names.push_back(standard.name);
  }
  io::refuse("--runs has no {}; choose from {}", io::in_quotes(name), fmt::join(names, ", "));
}

std::filesystem::path make_start(StandardRun const& standard, std::string const& spectrum,
                                 std::filesystem::path const& folder) {
  setup::IcSettings settings;
  settings.model = standard.model;
  settings.count = standard.count;
  settings.output = folder / "start.hdf5";
  if (standard.box > 0) {
    settings.box = {standard.box};
    settings.omega_matter = standard_universe.omega_matter;
    settings.little_h = standard_universe.little_h;
    settings.spectrum = spectrum.empty() ? write_standard_spectrum(folder).string() : spectrum;
  }
  ic_command(settings);
  return settings.output;
}

}  // namespace infall::cli

#include "run/resume.hpp"

#include <algorithm>
#include <cmath>

#include "io/checkpoint/input_mark.hpp"
#include "io/file/files_read.hpp"
#include "io/file/pieces.hpp"
#include "io/ranks.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"
#include "setup/input.hpp"
#include "setup/values/in_force.hpp"

namespace infall::runner {
namespace {

std::string value_in(io::Provenance const& settings, std::string_view key) {
  auto const found = std::ranges::find(settings, key, &io::Provenance::value_type::first);
  return found == settings.end() ? "" : found->second;
}

/// The settings by which the run read its input, with the name that is given now.
setup::RunSettings reading_settings(setup::RunSettings const& settings, io::RunRecord const& run) {
  setup::RunSettings reading;
  for (setup::Option const& option : setup::reading_options(reading)) {
    std::string const before = value_in(run.settings, option.key);
    if (!before.empty()) option.assign(before, option.key);
  }
  reading.input = settings.input;
  reading.output = settings.output;
  return reading;
}

setup::UnitsInForce units_of(io::RunRecord const& run) {
  setup::SimulationSettings settled;
  setup::Options const options = setup::options_of(settled);
  for (char const* const key : {"units", "G", "comoving", "hubble", "little-h"}) {
    std::string const before = value_in(run.settings, key);
    if (!before.empty()) setup::find_option(options, key)->assign(before, key);
  }
  return setup::units_in_force(settled);
}

/// Throws InputError for a file that cannot be read.
bool is_own_file(setup::RunSettings const& settings, io::RunRecord const& run,
                 Communicator const& ranks) {
  io::Paths const named{io::existing_piece(settings.input)};
  io::on_first_rank(ranks, [&] { io::InputFile const trial(named.front()); });
  // The first release made no mark of pieces that were named without their numbers.
  if (run.input_mark == 0) {
    return ranks.any(
        io::FileSet(named).contains(io::existing_piece(value_in(run.settings, "input"))));
  }
  if (io::partial_mark_of_file(named.front(), ranks) == run.input_mark) return true;
  if (io::mark_of_files(named, ranks) == run.input_mark) return true;

  // Only reading it tells which other files belong to it.
  io::FilesRead const files;
  setup::Notes notes;
  setup::read_particles(reading_settings(settings, run), ranks, notes);
  return io::mark_of_files(io::FilesRead::so_far(ranks), ranks) == run.input_mark;
}

std::optional<io::CarriedFields> fields_of_snapshots(RunContext const& context,
                                                     io::RunRecord const& run) {
  for (std::uint64_t number = run.snapshots; number-- > 0;) {
    try {
      Snapshot earlier = io::read_snapshot(context.folder.snapshot(number), {}, context.ranks);
      if (run.has_fields && !context.ranks.any(!earlier.fields.empty())) continue;
      return io::CarriedFields(earlier);
    } catch (InputError const&) {
      continue;  // It was moved away, or is damaged. An earlier one has the same values.
    }
  }
  return std::nullopt;
}

std::optional<io::CarriedFields> fields_of_input(RunContext const& context,
                                                 io::RunRecord const& run) try {
  if (!is_own_file(context.settings, run, context.ranks)) return std::nullopt;
  setup::Notes notes;
  Snapshot input =
      setup::read_particles(reading_settings(context.settings, run), context.ranks, notes);
  return io::CarriedFields(input);
} catch (InputError const&) {
  return std::nullopt;
}

}  // namespace

void check_same_input(setup::RunSettings const& settings, std::optional<Snapshot> const& given,
                      io::RunRecord const& run, Communicator const& ranks) {
  std::string cause;
  if (given) {
    if (io::mark_of_snapshot(*given, ranks) == run.input_mark) return;
    if (io::partial_mark_of_particles(given->particles, ranks) == run.input_mark) return;
  } else {
    try {
      if (settings.input.empty() || is_own_file(settings, run, ranks)) return;
    } catch (InputError const& error) {
      cause = fmt::format(" ({})", error.what());
    }
  }
  io::refuse(
      "the run in {} did not start from this {}{}; give its own input or none, or drop "
      "--resume and give -o another folder",
      settings.output, given ? "snapshot" : settings.input, cause);
}

io::CarriedFields recover_fields(RunContext const& context, io::RunRecord const& run) {
  if (!run.has_fields.value_or(true)) return {};
  if (auto fields = fields_of_snapshots(context, run)) return *std::move(fields);
  if (auto fields = fields_of_input(context, run)) return *std::move(fields);
  if (run.has_fields) {
    io::refuse(
        "the run in {} carries further fields, such as those of gas, which only its snapshots and "
        "its input hold; put one snapshot back, or name the input",
        context.settings.output);
  }
  context.log.line(
      "note: neither a snapshot nor the input is left, so later snapshots lack any further fields "
      "that those had");
  return {};
}

void adopt_settings(setup::RunSettings& settings, io::RunRecord const& run) {
  setup::UnitsInForce const units = units_of(run);
  setup::settle_values(setup::options_of(settings), units);
  if (settings.theta) settings.accuracy.reset();  // As it was when the run began.
  for (setup::Option const& option : setup::options_of(settings)) {
    std::string const now = option.text();
    std::string const before = value_in(run.settings, option.key);
    if (now == before || option.role == setup::Role::incidental) continue;
    if (now.empty()) {
      option.assign(before, option.key);
      option.settle(units);
    } else if (option.role == setup::Role::lasting) {
      io::refuse(
          "{} is {}, but was {} in the run in {}; leave it out, or start a new run from a "
          "snapshot",
          option.flags, io::abridged(now), before.empty() ? "not set" : io::abridged(before),
          settings.output);
    }
  }
}

void check_end_is_ahead(setup::RunSettings const& settings, io::RunRecord const& run, double start,
                        double time) {
  bool const has_later_snapshot =
      run.snapshots > 0 && std::abs(run.last_snapshot_time - start) > std::abs(time - start);
  double const reached = has_later_snapshot ? run.last_snapshot_time : time;
  double const end = *settings.t_end;
  if ((reached > start && end < reached) || (reached < start && end > reached)) {
    io::refuse("the run in {} has already reached t = {}; give a --t-end beyond that",
               settings.output, reached);
  }
}

}  // namespace infall::runner

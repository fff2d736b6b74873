#include "run/resume.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::runner {
namespace {

std::string value_in(io::Provenance const& settings, std::string_view key) {
  auto const found = std::ranges::find(settings, key, &io::Provenance::value_type::first);
  return found == settings.end() ? "" : found->second;
}

}  // namespace

std::uint64_t mark_of_file(std::string const& path, Communicator const& ranks) {
  std::uint64_t mark = 0;
  io::on_first_rank(ranks, [&] { mark = io::mark_of(path); });
  ranks.broadcast(mark);
  return mark;
}

std::uint64_t mark_of_particles(Particles const& share, Communicator const& ranks) {
  // A sum does not depend on how the rows are divided.
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < share.size(); ++row) {
    auto const [x, y, z] = share.positions[row];
    auto const [vx, vy, vz] = share.velocities.empty() ? Vector3{} : share.velocities[row];
    std::array const state{share.masses[row], x, y, z, vx, vy, vz};
    sum += XXH64(state.data(), sizeof(state), 0);
  }
  return ranks.sum(sum) | 1U;
}

void adopt_settings(setup::RunSettings& settings, io::RunRecord const& run,
                    std::uint64_t input_mark) {
  if (input_mark != 0 && input_mark != run.input_mark) {
    io::refuse(
        "the run in {} did not start from this {}; give its own input or none, or drop "
        "--resume and give -o another folder",
        settings.output, settings.input.empty() ? "snapshot" : settings.input);
  }
  if (settings.theta) settings.accuracy.reset();  // As it was when the run began.
  for (setup::Option const& option : setup::options_of(settings)) {
    std::string const now = option.text();
    std::string const before = value_in(run.settings, option.key);
    if (now == before || option.role == setup::Role::incidental) continue;
    if (now.empty()) {
      option.assign(before, option.key);
    } else if (option.role == setup::Role::lasting) {
      io::refuse(
          "{} is {}, but was {} in the run in {}; leave it out, or start a new run from a "
          "snapshot",
          option.flags, now, before.empty() ? "not set" : before, settings.output);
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

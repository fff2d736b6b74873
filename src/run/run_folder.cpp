#include "run/run_folder.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <infall/runtime.hpp>
#include <vector>

#include "io/file/output_file.hpp"
#include "io/hdf5/object.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "setup/analysis/during_run.hpp"

namespace infall::runner {

namespace fs = std::filesystem;

RunFolder::RunFolder(setup::RunSettings const& settings, Communicator const& ranks)
    : settings_(&settings), ranks_(ranks), folder_(settings.output), may_resume_(settings.resume) {
  io::on_first_rank(ranks_, [&] {
    lock();
    if (may_resume_ && (exists(checkpoint()) || exists(folder_ / previous_name))) return;
    earlier_run({settings.input});
  });
}

fs::path RunFolder::snapshot(std::uint64_t number) const { return folder_ / snapshot_name(number); }
fs::path RunFolder::spectrum(std::uint64_t number) const { return folder_ / spectrum_name(number); }
fs::path RunFolder::catalogue(std::uint64_t number) const {
  return folder_ / catalogue_name(number);
}
fs::path RunFolder::diagnostics() const { return folder_ / diagnostics_name; }
fs::path RunFolder::escapers() const { return folder_ / escapers_name; }

fs::path RunFolder::mergers() const { return folder_ / mergers_name; }

fs::path RunFolder::bound_mass() const { return folder_ / bound_mass_name; }
fs::path RunFolder::checkpoint() const { return folder_ / checkpoint_name; }

void RunFolder::lock() {
  std::string const name = folder_.string();
  std::error_code ignored;
  fs::path existing = fs::absolute(folder_);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!is_directory(existing) || access(existing.c_str(), R_OK | W_OK | X_OK) != 0) {
    io::refuse("cannot write to {}: {} is not a writable folder; give -o another", name,
               existing.string());
  }
  if (!lock_) lock_.reset(opendir(name.c_str()));
  // A file system without locks fails in other ways, and is taken on trust.
  if (lock_ && flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    io::refuse("another run is writing to {}; wait for it to end, or give -o another folder", name);
  }
}

bool RunFolder::writes(RunFile::Kind kind) const {
  if (kind == RunFile::Kind::picture) return settings_->pictures;
  if (kind == RunFile::Kind::spectrum) return setup::analyses_of(*settings_).spectrum;
  if (kind == RunFile::Kind::catalogue) return setup::analyses_of(*settings_).groups;
  if (kind == RunFile::Kind::bound_mass) return setup::analyses_of(*settings_).bound;
  return kind != RunFile::Kind::escapers || settings_->escape_radius;
}

void RunFolder::refuse_foreign(RunFile const& file) {
  io::refuse(
      "{} was not written by Infall, or is damaged, and this run needs its name; move it away, or "
      "give -o another folder",
      file.path.string());
}

std::vector<RunFile> RunFolder::earlier_run(io::Paths const& inputs) const {
  std::string const name = folder_.string();
  io::FileSet const read(inputs);
  std::vector<RunFile> earlier;
  for (RunFile const& file : run_files_in(folder_)) {
    bool const is_own = file.is_own();
    if (!is_own && !writes(file.kind)) continue;
    if (read.contains(file.path)) {
      io::refuse("{} holds the input, which this run would replace; give -o another folder", name);
    }
    if (!is_own) refuse_foreign(file);
    earlier.push_back(file);
  }
  if (settings_->overwrite || earlier.empty()) return earlier;
  io::refuse("{} holds an earlier run{}; give -o another folder, {}or --overwrite to replace it",
             name, settings_->resume ? " but no checkpoint" : "",
             exists(checkpoint()) ? "--resume to go on with it, " : "");
}

void RunFolder::check_room_to_go_on(io::RunRecord const& record) const {
  io::on_first_rank(ranks_, [&] {
    for (RunFile const& file : run_files_in(folder_)) {
      bool const is_past = file.number && *file.number < record.snapshots;
      if (is_past || file.kind == RunFile::Kind::checkpoint || !writes(file.kind)) continue;
      if (!file.is_own()) refuse_foreign(file);
    }
  });
}

std::optional<io::Checkpoint> RunFolder::find_checkpoint(Log& log) {
  if (!may_resume_) return std::nullopt;
  std::string damage;
  for (fs::path const& path : {checkpoint(), folder_ / previous_name}) {
    if (!ranks_.any(ranks_.rank() == 0 && exists(path))) continue;
    // OpenMP aborts if the particles have left no memory for its threads, so they start first.
    ranks_.together([] { hardware(); });
    auto outcome = io::read_checkpoint(path, ranks_);
    if (auto* const sound = std::get_if<io::Checkpoint>(&outcome)) {
      is_newest_damaged_ = !damage.empty();
      if (is_newest_damaged_) log.line("warning: {}; using {}", damage, path.string());
      count_later_snapshots(sound->run);
      return std::move(*sound);
    }
    damage += fmt::format("{}{} is damaged: {}", damage.empty() ? "" : ", and ", path.string(),
                          std::get<io::Damage>(outcome).cause);
  }
  if (!damage.empty()) io::refuse("{}; start a new run from the last snapshot", damage);
  may_resume_ = false;
  return std::nullopt;
}

void RunFolder::count_later_snapshots(io::RunRecord& record) const {
  io::on_first_rank(ranks_, [&] {
    std::uint64_t const recorded = record.snapshots;
    for (RunFile const& file : run_files_in(folder_)) {
      if (file.kind != RunFile::Kind::snapshot || *file.number < recorded) continue;
      if (!file.is_own()) refuse_foreign(file);
      record.snapshots = std::max(record.snapshots, *file.number + 1);
    }
    if (record.snapshots == recorded) return;
    fs::path const last = snapshot(record.snapshots - 1);
    try {
      record.last_snapshot_time =
          io::h5::read_number(io::h5::open_file(last), "Header", "Time").value();
    } catch (std::exception const&) {
      io::refuse("{} is not one of this run's snapshots, or is damaged; move it away",
                 last.string());
    }
  });
  ranks_.broadcast(record.snapshots);
  ranks_.broadcast(record.last_snapshot_time);
}

void RunFolder::clear(io::Paths const& inputs) {
  io::on_first_rank(ranks_, [&] {
    fs::create_directories(folder_);
    // Another job may have taken the folder while this one computed its first forces.
    lock();
    std::vector<RunFile> const earlier = earlier_run(inputs);
    // These go first, so that a run which is half removed is never resumed.
    fs::remove(folder_ / previous_name);
    io::remove_for_replacement(checkpoint());
    for (RunFile const& file : earlier) {
      bool const is_table =
          file.kind == RunFile::Kind::diagnostics || file.kind == RunFile::Kind::escapers;
      io::remove_for_replacement(file.path);
      // A table is appended to, so it keeps its mode by starting as an empty file that has it.
      if (is_table && writes(file.kind)) io::OutputFile(file.path).commit();
    }
  });
}

void RunFolder::tidy() const {
  io::on_first_rank(ranks_, [&] {
    for (fs::path const& file : unfinished_files_in(folder_)) fs::remove(file);
    if (is_newest_damaged_) fs::rename(checkpoint(), folder_ / damaged_name);
  });
}

void RunFolder::write(io::Checkpoint const& state,
                      std::function<void()> const& before_naming) const {
  io::write_checkpoint(checkpoint(), folder_ / previous_name, state, ranks_, before_naming);
}

}  // namespace infall::runner

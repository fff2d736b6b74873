#include "cli/analysis/input.hpp"

#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "run/run_files.hpp"

namespace infall::cli {

void require_one_rank(std::string_view command) {
  if (Communicator::world().size() == 1) return;
  io::refuse("{} works on one rank only; start it without mpirun, or with one task", command);
}

bool names_table(std::filesystem::path const& path) {
  std::string const extension = io::lower_case(path.extension().string());
  return std::ranges::count(std::array{".npy", ".csv", ".txt", ".hdf5", ".h5"}, extension) > 0;
}

io::Destination planned_table(std::filesystem::path const& path, std::string const& input,
                              std::optional<io::OutputFormat> format) {
  if (!format && !names_table(path)) {
    io::refuse("{} will hold a table; end its name in .csv, .txt, .npy or .hdf5", path.string());
  }
  plan_outputs({path}, {input});
  return {path, format ? *format : io::format_of(path)};
}

Inputs::Inputs(setup::FileSettings const& settings) : snapshots{settings.input} {
  Communicator::world().together([&] {
    std::error_code absent;
    is_run = std::filesystem::is_directory(settings.input, absent);
    if (is_run) snapshots = runner::snapshots_in(settings.input);
  });
}

Snapshot Inputs::read(setup::FileSettings const& files, std::size_t index) const {
  setup::FileSettings settings = files;
  settings.input = snapshots[index].string();
  settings.output.clear();  // No further fields are carried to it.
  return read_input(settings);
}

std::filesystem::path Inputs::numbered(std::filesystem::path const& path, std::size_t index) const {
  if (!is_run) return path;
  std::string const stem = snapshots[index].stem().string();
  return path.parent_path() /
         (path.stem().string() + stem.substr(stem.find('_')) + path.extension().string());
}

std::vector<io::Destination> Inputs::plan(setup::FileSettings& settings, std::string const& subject,
                                          io::OutputFormat format_for_runs) const {
  if (!is_run) {
    if (settings.output.empty()) {
      settings.output = fmt::format("{}_{}.{}", snapshots.front().stem().string(), subject,
                                    io::name_of(settings.format.value_or(io::OutputFormat::csv)));
    }
    return {planned_table(settings.output, settings.input, settings.format)};
  }
  if (settings.output.empty()) settings.output = settings.input;
  std::filesystem::path const folder = settings.output;
  if (names_table(folder)) {
    io::refuse(
        "{} is a run, with a table for each snapshot; give -o a folder, or name one snapshot",
        settings.input);
  }
  std::string const name = subject + "." + io::name_of(settings.format.value_or(format_for_runs));
  std::vector<std::filesystem::path> paths;
  paths.reserve(snapshots.size());
  for (std::size_t k = 0; k < snapshots.size(); ++k) paths.push_back(numbered(folder / name, k));
  on_first_rank([&] {
    io::FilesRead const not_inputs;
    std::error_code reported_later;
    create_directories(folder, reported_later);
    for (runner::RunFile const& file : runner::run_files_in(folder)) {
      if (std::ranges::count(paths, file.path) == 0 || file.is_own()) continue;
      io::refuse("{} was not written by Infall; move it away, or give -o another folder",
                 file.path.string());
    }
  });
  std::vector<io::Destination> destinations(paths.size());
  for (std::size_t k = 0; k < paths.size(); ++k)
    destinations[k] = planned_table(paths[k], snapshots[k]);
  return destinations;
}

void write_once(io::Destination const& destination, io::Results const& results) {
  on_first_rank([&] { io::write_results(destination, results); });
}

}  // namespace infall::cli

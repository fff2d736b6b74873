// libFuzzer's targets, one for each reader. `fuzz_readers --reader=NAME CORPUS` runs one. A reader
// may accept its input or throw an InputError; anything else is a finding.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <infall/error.hpp>
#include <sstream>

#include "io/checkpoint/layout.hpp"
#include "io/ensemble/event_log.hpp"
#include "io/ensemble/saved.hpp"
#include "io/external_text.hpp"
#include "io/hdf5/object.hpp"
#include "io/read.hpp"
#include "io/table/power_table.hpp"
#include "setup/ensemble/generator.hpp"
#include "setup/values/external_text.hpp"

namespace infall::fuzz {
namespace {

namespace fs = std::filesystem;

/// Parts an input into two files, or two options.
constexpr std::string_view divider = "<next>";

std::string take_part(std::string& input) {
  std::string part = input.substr(0, input.find(divider));
  input.erase(0, part.size() + divider.size());
  return part;
}

class Folder {
 public:
  Folder() { fs::create_directories(path_); }
  Folder(Folder const&) = delete;
  Folder& operator=(Folder const&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path const& path() const { return path_; }

 private:
  fs::path path_ = fs::temp_directory_path() / fmt::format("infall-fuzz-{}", getpid());
};

fs::path saved_as(char const* name, std::string const& bytes) {
  static Folder const folder;
  fs::path path = folder.path() / name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void require(bool holds, char const* what) {
  if (!holds) throw std::logic_error(what);
}

/// Runs `read`, whose refusal must name the file.
template <class Read>
void try_file(fs::path const& path, Read read) {
  try {
    read(path);
  } catch (InputError const& error) {
    require(std::string_view(error.what()).starts_with(path.string()), error.what());
  }
}

void try_snapshot(fs::path const& file) {
  try_file(file, [](fs::path const& path) {
    Snapshot const snapshot = io::read_snapshot(path);
    Particles const& particles = snapshot.particles;
    require(
        snapshot.total == particles.masses.size() && snapshot.total == particles.positions.size(),
        "the columns differ in length");
  });
}

void snapshot(std::string& input) { try_snapshot(saved_as("snapshot", input)); }

void tipsy_ids(std::string& input) {
  fs::path const path = saved_as("snapshot", take_part(input));
  saved_as("snapshot.iord", input);
  try_snapshot(path);
}

void pieces(std::string& input) {
  fs::path const path = saved_as("snapshot.0", take_part(input));
  saved_as("snapshot.1", input);
  try_snapshot(path);
}

void table(std::string& input) {
  fs::path const path = saved_as("table", input);
  try_snapshot(path);
  try_file(path, [](fs::path const& points) { io::read_points(points); });
}

void power_table(std::string& input) { try_file(saved_as("power", input), io::read_power_table); }

void try_systems(fs::path const& file) {
  try_file(file, [](fs::path const& path) {
    Systems const read = io::read_systems(path, {}, {}).systems;
    require(read.positions.size() == read.ids.size() * read.bodies &&
                read.masses.size() == read.positions.size(),
            "the columns differ in length");
  });
}

void systems(std::string& input) { try_systems(saved_as("systems", input)); }

/// Adds the attribute or dataset of a line such as `dataset PartType1 Masses f 1 2 0.5 0.25`, which
/// gives its group, name, type, rank, shape and values. The values repeat; with none, it is not
/// written. Throws Error if the library refuses it.
void add_hdf5_object(io::h5::Handle const& file, std::string const& line) {
  using io::h5::Handle;
  constexpr hssize_t max_written = 4096;
  std::istringstream words(line);
  std::string kind;
  std::string group;
  std::string name;
  char letter = 0;
  unsigned rank = 0;
  if (!(words >> kind >> group >> name >> letter >> rank) || rank > 3) return;
  std::vector<hsize_t> shape(rank);
  for (hsize_t& size : shape) words >> size;
  std::vector<double> given;
  for (std::string word; words >> word;) given.push_back(std::strtod(word.c_str(), nullptr));

  std::array const types{H5T_IEEE_F32LE, H5T_IEEE_F64BE, H5T_STD_I32LE, H5T_STD_U64LE, H5T_C_S1};
  hid_t const type = types.at(std::min(std::string_view("fdiu").find(letter), types.size() - 1));
  Handle const space(H5Screate_simple(static_cast<int>(rank), shape.data(), nullptr));
  bool const is_small =
      std::ranges::all_of(shape, [](hsize_t size) { return size <= max_written; }) &&
      H5Sget_simple_extent_npoints(space.id()) <= max_written;
  std::vector<double> values(is_small && !given.empty() ? H5Sget_simple_extent_npoints(space.id())
                                                        : 0);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = given[k % given.size()];

  Handle const owner = group == "/" || io::h5::exists(file, group)
                           ? Handle(H5Gopen2(file.id(), group.c_str(), H5P_DEFAULT))
                           : io::h5::create_group(file, group);
  if (kind == "dataset") {
    Handle const dataset(H5Dcreate2(owner.id(), name.c_str(), type, space.id(), H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT));
    if (values.empty()) return;
    H5Dwrite(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  } else if (!values.empty()) {
    Handle const attribute(
        H5Acreate2(owner.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
    H5Awrite(attribute.id(), H5T_NATIVE_DOUBLE, values.data());
  }
}

/// Changing a file's bytes would test the HDF5 library, so the input describes a sound file.
void hdf5(std::string& input) {
  fs::path const path = saved_as("file.hdf5", "");
  {
    io::h5::Handle const file = io::h5::create_file(path);
    std::istringstream lines(input);
    for (std::string line; std::getline(lines, line);) {
      try {
        add_hdf5_object(file, line);
      } catch (Error const&) {
        continue;
      }
    }
  }
  try_snapshot(path);
  try_systems(path);
}

void event_log(std::string& input) {
  for (char const* name : {"log.events", "log.events.partial"}) {
    io::EventReader reader(saved_as(name, input));
    for (Event event; reader.read(event);) {
    }
  }
}

// No mutation passes a checksum, so the checkpoints' targets compute those afresh.

/// 0 past the end.
template <class Number = std::uint64_t>
Number number_at(std::string const& bytes, std::size_t offset) {
  if (offset + sizeof(Number) > bytes.size()) return 0;
  return io::decode<Number>(&bytes[offset], std::endian::little);
}

/// Stores the checksum of `count` bytes from `first` at `place`, if all that is within `bytes`.
bool seal(std::string& bytes, std::uint64_t first, std::uint64_t count, std::uint64_t seed,
          std::uint64_t place) {
  if (count > bytes.size() || std::max(first + count, place + sizeof(seed)) > bytes.size()) {
    return false;
  }
  std::uint64_t const sum = io::checkpoint::checksum({&bytes[first], count}, seed);
  std::memcpy(&bytes[place], &sum, sizeof(sum));
  return true;
}

void checkpoint(std::string& input) {
  constexpr std::size_t version_at = 8;
  constexpr std::size_t length_at = 16;
  constexpr std::size_t checksum_at = 24;
  constexpr std::size_t description_at = 32;
  std::uint64_t const length = number_at(input, length_at);
  if (seal(input, description_at, length, number_at(input, version_at), checksum_at)) {
    // The seeds have one block.
    std::uint64_t const block = description_at + length;
    std::uint64_t const end = input.size() - sizeof(std::uint64_t);
    seal(input, block, end - block, number_at(input, checksum_at) + block, end);
  }
  try_file(saved_as("checkpoint", input),
           [](fs::path const& path) { io::read_checkpoint(path, {}); });
}

void ensemble_checkpoint(std::string& input) {
  constexpr std::size_t length_at = 16;
  constexpr std::size_t record_size_at = 36;
  constexpr std::size_t settings_at = 64;
  std::uint64_t const record = number_at<std::uint32_t>(input, record_size_at) * sizeof(double);
  std::uint64_t end = settings_at + number_at(input, length_at);
  bool fits = seal(input, 0, end, 0, end);
  for (std::uint64_t row = 0; fits; ++row) {
    std::uint64_t const first = end + sizeof(std::uint64_t);
    end = first + record;
    fits = seal(input, first, record, row, end);
  }
  try_file(saved_as("checkpoint", input),
           [](fs::path const& path) { io::read_ensemble_checkpoint(path, {}); });
}

void external(std::string& input) {
  std::vector<ExternalField> const fields =
      setup::parse_external(input, setup::UnitsInForce::trial(), "--external");
  std::string const text = io::text_of(fields);
  require(io::text_of(io::parse_externals(text, "--external")) == text, "it reads back otherwise");
}

void path_table(std::string& input) {
  try_file(saved_as("path", input), [](fs::path const& path) { io::read_path(path); });
}

void quantity(std::string& input) {
  double const speed =
      setup::number_of(input, io::powers::speed, setup::UnitsInForce::trial(), "-v");
  require(std::isfinite(speed), "it is not finite");
}

void generator(std::string& input) {
  setup::EnsembleSettings settings;
  settings.bodies = take_part(input);
  settings.grid = take_part(input);
  settings.scatter = input;
  setup::Generator const made(settings, setup::system_from_bodies(settings.bodies, {}), {});
  require(made.make({made.size() - 1, 1}).size() == 1, "the last system is missing");
}

struct Target {
  std::string_view name;
  void (*run)(std::string& input);
};

// A snapshot's format is told by its content, so some targets differ only in their seeds.
constexpr std::array targets{Target{"tipsy", snapshot},
                             Target{"tipsy_ids", tipsy_ids},
                             Target{"gadget", snapshot},
                             Target{"gadget_pieces", pieces},
                             Target{"hdf5", hdf5},
                             Target{"npy", table},
                             Target{"text", table},
                             Target{"power_table", power_table},
                             Target{"checkpoint", checkpoint},
                             Target{"swarm_text", systems},
                             Target{"body_table", systems},
                             Target{"event_log", event_log},
                             Target{"ensemble_checkpoint", ensemble_checkpoint},
                             Target{"external", external},
                             Target{"path_table", path_table},
                             Target{"quantity", quantity},
                             Target{"generator", generator}};

Target const* chosen = nullptr;

}  // namespace
}  // namespace infall::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int const* count, char*** arguments) {
  using infall::fuzz::chosen, infall::fuzz::Target, infall::fuzz::targets;
  for (std::string_view const argument : std::span(*arguments, *count)) {
    for (Target const& target : targets) {
      if (argument == fmt::format("--reader={}", target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  for (Target const& target : targets) fmt::print(stderr, "--reader={}\n", target.name);
  fmt::print(stderr, "Give one of these.\n");
  std::_Exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(char const* bytes, std::size_t count) {
  std::string input(bytes, count);
  try {
    infall::fuzz::chosen->run(input);
  } catch (infall::InputError const&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)

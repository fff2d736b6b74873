#include "grape/devices.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <infall/runtime.hpp>
#include <numeric>

#include "core/device_choice.hpp"
#include "core/ranks/launcher.hpp"
#include "io/file/line_reader.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::grape {
namespace {

constexpr char const* config_name = "sapporo2.config";
constexpr int most_devices = 1024;

/// The first field of the next line that has one. Sapporo2 ignores the rest of a line.
std::optional<int> next_config_number(io::LineReader& lines) {
  std::vector<std::string_view> fields;
  while (auto const line = lines.next()) {
    io::split_fields(*line, ' ', fields);
    if (fields.empty() || io::is_comment(io::trimmed(*line))) continue;
    double const number = io::parse_number(fields[0]).value_or(NAN);
    if (number == std::floor(number) && std::abs(number) <= most_devices) {
      return static_cast<int>(number);
    }
    io::refuse("line {}: {} is not a whole number of at most {}", lines.line_number(),
               io::in_quotes(fields[0]), most_devices);
  }
  return {};
}

}  // namespace

Devices::Devices(int count, int const* list) : is_listed_(count > 0) {
  // With none, starting Kokkos gives the reason.
  int const visible = std::max(visible_devices(), 1);
  if (!is_listed_) {
    numbers_.resize(count < 0 && count > -visible ? -count : visible);
    std::iota(numbers_.begin(), numbers_.end(), 0);
    return;
  }
  if (list == nullptr) io::refuse("{} devices are asked for, with no list of them", count);
  numbers_.assign(list, list + count);
  if (int const lowest = std::ranges::min(numbers_); lowest < 0) {
    io::refuse("there is no device {}; they count from 0", lowest);
  }
}

Devices Devices::configured() {
  std::error_code absent;
  if (!std::filesystem::exists(config_name, absent)) return {0, nullptr};
  try {
    io::InputFile file(config_name);
    io::LineReader lines(file);
    int const count = next_config_number(lines).value_or(0);
    std::vector<int> list(std::max(count, 0));
    for (int& number : list) {
      std::optional<int> const next = next_config_number(lines);
      if (!next) io::refuse("it ends early; give a line for each of the {} devices", count);
      number = *next;
    }
    return {count, list.data()};
  } catch (InputError const& error) {
    io::refuse("{}: {}", config_name, error.what());
  }
}

void Devices::open(int board) const {
  // Every rank of phiGRAPE opens board 0.
  int const turn = board > 0 ? board : std::max(launched_rank_on_node(), 0);
  int const number = numbers_[turn % numbers_.size()];
  start_runtime_on(number);
  static bool has_told = false;
  if (has_told || !is_listed_) return;
  int const gpu = hardware().gpu;
  if (gpu < 0) return;
  if (number >= visible_devices()) {
    io::refuse("GPU {} is listed, but this process sees only 0 to {}", number,
               visible_devices() - 1);
  }
  if (numbers_.size() > 1 || gpu != number) {
    std::fprintf(stderr, "infall: a process uses one GPU, and this one uses GPU %d\n", gpu);
    has_told = true;
  }
}

}  // namespace infall::grape

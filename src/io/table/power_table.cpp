#include "io/table/power_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/file/line_reader.hpp"
#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::uint64_t max_power_table_bytes = 1 << 26;

char power_table_separator(std::string_view line) {
  line = line.substr(0, line.find('#'));
  if (line.find(';') != std::string_view::npos) return ';';
  return line.find(',') != std::string_view::npos && line.find('\t') == std::string_view::npos
             ? ','
             : ' ';
}

/// Whether a header's second column is the power, as in "# k/h P(k) ..." or "# 1:k (h/Mpc) 2:P".
bool names_power_second(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
  std::vector<std::string_view> fields;
  split_fields(line, power_table_separator(line), fields);
  std::erase_if(fields, [](std::string_view field) {
    return field.starts_with('(') || field.starts_with('[');
  });
  if (fields.size() < 2) return false;
  std::string const name = folded(split_unit(fields[1].substr(fields[1].find(':') + 1)).name);
  return name == "p" || name == "pk" || name == "plin" || name == "power";
}

/// On the largest scales P(k) rises about as k. A transfer function is flat there, and k^3 P(k)
/// rises as k^4.
void check_large_scales(std::vector<std::array<double, 2>> const& rows) {
  constexpr double large_scale = 1e-3;
  double const k = rows.front()[0];
  auto const next = std::ranges::find_if(rows, [k](auto const& row) { return row[0] >= 2 * k; });
  if (k > large_scale || next == rows.end() || (*next)[0] > 10 * large_scale) return;
  double const slope = std::log((*next)[1] / rows.front()[1]) / std::log((*next)[0] / k);
  if (std::abs(slope) < 0.1 && rows.back()[1] < rows.front()[1] / 2) {
    refuse("this is flat at small k, as a transfer function is; give rows of k and P(k)");
  }
  if (slope > 3.5)
    refuse("this rises as k^{:.1f} at small k, as k^3 P(k) does; give rows of k and P(k)", slope);
}

/// As in CLASS's "# Matter power spectrum P(k) at redshift z=0".
std::optional<double> redshift_in(std::string_view line) {
  constexpr std::string_view lead = "at redshift z=";
  std::size_t const start = line.find(lead);
  if (start == std::string_view::npos) return std::nullopt;
  auto const redshift = parse_number(trimmed(line.substr(start + lead.size())));
  return redshift >= 0 && std::isfinite(*redshift) ? redshift : std::nullopt;
}

PowerTable read_power_rows(InputFile& file) {
  if (file.size() > max_power_table_bytes) {
    refuse("the table is past the limit of {} bytes", max_power_table_bytes);
  }
  std::vector<std::array<double, 2>> rows;
  std::vector<std::string_view> fields;
  LineReader lines(file);
  bool may_be_header = true;
  bool is_named = false;
  double redshift = 0;
  while (auto const line = lines.next()) {
    std::string_view const text = trimmed(*line);
    if (rows.empty() && names_power_second(text)) is_named = true;
    if (rows.empty()) redshift = redshift_in(text).value_or(redshift);
    if (text.empty() || is_comment(text)) continue;
    split_fields(text, power_table_separator(text), fields);
    std::size_t const columns = fields.size() - std::ranges::count(fields, "");
    fields.resize(2);
    auto const k = parse_table_number(fields[0]);
    auto const power = parse_table_number(fields[1]);
    if (std::exchange(may_be_header, false) && !k && !power) continue;
    // A third column may count the modes.
    if (columns > 3 && !is_named) {
      refuse(
          "line {} has {} columns, as a table of transfer functions does; give just the two of k "
          "and P(k), as in CAMB's matterpower file",
          lines.line_number(), columns);
    }
    if (!(k > 0 && power > 0 && std::isfinite(*k + *power))) {
      refuse("line {}: a row needs a positive k and P(k), not their logarithms, but is {}",
             lines.line_number(), in_quotes(text));
    }
    rows.push_back({*k, *power});
  }
  std::ranges::sort(rows);
  auto const twin = std::ranges::adjacent_find(rows, {}, [](auto const& row) { return row[0]; });
  if (twin != rows.end()) refuse("k = {} has two rows; keep one", twin->front());
  if (rows.size() < 2) refuse("a spectrum needs at least two rows of k and P(k)");
  check_large_scales(rows);
  return {std::move(rows), redshift};
}

}  // namespace

PowerTable read_power_table(std::filesystem::path const& path) {
  try {
    InputFile file(path);
    return read_power_rows(file);
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace infall::io

#include "cli/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cli/run/external_text.hpp"
#include "cli/suggest.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::cli {
namespace {

using io::in_quotes;
using io::refuse;

/// Reads one option's text into a field of any type.
struct Parser {
  Option const* option;
  std::string_view label;

  [[nodiscard]] double real(std::string_view text) const {
    auto const value = io::parse_number(text);
    if (!value || !std::isfinite(*value)) {
      refuse("{} needs a finite number, such as 0.5 or 1e-3, not {}", label, in_quotes(text));
    }
    return *value;
  }

  void read(std::string_view text, bool& field) const {
    if (text != "true" && text != "false") {
      refuse("{} needs true or false, not {}", label, in_quotes(text));
    }
    field = text == "true";
  }

  void read(std::string_view text, std::string& field) const {
    if (text.empty()) refuse("{} needs a value, but is empty", label);
    if (!option->choices.empty() && std::ranges::count(option->choices, text) == 0) {
      std::vector<std::string> const choices(option->choices.begin(), option->choices.end());
      refuse("{} is one of {}, not {}{}", label, fmt::join(choices, ", "), in_quotes(text),
             suggestion(text, choices));
    }
    field = text;
  }

  void read(std::string_view text, std::optional<double>& field) const { field = real(text); }

  /// Counts may be written as 1e6.
  void read(std::string_view text, std::optional<std::uint64_t>& field) const {
    field = io::parse_integer(text);
    if (field) return;
    double const value = io::parse_number(text).value_or(-1);
    if (value < 0 || value >= 0x1p64 || std::floor(value) != value) {
      refuse("{} needs a whole number from 0 to 2^64 - 1, not {}", label, in_quotes(text));
    }
    field = static_cast<std::uint64_t>(value);
  }

  void read(std::string_view text, std::vector<double>& field) const {
    std::vector<std::string_view> entries;
    io::split_fields(text, ',', entries);
    if (entries.empty()) refuse("{} needs a value, but is empty", label);
    field.clear();
    for (std::string_view const entry : entries) field.push_back(real(entry));
  }

  void read(std::string_view text, std::vector<ExternalField>& field) const {
    std::vector<std::string_view> entries;
    io::split_fields(text, ';', entries);
    if (entries.empty()) refuse("{} needs a value, but is empty", label);
    for (std::string_view const entry : entries) field.push_back(parse_external(entry, label));
  }

  void read(std::string_view text, std::map<int, double>& field) const {
    std::vector<std::string_view> entries;
    io::split_fields(text, ',', entries);
    for (std::string_view const entry : entries) {
      std::size_t const equals = entry.find('=');
      auto const type = io::parse_integer(io::trimmed(entry.substr(0, equals)));
      if (equals == std::string_view::npos || !type ||
          *type > std::numeric_limits<std::uint8_t>::max()) {
        refuse("{} needs types from 0 to 255 with their lengths, as in 1=1.0,2=0.4, not {}", label,
               in_quotes(entry));
      }
      field[static_cast<int>(*type)] = real(io::trimmed(entry.substr(equals + 1)));
    }
  }
};

/// These say where to write, what to print or allow, or when to pause, and change no result.
constexpr std::array<std::string_view, 7> incidental_keys{
    "output", "overwrite", "json", "check", "resume", "wall-time", "checkpoint-interval"};

std::string spelling(bool field) { return field ? "true" : ""; }
std::string spelling(std::string const& field) { return field; }

template <class Number>
std::string spelling(std::optional<Number> const& field) {
  return field ? fmt::to_string(*field) : "";
}

std::string spelling(std::vector<double> const& field) {
  return fmt::format("{}", fmt::join(field, ","));
}

std::string spelling(std::vector<ExternalField> const& field) {
  std::string text;
  for (ExternalField const& part : field) text += (text.empty() ? "" : ";") + text_of(part);
  return text;
}

std::string spelling(std::map<int, double> const& field) {
  std::string text;
  for (auto const& [type, length] : field) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", type, length);
  }
  return text;
}

}  // namespace

void assign(Settings& settings, Option const& option, std::string_view text,
            std::string_view label) {
  std::visit([&](auto field) { Parser{&option, label}.read(text, settings.*field); }, option.field);
}

io::Provenance settings_in_force(Settings const& settings, std::string_view command) {
  io::Provenance in_force;
  for (Option const* option : options_of(command)) {
    std::string value =
        std::visit([&](auto field) { return spelling(settings.*field); }, option->field);
    if (value.empty() || std::ranges::count(incidental_keys, option->key) > 0) continue;
    in_force.emplace_back(option->key, std::move(value));
  }
  return in_force;
}

}  // namespace infall::cli

#include "setup/option.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"
#include "setup/values/external_text.hpp"

namespace infall::setup {
namespace {

using io::in_quotes;
using io::refuse;

/// Reads one option's text into a field of any type.
struct Parser {
  std::string_view label;
  UnitsInForce units;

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

  void read(std::string_view text, std::optional<bool>& field) const {
    read(text, field.emplace());
  }

  void read(std::string_view text, std::string& field) const {
    if (text.empty()) refuse("{} needs a value, but is empty", label);
    field = text;
  }

  void read(std::string_view text, Choice const& choice) const {
    if (text.empty()) refuse("{} needs a value, but is empty", label);
    if (std::ranges::count(choice.words, text) == 0) {
      std::vector<std::string> const words(choice.words.begin(), choice.words.end());
      refuse("{} is one of {}, not {}{}", label, fmt::join(words, ", "), in_quotes(text),
             suggestion(text, words));
    }
    choice.set(text);
  }

  template <class Setting>
  void read(std::string_view text, Setting* field) const {
    read(text, *field);
  }

  void read(std::string_view text, std::optional<double>& field) const { field = real(text); }

  /// Counts may be written as 1e6 or 256^3.
  void read(std::string_view text, std::optional<std::uint64_t>& field) const {
    field = io::parse_integer(text);
    if (field) return;
    double value = io::parse_number(text).value_or(-1);
    if (std::size_t const caret = text.find('^'); caret != std::string_view::npos) {
      auto const base = io::parse_integer(text.substr(0, caret));
      auto const power = io::parse_integer(text.substr(caret + 1));
      if (base && power) value = std::pow(*base, *power);
    }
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
    for (std::string_view const entry : entries) {
      std::vector<ExternalField> const parts = parse_external(entry, units, label);
      if (!units.is_trial) field.insert(field.end(), parts.begin(), parts.end());
    }
  }

  void read(std::string_view text, io::Entries& field) const {
    io::Entries const entries = io::entries_of(text, label);
    if (entries.empty() || entries.contains("type")) {
      refuse("{} needs KEY=VALUE,..., not {}", label, in_quotes(text));
    }
    for (auto const& [key, value] : entries) field[key] = value;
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

std::string spelling(bool field) { return field ? "true" : ""; }
std::string spelling(std::string const& field) { return field; }

template <class Number>
std::string spelling(std::optional<Number> const& field) {
  return field ? fmt::to_string(*field) : "";
}

std::string spelling(std::vector<double> const& field) {
  return fmt::format("{}", fmt::join(field, ","));
}

std::string spelling(std::vector<ExternalField> const& field) { return io::text_of(field); }

template <class Key, class Value>
std::string spelling(std::map<Key, Value> const& field) {
  std::string text;
  for (auto const& [key, value] : field) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", key, value);
  }
  return text;
}

std::string spelling(Choice const& choice) { return choice.get(); }

template <class Setting>
std::string spelling(Setting* field) {
  return spelling(*field);
}

void read_value(Option const& option, std::string_view text, std::string_view label,
                UnitsInForce const& units) {
  bool const is_measured = option.measure.powers != powers::none;
  std::string const numbers =
      is_measured ? in_numbers(text, ',', option.measure.powers, units, label) : std::string(text);
  std::visit([&](auto const& target) { Parser{label, units}.read(numbers, target); }, option.field);
}

}  // namespace

Choice one_of(std::string& setting, std::span<std::string_view const> words) {
  return {words, [&setting](std::string_view word) { setting = word; },
          [&setting] { return setting; }};
}

void Option::assign(std::string_view text, std::string_view label) const {
  read_value(*this, text, label, UnitsInForce::trial());
  if (measure.waiting == nullptr) return;
  Waiting& waiting = *measure.waiting;
  std::string const name(key);
  if (!is_list()) waiting.erase(name);
  if (holds<std::vector<ExternalField>*>() || has_unit(text, ',') || waiting.contains(name)) {
    waiting[name].push_back({std::string(text), std::string(label)});
  }
}

void Option::settle(UnitsInForce const& units) const {
  if (measure.waiting == nullptr) return;
  auto const node = measure.waiting->extract(std::string(key));
  if (node.empty()) return;
  for (auto const& [text, label] : node.mapped()) read_value(*this, text, label, units);
}

std::string Option::text() const {
  if (measure.waiting != nullptr && measure.waiting->contains(key)) {
    std::vector<std::string_view> texts;
    for (WaitingValue const& value : measure.waiting->find(key)->second)
      texts.push_back(value.text);
    return fmt::format("{}", fmt::join(texts, holds<std::vector<ExternalField>*>() ? ";" : ","));
  }
  return std::visit([](auto const& target) { return spelling(target); }, field);
}

std::span<std::string_view const> Option::choices() const {
  auto const* const choice = std::get_if<Choice>(&field);
  return choice != nullptr ? choice->words : std::span<std::string_view const>();
}

Options with_units(Options options, Waiting& waiting,
                   std::initializer_list<std::pair<std::string_view, Powers>> measured) {
  for (Option& option : options) {
    for (auto const& [key, own] : measured) {
      if (option.key == key) option.measure = {own, &waiting};
    }
  }
  return options;
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (Options const& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Option const* find_option(Options const& options, std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '_', '-');
  auto const found = std::ranges::find(options, key, &Option::key);
  return found != options.end() ? &*found : nullptr;
}

std::string no_such_option(Options const& options, std::string_view name, char separator) {
  std::vector<std::string> keys;
  for (Option const& option : options) {
    std::ranges::replace(keys.emplace_back(option.key), '-', separator);
  }
  std::string const hint = suggestion(name, keys);
  return fmt::format("there is no option '{}'{}", name,
                     hint.empty() ? fmt::format("; there are {}", fmt::join(keys, ", ")) : hint);
}

io::Provenance recorded_values(Options const& options) {
  io::Provenance values;
  for (Option const& option : options) {
    std::string value = option.text();
    if (value.empty() || option.role == Role::incidental) continue;
    values.emplace_back(option.key, std::move(value));
  }
  return values;
}

}  // namespace infall::setup

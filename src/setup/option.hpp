#pragma once

#include <cstdint>
#include <functional>
#include <infall/external_field.hpp>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/external_text.hpp"
#include "io/names.hpp"
#include "io/write.hpp"
#include "setup/values/quantity.hpp"

namespace infall::setup {

/// A setting that is one of a few words.
struct Choice {
  std::span<std::string_view const> words;
  std::function<void(std::string_view)> set;
  std::function<std::string()> get;  ///< Empty if it is unset.
};

template <class Enum>
Choice one_of(std::optional<Enum>& setting,
              std::span<std::string_view const> words = io::names<Enum>) {
  return {words, [&setting](std::string_view word) { setting = io::named<Enum>(word); },
          [&setting] { return setting ? io::name_of(*setting) : std::string(); }};
}
Choice one_of(std::string& setting, std::span<std::string_view const> words);

/// What files record of an option, and what a resumed run may do with it.
enum class Role {
  lasting,     ///< Recorded, and a resumed run must keep it.
  changeable,  ///< Recorded, but a resumed run may give another value.
  incidental,  ///< Not recorded: it says where to write, what to print or allow, or when to pause.
};

/// A value that waits until the particles' units are known.
struct WaitingValue {
  std::string text;
  std::string label;
};
/// By the option's key, in the order in which they were given.
using Waiting = std::map<std::string, std::vector<WaitingValue>, std::less<>>;

/// For an option whose value may carry a unit.
struct Measure {
  Powers powers{};
  Waiting* waiting = nullptr;
};

/// The one definition of an option, for flags, settings files, Python, C and the log. It points
/// into a settings object, which must outlive it.
struct Option {
  using Field =
      std::variant<bool*, std::optional<bool>*, std::string*, std::optional<double>*,
                   std::optional<std::uint64_t>*, std::map<int, double>*, std::vector<double>*,
                   std::vector<ExternalField>*, io::Entries*, Choice>;

  std::string_view key;
  /// Separated by commas, as in "-o,--output". With no dash, the option is positional.
  std::string_view flags;
  Field field;
  std::string_view value_name;
  std::string_view help;
  Role role = Role::lasting;
  Measure measure{};

  /// Parses `text` into the field; a list gains its entries. Every front end comes through here, so
  /// equal values give equal bits. Errors call the option `label`.
  void assign(std::string_view text, std::string_view label) const;
  /// A value with a unit has only its sign until this gives it its number. External fields all
  /// wait.
  void settle(UnitsInForce const& units) const;
  /// The value as `assign` would take it. Empty if it is unset.
  [[nodiscard]] std::string text() const;

  template <class Kind>
  [[nodiscard]] bool holds() const {
    return std::holds_alternative<Kind>(field);
  }
  [[nodiscard]] std::span<std::string_view const> choices() const;
  [[nodiscard]] bool is_switch() const { return holds<bool*>() || has_negation(); }
  /// Whether off is not the same as unset. It then also has a flag that starts with --no-.
  [[nodiscard]] bool has_negation() const { return holds<std::optional<bool>*>(); }
  /// Whether its value is made of KEY=VALUE entries.
  [[nodiscard]] bool is_list() const { return value_name.find('=') != std::string_view::npos; }
  /// Whether a settings file may give an array.
  [[nodiscard]] bool takes_array() const {
    return value_name == "LIST" || holds<std::vector<double>*>();
  }
};

using Options = std::vector<Option>;

/// Lets the options with these keys take units.
Options with_units(Options options, Waiting& waiting,
                   std::initializer_list<std::pair<std::string_view, Powers>> measured);

Options joined(std::initializer_list<Options> groups);

/// Null if there is none. In `name`, _ may stand for -.
Option const* find_option(Options const& options, std::string_view name);
/// Says that there is no option `name`, and what there is. `separator` joins the words of a key.
std::string no_such_option(Options const& options, std::string_view name, char separator = '-');

/// The options that have a value and are not incidental.
io::Provenance recorded_values(Options const& options);

template <class Settings>
io::Provenance settings_in_force(Settings const& settings) {
  Settings copy = settings;
  return recorded_values(options_of(copy));
}

}  // namespace infall::setup

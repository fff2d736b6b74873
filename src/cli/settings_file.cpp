#include "cli/settings_file.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "cli/suggest.hpp"
#include "io/file/input_file.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::cli {
namespace {

using io::refuse;

constexpr std::uint64_t max_file_bytes = 1 << 16;

toml::table parse(std::string const& path) {
  io::InputFile file(path);
  if (file.size() > max_file_bytes) {
    refuse("the settings file is past the limit of {} bytes", max_file_bytes);
  }
  try {
    return toml::parse(file.head(max_file_bytes));
  } catch (toml::parse_error const& error) {
    refuse("line {}: this is not valid TOML in UTF-8: {}", error.source().begin.line,
           error.description());
  }
}

std::string scalar_text(toml::node const& node, std::string_view label) {
  if (auto const* text = node.as_string()) return text->get();
  if (auto const* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (auto const* real = node.as_floating_point()) return fmt::to_string(real->get());
  if (auto const* flag = node.as_boolean()) return fmt::to_string(flag->get());
  if (auto const* time = node.as_time()) {
    return fmt::format("{}:{:02}:{:02}", time->get().hour, time->get().minute, time->get().second);
  }
  refuse("{} needs a number, a string in quotes, true or false", label);
}

std::string array_text(toml::array const& array, std::string_view separator,
                       std::string_view label) {
  std::vector<std::string> parts;
  for (toml::node const& value : array) parts.push_back(scalar_text(value, label));
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string table_text(toml::table const& table, std::string_view label) {
  std::vector<std::string> parts;
  for (auto const& [key, value] : table) {
    auto const* const array = value.as_array();
    parts.push_back(
        fmt::format("{}={}", key.str(),
                    array != nullptr ? array_text(*array, ":", label) : scalar_text(value, label)));
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

/// The value as it would follow the option's flag.
std::string flag_text(toml::node const& node, Option const& option, std::string_view label) {
  auto const* const table = node.as_table();
  auto const* const array = node.as_array();
  if (table != nullptr && option.is_list()) return table_text(*table, label);
  if (array != nullptr && option.takes_array()) return array_text(*array, ",", label);
  if (array == nullptr || !option.is_list()) return scalar_text(node, label);
  std::vector<std::string> parts;
  for (toml::node const& entry : *array) parts.push_back(flag_text(entry, option, label));
  return fmt::format("{}", fmt::join(parts, ";"));
}

Option const& find_option(toml::key const& key, toml::node const& value, std::string_view command) {
  std::string name(key.str());
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> keys;
  for (Option const* option : options_of(command)) {
    if (option->key == name) return *option;
    keys.emplace_back(option->key);
  }
  std::string remedy = suggestion(name, keys);
  if (auto const other = std::ranges::find(all_options(), name, &Option::key);
      other != all_options().end()) {
    remedy = fmt::format("; it belongs to infall {}", other->commands.front());
  } else if (remedy.empty()) {
    remedy = value.is_table()
                 ? "; put the options at the top level, under no [heading]"
                 : fmt::format("; the keys are the options of infall {} --help", command);
  }
  refuse("line {}: {} has no key {}{}", key.source().begin.line, command, io::in_quotes(key.str()),
         remedy);
}

}  // namespace

bool is_settings_file(std::string_view path) {
  return path.ends_with(".toml") || path.ends_with(".TOML");
}

Settings read_settings_file(std::string const& path, std::string_view command) {
  try {
    Settings settings;
    std::set<Option const*> seen;
    toml::table const table = parse(path);
    for (auto const& [key, value] : table) {
      Option const& option = find_option(key, value, command);
      std::string const label = fmt::format("line {}: {}", key.source().begin.line, key.str());
      if (!seen.insert(&option).second) refuse("{} is given twice; keep one", label);
      assign(settings, option, flag_text(value, option, label), label);
    }
    return settings;
  } catch (InputError const& error) {
    refuse("{}: {}", path, error.what());
  }
}

}  // namespace infall::cli

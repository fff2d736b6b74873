#include "cli/settings_file.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "io/file/input_file.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"

namespace infall::cli {
namespace {

using io::refuse;
using setup::Option;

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

Option const& option_of_key(toml::key const& key, toml::node const& value, Command const& command) {
  if (Option const* const option = setup::find_option(command.options, key.str())) return *option;
  std::vector<std::string> keys;
  for (Option const& option : command.options) keys.emplace_back(option.key);
  std::string remedy = setup::suggestion(key.str(), keys);
  std::vector<Command> const others = all_commands();
  auto const owner = std::ranges::find_if(others, [&](Command const& other) {
    return setup::find_option(other.options, key.str()) != nullptr;
  });
  if (owner != others.end()) {
    remedy = fmt::format("; it belongs to infall {}", owner->name);
  } else if (remedy.empty()) {
    remedy = value.is_table()
                 ? "; put the options at the top level, under no [heading]"
                 : fmt::format("; the keys are the options of infall {} --help", command.name);
  }
  refuse("line {}: {} has no key {}{}", key.source().begin.line, command.name,
         io::in_quotes(key.str()), remedy);
}

}  // namespace

bool is_settings_file(std::string_view path) {
  return path.ends_with(".toml") || path.ends_with(".TOML");
}

void read_settings_file(std::string const& path, Command const& command) {
  try {
    std::set<Option const*> seen;
    toml::table const table = parse(path);
    for (auto const& [key, value] : table) {
      Option const& option = option_of_key(key, value, command);
      std::string const label = fmt::format("line {}: {}", key.source().begin.line, key.str());
      if (!seen.insert(&option).second) refuse("{} is given twice; keep one", label);
      option.assign(flag_text(value, option, label), label);
    }
  } catch (InputError const& error) {
    refuse("{}: {}", path, error.what());
  }
}

}  // namespace infall::cli

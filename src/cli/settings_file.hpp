#pragma once

#include <string>
#include <string_view>

#include "cli/commands.hpp"

namespace infall::cli {

/// Whether a command's first argument names a settings file.
bool is_settings_file(std::string_view path);

/// Sets the command's options from the keys of a TOML file. In a key, _ may stand for -.
void read_settings_file(std::string const& path, Command const& command);

}  // namespace infall::cli

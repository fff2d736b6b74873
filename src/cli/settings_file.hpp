#pragma once

#include <string>
#include <string_view>

#include "cli/settings.hpp"

namespace infall::cli {

/// Whether a command's first argument names a settings file.
bool is_settings_file(std::string_view path);

/// Reads a TOML file whose keys are the command's options. In a key, _ may stand for -.
Settings read_settings_file(std::string const& path, std::string_view command);

}  // namespace infall::cli

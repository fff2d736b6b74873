#pragma once

namespace infall::cli {

/// The whole program. Returns the exit status.
int program_main(int argc, char const* const* argv);

}  // namespace infall::cli

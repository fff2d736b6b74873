// The public `run`.

#include <algorithm>
#include <infall/run.hpp>

#include "io/refuse.hpp"
#include "run/run.hpp"

namespace infall {
namespace {

RunResult run_with_named_options(std::optional<Snapshot> start, RunOptions const& given,
                                 RunControl const& control, Communicator const& ranks) {
  if (std::ranges::count(control.observers, nullptr) > 0) io::refuse("an observer is null");
  setup::RunSettings settings;
  setup::Options const options = setup::options_of(settings);
  for (auto const& [name, text] : given) {
    setup::Option const* const option = setup::find_option(options, name);
    if (option == nullptr) throw InputError(setup::no_such_option(options, name));
    option->assign(text, name);
  }
  return runner::run_in_folder(settings, std::move(start), control, ranks);
}

}  // namespace

RunResult run(RunOptions const& options, RunControl const& control, Communicator const& ranks) {
  return run_with_named_options(std::nullopt, options, control, ranks);
}

RunResult run(Snapshot start, RunOptions const& options, RunControl const& control,
              Communicator const& ranks) {
  return run_with_named_options(std::move(start), options, control, ranks);
}

}  // namespace infall

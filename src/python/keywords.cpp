#include "python/keywords.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace infall::python {
namespace {

/// What an object in memory has in place of an option that is about files or about when to stop.
std::string_view replacement_for(std::string_view key) {
  auto const is_among = [key](std::initializer_list<std::string_view> keys) {
    return std::ranges::count(keys, key) > 0;
  };
  if (is_among({"input", "columns", "mass"})) return "read files with infall.load or Ensemble.load";
  if (is_among({"output", "format"})) return "write files with infall.save or Ensemble.save";
  if (is_among({"t-end", "z-end"})) return "give the time to advance_to";
  if (is_among({"summary", "log"})) return "the results are arrays and attributes";
  if (key == "check") return "call the method check";
  if (key == "at") return "call forces_at";
  if (key == "repeat") return "call Solver.move";
  return "it is for a run in a folder, as by infall.run or the command line";
}

}  // namespace

void assign_keywords(nb::list const& keywords, setup::Options const& options,
                     setup::Options const& elsewhere) {
  for (nb::handle const pair : keywords) {
    std::string const name = text_from(pair[0]);
    if (setup::Option const* const option = setup::find_option(options, name)) {
      option->assign(text_from(pair[1]), name);
      continue;
    }
    setup::Option const* const other = setup::find_option(elsewhere, name);
    std::string const message = other != nullptr ? fmt::format("{} is not an option here; {}", name,
                                                               replacement_for(other->key))
                                                 : setup::no_such_option(options, name, '_');
    throw nb::type_error(message.c_str());
  }
}

nb::list keyword_help(setup::Options const& options) {
  nb::list help;
  for (setup::Option const& option : options) {
    std::string name(option.key);
    std::ranges::replace(name, '-', '_');
    if (!option.choices().empty()) name += fmt::format(" ({})", fmt::join(option.choices(), ", "));
    help.append(nb::make_tuple(to_python(name), to_python(std::string(option.help))));
  }
  return help;
}

}  // namespace infall::python

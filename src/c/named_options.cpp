// C's numbers and texts as the texts that would follow the program's flags, so that both give the
// same bits.

#include <fmt/ranges.h>

#include <cstring>
#include <string_view>

#include "c/options.hpp"
#include "c/status.hpp"
#include "setup/gravity.hpp"
#include "setup/values/external_text.hpp"

namespace infall::c {
namespace {

constexpr std::string_view external_prefix = "external.";

/// The shortest digits that read back as the same numbers.
std::string spelled(std::span<double const> numbers, std::string_view separator) {
  return fmt::format("{}", fmt::join(numbers, separator));
}

std::string text_of_numbers(setup::Option const& option, std::span<double const> numbers) {
  if (option.holds<std::vector<double>*>()) return spelled(numbers, ",");
  if (option.holds<std::map<int, double>*>()) {
    if (numbers.size() != 2) io::refuse("the option '{}' takes 2 numbers", option.key);
    return spelled(numbers, "=");
  }
  if (option.holds<std::string*>() || option.holds<setup::Choice>() ||
      option.holds<std::vector<ExternalField>*>()) {
    io::refuse("the option '{}' takes text", option.key);
  }
  if (numbers.size() != 1) io::refuse("the option '{}' takes 1 number", option.key);
  if (!option.is_switch()) return spelled(numbers, "");
  if (numbers[0] != 0 && numbers[0] != 1) io::refuse("the option '{}' takes 0 or 1", option.key);
  return numbers[0] == 1 ? "true" : "false";
}

/// A field may be built up in several calls: its type alone, and then "external.mass" and so on.
/// Returns whether this call was one of those.
bool build_external(setup::Waiting& waiting, std::string_view name, std::span<double const> numbers,
                    char const* text) {
  if (name == "external" && text != nullptr && std::strpbrk(text, ",=") == nullptr) {
    waiting["external"].push_back({setup::with_entry("", "type", text, name), "external"});
    return true;
  }
  if (!name.starts_with(external_prefix)) return false;
  if (!waiting.contains("external"))
    io::refuse("the option '{}' needs a field; set 'external' first", name);
  std::string& fields = waiting["external"].back().text;
  std::size_t const last = fields.rfind(';') + 1;
  fields = fields.substr(0, last) +
           setup::with_entry(fields.substr(last), name.substr(external_prefix.size()),
                             text != nullptr ? text : spelled(numbers, ":"), "external");
  return true;
}

void set_option(infall_options* handle, char const* given_name, std::span<double const> numbers,
                char const* text) {
  std::string_view const name = &required(given_name, "name");
  // A copy, so that a value which is refused leaves the options as they were.
  infall_options changed = required(handle, "options");
  if (!build_external(changed.settings.values, name, numbers, text)) {
    setup::Options const options =
        setup::joined({setup::options_of(changed.settings), setup::reading_options(changed.files),
                       setup::writing_options(changed.files)});
    setup::Option const* const option = setup::find_option(options, name);
    if (option == nullptr) throw InputError(setup::no_such_option(options, name));
    option->assign(text != nullptr ? text : text_of_numbers(*option, numbers), name);
    setup::box_of(changed.settings.box);  // Refuses the wrong number of sides.
  }
  *handle = std::move(changed);
}

}  // namespace
}  // namespace infall::c

infall_status infall_options_set_number(infall_options* options, char const* name, double value) {
  return infall_options_set_numbers(options, name, 1, &value);
}

infall_status infall_options_set_numbers(infall_options* options, char const* name, size_t count,
                                         double const* values) {
  return infall::c::guarded([&] {
    infall::c::set_option(options, name, {&infall::c::required(values, "values"), count}, nullptr);
  });
}

infall_status infall_options_set_text(infall_options* options, char const* name, char const* text) {
  return infall::c::guarded(
      [&] { infall::c::set_option(options, name, {}, &infall::c::required(text, "text")); });
}

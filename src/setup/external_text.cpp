#include "setup/external_text.hpp"

#include "io/external_text.hpp"
#include "setup/suggest.hpp"

namespace infall::setup {

ExternalField parse_external(std::string_view text, std::string_view label) {
  return io::parse_external(text, label, suggestion);
}

ExternalField external_of_type(std::string_view type, std::string_view label) {
  return io::external_of_type(type, label, suggestion);
}

void set_external_parameter(ExternalField& field, std::string_view key, std::string_view text,
                            std::string_view label) {
  io::set_external_parameter(field, key, text, label, suggestion);
}

std::string text_of(ExternalField const& field) { return io::text_of(field); }

}  // namespace infall::setup

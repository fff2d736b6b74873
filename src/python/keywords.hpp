#pragma once

// Options as Python's keywords, which have _ for -.

#include "python/convert.hpp"
#include "setup/option.hpp"

namespace infall::python {

/// `keywords` has pairs of a name and the text that would follow the flag. One that is not among
/// `options` raises TypeError, which says what to do in its place if it is among `elsewhere`.
void assign_keywords(nb::list const& keywords, setup::Options const& options,
                     setup::Options const& elsewhere = {});

/// Sets the `Part` of a command's `Whole` settings that an object in memory takes.
template <class Whole, class Part>
void assign_part(nb::list const& keywords, Part& settings) {
  Whole elsewhere;
  assign_keywords(keywords, options_of(settings), options_of(elsewhere));
}

/// Pairs of a keyword and its line of help.
nb::list keyword_help(setup::Options const& options);

template <class Settings>
nb::list keyword_help_of() {
  Settings settings;
  return keyword_help(options_of(settings));
}

}  // namespace infall::python

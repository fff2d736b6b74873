#pragma once

#include <stdexcept>

namespace infall {

/// A failure while running, such as too little memory or a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad particles, options or files. The message names the cause and the remedy.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace infall

#pragma once
#include <cstdlib>
inline double tune(char const* name, double value) {
  char const* text = std::getenv(name);
  return text ? std::atof(text) : value;
}

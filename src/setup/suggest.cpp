#include "setup/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace infall::setup {
namespace {

/// The letters and digits, in lower case.
std::string bare(std::string_view word) {
  std::string letters;
  for (unsigned char const letter : word) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (char const letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t k = 1; k <= to.size(); ++k) {
      std::size_t const replacing = diagonal + (letter == to[k - 1] ? 0 : 1);
      diagonal = std::exchange(costs[k], std::min({replacing, costs[k] + 1, costs[k - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string suggestion(std::string_view word, std::vector<std::string> const& candidates) {
  std::string const typed = bare(word);
  std::size_t least = typed.size() < 4 ? typed.size() / 3 + 1 : typed.size() / 4 + 2;
  std::string best;
  for (std::string const& candidate : candidates) {
    std::string const name = bare(candidate);
    bool const abbreviated =
        typed.size() >= 3 && name.size() > typed.size() && name.starts_with(typed);
    std::size_t const distance = abbreviated ? 1 : edit_distance(typed, name);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : "; did you mean " + best + "?";
}

}  // namespace infall::setup

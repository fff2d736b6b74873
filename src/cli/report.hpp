#pragma once

#include <cstdint>
#include <infall/particles.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "io/results.hpp"

namespace infall::cli {

/// A command's result, for standard output.
class Report {
 public:
  using Value = std::variant<bool, double, std::uint64_t, std::string, Vector3>;

  /// A key such as "check.p99" nests in JSON.
  void add(std::string key, Value value) {
    entries_.emplace_back(std::move(key), std::move(value));
  }

  void add(io::Facts const& facts) {
    for (auto const& [key, fact] : facts)
      add(key, std::visit([](auto const& held) { return Value(held); }, fact));
  }

  /// The program's exit status, for a command that has a result and yet is not done.
  void set_status(int status) { status_ = status; }
  [[nodiscard]] int status() const { return status_; }

  /// One JSON object, or one line an entry. Only rank 0 prints.
  void print(bool json) const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
  int status_ = 0;
};

/// Writes to standard output at once, or throws Error.
void print_result(std::string const& text);

}  // namespace infall::cli

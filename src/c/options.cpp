#include "c/options.hpp"

#include "c/status.hpp"

namespace infall::c {
namespace {

FieldFunction field_from(infall_field_function field, void* context) {
  return [=](double time, std::span<Vector3 const> positions, std::span<Force> forces) {
    if (positions.empty()) return;
    std::vector<Vector3> accelerations(positions.size());
    std::vector<double> potentials(positions.size());
    int const status = field(time, positions.size(), positions.front().data(),
                             accelerations.front().data(), potentials.data(), context);
    if (status != 0)
      throw Error(fmt::format("the field function returned {} at time {}", status, time));
    for (std::size_t k = 0; k < forces.size(); ++k) forces[k] = {accelerations[k], potentials[k]};
  };
}

}  // namespace
}  // namespace infall::c

using infall::c::guarded;
using infall::c::required;

infall_status infall_options_create(infall_options** options) {
  return infall::c::create(options, "options", [] { return infall_options{}; });
}

void infall_options_destroy(infall_options* options) { delete options; }

infall_status infall_options_set_communicator(infall_options* options, int communicator) {
  return guarded(
      [&] { required(options, "options").ranks = infall::Ranks::from_fortran(communicator); });
}

infall_status infall_options_set_stream(infall_options* options, void* stream) {
  return guarded([&] { required(options, "options").execution.stream = stream; });
}

infall_status infall_options_set_field(infall_options* options, infall_field_function field,
                                       void* context) {
  return guarded([&] {
    required(options, "options").field_function =
        field != nullptr ? infall::c::field_from(field, context) : nullptr;
  });
}

// infall._core, the compiled half of the package. python/infall/_core.pyi lists what it has.

#include <nanobind/nanobind.h>

#include <infall/runtime.hpp>

#include "core/ranks/communicator.hpp"
#include "python/convert.hpp"

namespace infall::python {
namespace {

void raise_in_python(std::exception_ptr const& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (Error const& error) {
    // What a field function raised is still set, and is the cause.
    if (PyErr_Occurred() != nullptr) return;
    bool const is_bad_input = dynamic_cast<InputError const*>(&error) != nullptr;
    PyErr_Format(is_bad_input ? PyExc_ValueError : PyExc_RuntimeError, "%s", error.what());
  }
}

nb::dict describe_hardware() {
  Hardware const machine = in_library(hardware);
  nb::dict record;
  record["backend"] = to_python(machine.backend);
  record["device"] = to_python(machine.device);
  record["threads"] = machine.threads;
  return record;
}

OwnedRanks new_ranks(std::optional<std::int64_t> handle) {
  return make_owned([&] { return handle ? Ranks::from_fortran(*handle) : Ranks(); });
}

bool on_any_rank(OwnedRanks const& ranks, bool here) {
  return in_library([&] { return static_cast<Communicator const&>(*ranks).any(here); });
}

void bind_core(nb::module_& core) {
  // Objects that daemon threads or cycles still hold at exit are not the user's mistake.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  core.def("version", [] { return to_python(version()); });
  core.def("backend", [] { return INFALL_BACKEND; });
  core.def("close_library", close_library);
  core.def("hardware", describe_hardware);
  nb::class_<OwnedRanks>(core, "Ranks").def("on_any", on_any_rank);
  core.def("new_ranks", new_ranks);
  for (auto const bind : {bind_arrays, bind_snapshots, bind_solver, bind_simulation, bind_run,
                          bind_analysis, bind_cluster, bind_ensemble}) {
    bind(core);
  }
}

}  // namespace
}  // namespace infall::python

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
NB_MODULE(_core, core) { infall::python::bind_core(core); }

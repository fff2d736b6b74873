#include "python/library.hpp"

#include <unistd.h>

#include <infall/error.hpp>
#include <mutex>

#include "core/device_choice.hpp"

namespace infall::python {
namespace {

/// Neither Kokkos nor HDF5 takes calls from two threads at once. Recursive, since a field function
/// may use a solver.
std::recursive_mutex library_mutex;
/// The process that first used the library. The GIL guards it.
pid_t first_process = 0;

/// At exit, Python ends a daemon thread that asks for the GIL by unwinding it, which would abort
/// the process in nanobind's frames. Such a thread waits here instead.
void take_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) pause();
  }
}

void without_gil(std::function<void()> const& work) {
  std::exception_ptr failure;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (std::exception const&) {
    failure = std::current_exception();
  }
  take_gil(thread);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void enter_library(std::function<void()> const& work) {
  if (first_process == 0) first_process = getpid();
  if (first_process != getpid()) {
    throw Error(
        "this process was forked from one that had used Infall, and OpenMP and GPUs do not survive "
        "that; start it with multiprocessing.get_context(\"spawn\")");
  }
  without_gil([&] {
    std::scoped_lock const alone(library_mutex);
    enter_runtime();
    work();
  });
}

void close_library() {
  if (first_process == getpid()) without_gil([] { library_mutex.lock(); });
}

}  // namespace infall::python

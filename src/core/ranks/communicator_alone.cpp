// Communicator in a build without MPI: there is one rank.

#include <cstring>
#include <infall/error.hpp>

#include "core/ranks/communicator.hpp"
#include "core/ranks/launcher.hpp"

namespace infall {

Communicator const& Communicator::world() {
  // Each process would do the whole job, and write over the others' output.
  if (is_one_of_several_ranks()) {
    throw InputError("this build has no MPI; start one process, or build with -DINFALL_MPI=ON");
  }
  static Communicator const alone;
  return alone;
}

Communicator Communicator::duplicate(std::int64_t /*fortran_handle*/) {
  throw InputError("this build has no MPI; give no communicator, or build with -DINFALL_MPI=ON");
}

void Communicator::finish() {}
void Communicator::fail(int /*status*/, std::function<void()> const& report) { report(); }
bool Communicator::takes_device_memory() { return false; }
void Communicator::barrier() const {}
void Communicator::gather_bytes(void const*, std::size_t, void*, bool) const {}
void Communicator::sum_each(std::span<std::uint64_t>) const {}
void Communicator::broadcast_bytes(void*, std::size_t, int) const {}
void Communicator::transpose_bytes(void const*, std::size_t, void*) const {}

void Communicator::concatenate_bytes(void const* own, std::span<std::uint64_t const> bytes,
                                     void* all) const {
  if (bytes[0] > 0) std::memcpy(all, own, bytes[0]);
}

void Communicator::Turn::take() {}
void Communicator::Turn::give_up() {}

struct Communicator::Messages::Requests {};

Communicator::Messages::Messages(Communicator const& /*ranks*/) {}
Communicator::Messages::~Messages() = default;
void Communicator::Messages::send(int, void const*, std::size_t) {}
void Communicator::Messages::receive(int, void*, std::size_t) {}
void Communicator::Messages::advance() {}
void Communicator::Messages::wait() {}

}  // namespace infall

#include <cstdlib>
#include <infall/ranks.hpp>

#include "core/ranks/communicator.hpp"

namespace infall {

Ranks::Ranks() : Ranks(Communicator()) {}

Ranks::Ranks(Communicator const& communicator)
    : communicator_(std::make_shared<Communicator const>(communicator)) {}

Ranks Ranks::world() {
  Ranks ranks(Communicator::world());
  // After a failure the others may never come, so the launcher is left to end them.
  [[maybe_unused]] static int const once = on_exit(
      [](int status, void* /*unused*/) {
        if (status == 0) Communicator::finish();
      },
      nullptr);
  return ranks;
}

Ranks Ranks::from_fortran(std::int64_t handle) { return Ranks(Communicator::duplicate(handle)); }

int Ranks::rank() const { return communicator_->rank(); }
int Ranks::size() const { return communicator_->size(); }

}  // namespace infall

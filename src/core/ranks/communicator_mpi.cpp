// Communicator over MPI. Its handler is set to end all ranks on any error, so no call is checked.

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <infall/error.hpp>
#include <thread>
#include <utility>

#include "core/ranks/communicator.hpp"
#include "core/ranks/launcher.hpp"

namespace infall {

namespace {

/// Set if `world` started MPI. Failures have it to themselves, so that they match no other call.
MPI_Comm failures = MPI_COMM_NULL;

bool is_mpi_running() {
  int has_started = 0;
  int has_stopped = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_stopped);
  return has_started != 0 && has_stopped == 0;
}

int rank_in(MPI_Comm ranks) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return rank;
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return size;
}

/// Zeroed memory that the ranks of a node share, or null. Freeing an MPI window would wait for all
/// of them, which a destructor or a garbage collector must not.
void* share_memory(MPI_Comm node, std::size_t bytes) {
  char path[] = "/dev/shm/infall-XXXXXX";
  bool const is_maker = rank_in(node) == 0;
  int file = is_maker ? mkstemp(path) : -1;
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, node);
  if (!is_maker) file = open(path, O_RDWR | O_NOFOLLOW);
  bool const has_room = file >= 0 && posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
  void* const memory =
      has_room ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  MPI_Barrier(node);
  if (file >= 0) close(file);
  if (file >= 0 && is_maker) unlink(path);
  return memory == MAP_FAILED ? nullptr : memory;
}

/// Calls `move(offset, size)` for pieces that an int can count.
template <class Move>
void in_pieces(std::size_t bytes, Move const& move) {
  for (std::size_t done = 0; done < bytes; done += Communicator::message_limit) {
    move(done, static_cast<int>(std::min(bytes - done, Communicator::message_limit)));
  }
}

template <class Predicate>
bool comes_true_within(std::chrono::milliseconds patience, Predicate const& holds) {
  auto const deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

bool all_ranks_fail() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &request);
  return comes_true_within(std::chrono::seconds(2), [&] {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  });
}

/// The first failing rank to say so reports; of several at about the same time, the lowest.
bool wins_right_to_report(int rank, int size) {
  auto const has_claim_below = [&](int end) {
    int found = 0;
    for (int other = 0; other < end && found == 0; ++other) {
      MPI_Iprobe(other, 0, failures, &found, MPI_STATUS_IGNORE);
    }
    return found != 0;
  };
  if (has_claim_below(size)) return false;
  for (int other = 0; other < size; ++other) {
    if (other == rank) continue;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, failures, &request);
    MPI_Request_free(&request);
  }
  return !comes_true_within(std::chrono::milliseconds(500), [&] { return has_claim_below(rank); });
}

}  // namespace

struct Communicator::Handles {
  explicit Handles(MPI_Comm original) {
    MPI_Comm_dup(original, &all);
    MPI_Comm_set_errhandler(all, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    flag_bytes = size_of(node) * sizeof(std::atomic<int>);
    turn_flags = static_cast<std::atomic<int>*>(share_memory(node, flag_bytes));
  }
  Handles(Handles const&) = delete;
  Handles& operator=(Handles const&) = delete;
  ~Handles() {
    if (turn_flags != nullptr) munmap(turn_flags, flag_bytes);
    if (!is_mpi_running()) return;
    MPI_Comm_free(&node);
    MPI_Comm_free(&all);
  }

  MPI_Comm all = MPI_COMM_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  /// One for each rank on the node. Without them, ranks that share a GPU are only slower.
  std::atomic<int>* turn_flags = nullptr;
  std::size_t flag_bytes = 0;
};

Communicator Communicator::duplicate(std::int64_t fortran_handle) {
  if (!is_mpi_running()) {
    throw InputError("MPI is not running; give a communicator between MPI_Init and MPI_Finalize");
  }
  MPI_Comm original = MPI_Comm_f2c(static_cast<MPI_Fint>(fortran_handle));
  int joins_groups = 0;
  bool const exists = original != MPI_COMM_NULL && original != MPI_Comm{};
  if (exists) MPI_Comm_test_inter(original, &joins_groups);
  if (!exists || joins_groups != 0) {
    throw InputError(
        "the communicator is null, freed or an intercommunicator; give one that this "
        "rank belongs to");
  }
  Communicator made;
  if (size_of(original) == 1) return made;
  made.handles_ = std::make_shared<Handles const>(original);
  made.rank_ = rank_in(made.handles_->all);
  made.size_ = size_of(made.handles_->all);
  made.rank_on_node_ = rank_in(made.handles_->node);
  made.ranks_on_node_ = size_of(made.handles_->node);
  return made;
}

Communicator const& Communicator::world() {
  static Communicator const ranks = [] {
    int has_started = 0;
    MPI_Initialized(&has_started);
    if (has_started == 0) {
      if (!is_one_of_several_ranks()) return Communicator();
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
      MPI_Comm_dup(MPI_COMM_WORLD, &failures);
    }
    return duplicate(is_mpi_running() ? MPI_Comm_c2f(MPI_COMM_WORLD) : 0);
  }();
  started_world = &ranks;
  return ranks;
}

void Communicator::finish() {
  if (std::exchange(failures, MPI_COMM_NULL) != MPI_COMM_NULL && is_mpi_running()) MPI_Finalize();
}

void Communicator::fail(int status, std::function<void()> const& report) {
  if (failures == MPI_COMM_NULL) return report();
  Communicator const& ranks = world();
  if (all_ranks_fail()) {
    if (ranks.rank() == 0) report();
    // A launcher ends the other ranks as soon as one exits with an error.
    MPI_Barrier(failures);
    return finish();
  }
  if (wins_right_to_report(ranks.rank(), ranks.size())) {
    report();
  } else {
    // The rank that reports ends this one well before then.
    std::this_thread::sleep_for(std::chrono::seconds(20));
  }
  MPI_Abort(MPI_COMM_WORLD, status);
}

bool Communicator::takes_device_memory() {
  // Cray's MPICH and MVAPICH have no query, only the switch that turns it on.
  for (char const* name : {"INFALL_GPU_AWARE_MPI", "MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA"}) {
    if (char const* const value = std::getenv(name)) return std::string_view(value) == "1";
  }
#if defined(INFALL_ASKS_FOR_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0;
#elif defined(INFALL_ASKS_FOR_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  return MPIX_Query_rocm_support() != 0;
#else
  return false;
#endif
}

void Communicator::barrier() const {
  if (handles_ == nullptr) return;
  Turn::Pause const pause;
  MPI_Barrier(handles_->all);
}

void Communicator::gather_bytes(void const* own, std::size_t bytes, void* all, bool on_node) const {
  if (handles_ == nullptr) return;
  int const count = static_cast<int>(bytes);
  Turn::Pause const pause;
  MPI_Allgather(own, count, MPI_BYTE, all, count, MPI_BYTE,
                on_node ? handles_->node : handles_->all);
}

void Communicator::concatenate_bytes(void const* own, std::span<std::uint64_t const> bytes,
                                     void* all) const {
  if (handles_ == nullptr) {
    if (bytes[0] > 0) std::memcpy(all, own, bytes[0]);
    return;
  }
  // MPI_Allgatherv takes its offsets as ints.
  if (std::reduce(bytes.begin(), bytes.end()) > message_limit) {
    auto* next = static_cast<char*>(all);
    for (int root = 0; root < size_; next += bytes[root++]) {
      if (root == rank_) std::copy_n(static_cast<char const*>(own), bytes[root], next);
      broadcast_bytes(next, bytes[root], root);
    }
    return;
  }
  std::vector<int> const counts(bytes.begin(), bytes.end());
  std::vector<int> offsets(size_);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  Turn::Pause const pause;
  MPI_Allgatherv(own, counts[rank_], MPI_BYTE, all, counts.data(), offsets.data(), MPI_BYTE,
                 handles_->all);
}

void Communicator::sum_each(std::span<std::uint64_t> counts) const {
  if (handles_ == nullptr) return;
  Turn::Pause const pause;
  in_pieces(counts.size(), [&](std::size_t first, int count) {
    MPI_Allreduce(MPI_IN_PLACE, counts.data() + first, count, MPI_UINT64_T, MPI_SUM, handles_->all);
  });
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes, int root) const {
  if (handles_ == nullptr) return;
  Turn::Pause const pause;
  in_pieces(bytes, [&](std::size_t offset, int size) {
    MPI_Bcast(static_cast<char*>(data) + offset, size, MPI_BYTE, root, handles_->all);
  });
}

void Communicator::transpose_bytes(void const* for_each, std::size_t bytes, void* from_each) const {
  if (handles_ == nullptr) return;
  int const count = static_cast<int>(bytes);
  Turn::Pause const pause;
  MPI_Alltoall(for_each, count, MPI_BYTE, from_each, count, MPI_BYTE, handles_->all);
}

void Communicator::Turn::take() {
  if (ranks_.handles_->turn_flags == nullptr) return;
  std::atomic<int>& flag = ranks_.handles_->turn_flags[holder_];
  while (flag.load(std::memory_order_relaxed) != 0 || flag.exchange(1) != 0) {
    // Moves this rank's messages along meanwhile.
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 1, ranks_.handles_->all, &found, MPI_STATUS_IGNORE);
  }
}

void Communicator::Turn::give_up() {
  if (ranks_.handles_->turn_flags != nullptr) ranks_.handles_->turn_flags[holder_] = 0;
}

struct Communicator::Messages::Requests {
  Handles const* handles;
  std::vector<MPI_Request> pending;
};

Communicator::Messages::Messages(Communicator const& ranks)
    : requests_(new Requests{ranks.handles_.get(), {}}) {}

Communicator::Messages::~Messages() {
  // Only after a failure. Nothing may arrive in memory that is about to be freed.
  std::vector<MPI_Request>& pending = requests_->pending;
  if (pending.empty() || !is_mpi_running()) return;
  auto const is_done = [](MPI_Request request) { return request == MPI_REQUEST_NULL; };
  for (MPI_Request& request : pending) {
    if (!is_done(request)) MPI_Cancel(&request);
  }
  // Cancelling does not stop a message that is under way. The wait has a limit, since few libraries
  // cancel a send, and its receiver may never come.
  comes_true_within(std::chrono::milliseconds(500), [&] {
    advance();
    return std::ranges::all_of(pending, is_done);
  });
  for (MPI_Request& request : pending) {
    if (!is_done(request)) MPI_Request_free(&request);
  }
}

void Communicator::Messages::send(int to, void const* data, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t offset, int size) {
    MPI_Isend(static_cast<char const*>(data) + offset, size, MPI_BYTE, to, 0,
              requests_->handles->all, &requests_->pending.emplace_back());
  });
}

void Communicator::Messages::receive(int from, void* data, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t offset, int size) {
    MPI_Irecv(static_cast<char*>(data) + offset, size, MPI_BYTE, from, 0, requests_->handles->all,
              &requests_->pending.emplace_back());
  });
}

void Communicator::Messages::advance() {
  std::vector<MPI_Request>& pending = requests_->pending;
  if (pending.empty()) return;
  int are_done = 0;
  MPI_Testall(static_cast<int>(pending.size()), pending.data(), &are_done, MPI_STATUSES_IGNORE);
}

void Communicator::Messages::wait() {
  std::vector<MPI_Request>& pending = requests_->pending;
  if (pending.empty()) return;
  Turn::Pause const pause;
  MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  pending.clear();
}

}  // namespace infall

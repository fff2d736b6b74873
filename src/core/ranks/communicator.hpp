#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace infall {

/// A run of consecutive rows out of all ranks' rows.
struct Share {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// The `part`-th of `parts` nearly equal runs that `total` rows fall into.
inline Share share_of(std::uint64_t total, int part, int parts) {
  auto const edge = [&](std::uint64_t k) { return total / parts * k + total % parts * k / parts; };
  return {edge(part), edge(part + 1) - edge(part)};
}

/// The ranks that work together. Unless it says otherwise, every rank must call a member, in the
/// same order. Results are the same on all ranks, to the bit. Sizes may exceed 2^31 bytes.
class Communicator {
 public:
  /// This process alone, which needs no MPI.
  Communicator() = default;
  /// All ranks that mpirun or srun started, or else this process alone. The first call starts MPI.
  static Communicator const& world();
  /// A duplicate of the caller's communicator, given as MPI_Comm_c2f gives it. The last copy frees
  /// it, which waits for no other rank and may come after MPI_Finalize.
  static Communicator duplicate(std::int64_t fortran_handle);
  /// `world`, if it has been called, or else this process alone.
  static Communicator const& world_if_started() {
    static Communicator const alone;
    return started_world != nullptr ? *started_world : alone;
  }

  // These three are not collective.
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int rank_on_node() const { return rank_on_node_; }

  void barrier() const;

  /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the error
  /// of the lowest such rank, as InputError or Error.
  void together(std::function<void()> const& work) const;

  /// Every rank's value.
  template <class T>
  [[nodiscard]] std::vector<T> gather(T const& own) const {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>);
    std::vector<T> all(size_, own);
    gather_bytes(&own, sizeof(T), all.data(), false);
    return all;
  }

  /// The values of the ranks on this node. The result differs between nodes.
  template <class T>
  [[nodiscard]] std::vector<T> gather_on_node(T const& own) const {
    std::vector<T> all(ranks_on_node_, own);
    gather_bytes(&own, sizeof(T), all.data(), true);
    return all;
  }

  /// All ranks' values, end to end in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> concatenate(std::vector<T> const& own) const {
    std::vector<std::uint64_t> const bytes = gather<std::uint64_t>(own.size() * sizeof(T));
    std::vector<T> all(std::reduce(bytes.begin(), bytes.end()) / sizeof(T));
    concatenate_bytes(own.data(), bytes, all.data());
    return all;
  }
  /// `bytes` has every rank's size.
  void concatenate_bytes(void const* own, std::span<std::uint64_t const> bytes, void* all) const;

  /// Adds in rank order.
  template <class T>
  [[nodiscard]] T sum(T own) const {
    std::vector<T> const all = gather(own);
    return std::accumulate(all.begin(), all.end(), T{});
  }
  /// Replaces each count by its sum over the ranks.
  void sum_each(std::span<std::uint64_t> counts) const;
  /// Likewise, adding in rank order.
  void sum_each(std::vector<double>& values) const;
  [[nodiscard]] bool any(bool own) const { return sum(own ? 1 : 0) > 0; }

  /// Merges by `T::include`, in rank order, the values of the ranks that have one.
  template <class T>
  [[nodiscard]] std::optional<T> combine(std::optional<T> const& own) const {
    std::optional<T> total;
    for (std::optional<T> const& part : gather(own)) {
      if (part && total) total->include(*part);
      if (!total) total = part;
    }
    return total;
  }

  /// Likewise, where all have one.
  template <class T>
  [[nodiscard]] T combine(T const& own) const {
    return combine(std::optional(own)).value_or(own);
  }

  /// Gives every rank the value of `root`.
  template <class T>
  void broadcast(T& value, int root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(&value, sizeof(T), root);
  }
  void broadcast(std::string& text, int root = 0) const;

  /// Takes a value for each rank, and returns the one that each rank had for this.
  template <class T>
  [[nodiscard]] std::vector<T> transpose(std::vector<T> const& for_each) const {
    std::vector<T> from_each(for_each);
    transpose_bytes(for_each.data(), sizeof(T), from_each.data());
    return from_each;
  }

  /// Sends the first `counts[0]` values to rank 0, the next `counts[1]` to rank 1, and so on.
  /// Returns those sent to this rank, in the order of their senders.
  template <class T>
  [[nodiscard]] std::vector<T> exchange(std::vector<T> const& values,
                                        std::vector<std::uint64_t> const& counts) const {
    std::vector<std::uint64_t> const arriving = transpose(counts);
    std::vector<T> received(std::reduce(arriving.begin(), arriving.end()));
    exchange_bytes(sizeof(T), values.data(), counts, received.data(), arriving);
    return received;
  }
  void exchange_bytes(std::size_t item_bytes, void const* sent,
                      std::span<std::uint64_t const> sent_counts, void* received,
                      std::span<std::uint64_t const> received_counts) const;

  /// Non-blocking messages between pairs of ranks, which arrive in the order in which they were
  /// sent. Both sides must know the size. The memory must outlive `wait`.
  class Messages {
   public:
    explicit Messages(Communicator const& ranks);
    Messages(Messages const&) = delete;
    Messages& operator=(Messages const&) = delete;
    ~Messages();

    void send(int to, void const* data, std::size_t bytes);
    void receive(int from, void* data, std::size_t bytes);
    /// Lets the library move data, which many do only while they are called.
    void advance();
    void wait();

   private:
    struct Requests;
    std::unique_ptr<Requests> requests_;
  };

  /// While it lives, this rank has a device to itself among the ranks on the node that name the
  /// same `holder`, except whenever it waits for other ranks. `settle` waits for the device.
  class Turn {
   public:
    Turn(Communicator const& ranks, int holder, std::function<void()> settle);
    Turn(Turn const&) = delete;
    Turn& operator=(Turn const&) = delete;
    ~Turn();

    /// Gives up the present turn, if there is one, while it lives.
    class Pause {
     public:
      Pause();
      Pause(Pause const&) = delete;
      Pause& operator=(Pause const&) = delete;
      ~Pause();

     private:
      Turn* paused_;
    };

   private:
    void take();
    void give_up();

    static inline thread_local Turn* present_turn = nullptr;

    Communicator const& ranks_;
    int holder_;
    std::function<void()> settle_;
  };

  /// Whether messages may be sent from and received into GPU memory. Not collective.
  [[nodiscard]] static bool takes_device_memory();

  /// For a program's last act. Stops MPI, if `world` started it.
  static void finish();
  /// In place of `finish`, for a program that has failed on some or all ranks. Calls `report` on
  /// one of those. Returns only if all ranks failed; otherwise ends them all with `status`.
  static void fail(int status, std::function<void()> const& report);

  /// The most bytes in one MPI call. Tests lower it, to cut small messages as large ones are.
  static inline std::size_t message_limit = std::size_t{1} << 30;

 private:
  struct Handles;

  void gather_bytes(void const* own, std::size_t bytes, void* all, bool on_node) const;
  void broadcast_bytes(void* data, std::size_t bytes, int root) const;
  void transpose_bytes(void const* for_each, std::size_t bytes, void* from_each) const;

  static inline Communicator const* started_world = nullptr;

  std::shared_ptr<Handles const> handles_;  ///< Null for one rank.
  int rank_ = 0;
  int size_ = 1;
  int rank_on_node_ = 0;
  int ranks_on_node_ = 1;
};

}  // namespace infall

#pragma once

// Block steps for the Hermite schemes. The host knows each star's level, which tells it the next
// block's time and size. The stars stay on the device, and the host borrows those that it changes.

#include <array>
#include <infall/simulation.hpp>
#include <span>

#include "dynamics/fields/added_pulls.hpp"
#include "dynamics/hermite/block_kernels.hpp"
#include "dynamics/hermite/sum/summation.hpp"

namespace infall::hermite {

/// Every rank holds all stars, makes the same calls, and sums a share of the sources. Stars are
/// named by their places in what was loaded.
class Blocks {
 public:
  /// A big step is given up when this many blocks in a row advance it by under 2^-10.
  static constexpr std::uint64_t patience = 1 << 16;

  Blocks(Exec const& exec, Communicator ranks, SimulationOptions const& options,
         MovingFields& fields, double softening, std::size_t count);

  [[nodiscard]] double eta() const { return corrector_.eta; }
  [[nodiscard]] bool is_sixth_order() const { return corrector_.is_sixth_order(); }
  [[nodiscard]] bool is_double() const { return records_.is_wide(); }
  /// What the criteria allow on a circle with this time scale.
  [[nodiscard]] double step_for(double time_scale) const {
    return (is_sixth_order() ? eta() : std::sqrt(eta())) * time_scale;
  }
  /// With no higher derivatives yet, a first step is shorter.
  [[nodiscard]] double first_step(double time_scale) const { return step_for(time_scale) / 16; }
  /// What the last refresh of all took, from stars on the device to their forces there.
  [[nodiscard]] double refresh_seconds() const { return refresh_seconds_; }

  struct Start {
    std::span<Star const> stars;
    // Each of these is empty, or has an entry for each star.
    std::span<std::uint8_t const> is_dormant{};
    std::span<Watch const> watches{};
    double span = 0;            ///< Of the big step.
    double approach_speed = 0;  ///< As in Correct.
    double time = 0;            ///< At which the big step starts.
  };
  void load(Start const& start);
  void unload(std::vector<Star>& stars);

  enum class Next : std::uint8_t { block, end, stall };
  /// Moves the time on to the next block, if there is one.
  Next next_block();
  [[nodiscard]] BlockTime const& time() const { return time_; }
  /// The simulation's time at a fraction of the big step.
  [[nodiscard]] double time_at(double fraction) const { return start_ + fraction * time_.span; }
  /// Whether the block that is about to be taken ends this star's step.
  [[nodiscard]] bool is_due(int star) const { return own_levels_[slots_[star]] >= time_.level; }
  /// Takes the block. Returns the reports that have an alert, in order.
  std::span<Report const> step();
  /// Ends the steps of these stars now, unless they have just ended.
  void catch_up(std::span<int const> stars);
  /// Renews the forces on these stars, or on all, whose steps have just ended.
  void refresh(std::span<int const> stars);
  void refresh();

  [[nodiscard]] std::uint64_t blocks_taken() const { return blocks_taken_; }
  [[nodiscard]] std::uint64_t star_steps() const { return star_steps_; }

  /// Fetches many at once, which the members below would fetch one by one.
  void borrow(std::span<int const> stars);
  /// Good until the next call of any member.
  [[nodiscard]] Star const& star(int star) { return loan(star).star; }
  /// As predicted for now.
  [[nodiscard]] Body body(int star);
  /// Negative if it has none.
  [[nodiscard]] int nearest_of(int star);
  /// Changes where a star is now and how it moves, within its step.
  void push(int star, Vector const& shift, Vector const& velocity, Vector const& field_kick = {},
            double field_input = 0);
  /// Puts a body in a star's slot. It needs a refresh and a step.
  void place(int star, Star const& body);
  void make_dormant(int star);
  /// For a star whose step has just ended.
  void limit_step(int star, double longest);
  void set_watch(int star, Watch const& watch) { loan(star).watch = watch; }

  /// What each probe finds now, but for its own body, in order.
  [[nodiscard]] std::vector<std::vector<Body>> survey(std::vector<Probe> const& probes);

 private:
  int const* start_sums(int active_level, int active, bool seeks_pairs);
  std::span<Report const> correct(int active_level, int active, bool wants_alerts);
  void refresh(int active_level, int active);
  AddedPull const* add_fields(int const* list, int active);
  void set_level(int slot, Level level);
  Loan& loan(int star);
  void transfer(Loan* loans, std::size_t count, bool is_return);
  void give_back();

  Site site_;
  /// For kernels of a few threads, which a CPU need not launch.
  Site light_site_{site_.exec, site_.is_host || device_is_host};
  Communicator ranks_;
  Summation summation_{site_};
  Corrector corrector_;
  AddedPulls added_;
  double softening2_;
  Records records_;
  /// The same, unless some stars have no mass and so are no sources.
  Records target_records_;
  Vector frame_velocity_{};
  double approach_speed_ = 0;
  int count_ = 0;
  int source_count_ = 0;
  /// The star in each slot, and the slot of each star.
  std::vector<int> order_;
  std::vector<int> slots_;
  std::vector<Star> loaded_;
  double refresh_seconds_ = 0;
  unsigned listed_ = 0;  ///< What the counters stand at.
  std::vector<unsigned> found_{0};

  double start_ = 0;
  BlockTime time_{};
  std::uint64_t tick_ = 0;
  std::uint64_t milestone_ = 0;
  std::uint64_t blocks_taken_ = 0;
  std::uint64_t star_steps_ = 0;
  std::vector<Level> own_levels_;  ///< By slot.
  std::array<int, deepest_level + 2> population_{};
  std::vector<Report> alerts_;
  std::vector<Loan> held_;
  std::vector<int> places_;  ///< In `held_`, by slot, or -1.

  template <class T>
  using Array = SiteBuffer<T>;
  Array<Star> stars_{"infall::hermite::stars", site_.is_host};
  Array<Level> levels_{"infall::hermite::levels", site_.is_host};
  Array<Watch> watches_{"infall::hermite::watches", site_.is_host};
  Array<std::uint8_t> is_close_{"infall::hermite::is_close", site_.is_host};
  Array<std::byte> record_bytes_{"infall::hermite::records", site_.is_host};
  Array<std::byte> target_bytes_{"infall::hermite::target_records", site_.is_host};
  Array<double> masses_{"infall::hermite::masses", site_.is_host};
  Array<ExternalSource> sources_{"infall::hermite::sources", site_.is_host};
  Array<unsigned> counter_{"infall::hermite::counter", site_.is_host};
  Array<int> active_{"infall::hermite::active", site_.is_host || ranks_.size() > 1};
  Array<hermite::Total> totals_{"infall::hermite::totals", site_.is_host || ranks_.size() > 1};
  Array<Report> reports_{"infall::hermite::reports", true};
  Array<Loan> lent_{"infall::hermite::lent", true};
  Array<Loan> returned_{"infall::hermite::returned", true};
  Array<Probe> probes_{"infall::hermite::probes", light_site_.is_host};
  Array<unsigned> found_counter_{"infall::hermite::found", light_site_.is_host};
  Array<Finding> findings_{"infall::hermite::findings", true};
};

}  // namespace infall::hermite

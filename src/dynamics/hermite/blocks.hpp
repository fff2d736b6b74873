#pragma once

// Block steps for the Hermite schemes. A star on level k takes steps of 2^-k of the big step. The
// host knows only how many stars each level has, which tells it the next block's time and size.

#include <array>
#include <infall/simulation.hpp>
#include <optional>

#include "dynamics/hermite/corrector.hpp"
#include "dynamics/hermite/sum/summation.hpp"

namespace infall::hermite {

/// Every rank holds all stars, and sums a share of the sources.
class Blocks {
 public:
  static constexpr int deepest_level = 40;
  /// A big step is given up when this many blocks in a row advance it by under 2^-10.
  static constexpr std::uint64_t patience = 1 << 16;

  Blocks(Exec const& exec, Communicator ranks, SimulationOptions const& options, double softening,
         std::size_t count);

  [[nodiscard]] double eta() const { return corrector_.eta; }
  [[nodiscard]] bool is_double() const { return records_.is_wide(); }

  /// What the last refresh took, from stars on the device to their forces there.
  [[nodiscard]] double refresh_seconds() const { return refresh_seconds_; }

  /// Renews the stars' forces where they stand.
  void refresh(std::vector<Star>& stars);

  struct Outcome {
    std::uint64_t blocks = 0;
    std::uint64_t star_steps = 0;
    /// The fraction of the big step at which it was given up. The stars are then as they were
    /// there.
    std::optional<double> stalled_at{};
  };
  /// Takes the stars through a big step, and refreshes them at its end.
  Outcome advance(std::vector<Star>& stars, double span);

 private:
  void load(std::vector<Star> const& stars);
  void unload(std::vector<Star>& stars);
  int const* start_sums(double now, double span, int active_level, int active);
  void refresh_loaded();

  Site site_;
  Communicator ranks_;
  Summation summation_{site_};
  Corrector corrector_;
  double softening2_;
  Records records_;
  /// The same, unless some stars have no mass and so are no sources.
  Records target_records_;
  Vector frame_velocity_{};
  int count_ = 0;
  int source_count_ = 0;
  /// The caller's index of each loaded star. Those with mass come first.
  std::vector<int> order_;
  std::vector<Star> loaded_;
  double refresh_seconds_ = 0;
  unsigned listed_ = 0;  ///< What the counter stands at.

  template <class T>
  using Array = SiteBuffer<T>;
  Array<Star> stars_{"infall::hermite::stars", site_.is_host};
  Array<std::uint8_t> levels_{"infall::hermite::levels", site_.is_host};
  Array<std::byte> record_bytes_{"infall::hermite::records", site_.is_host};
  Array<std::byte> target_bytes_{"infall::hermite::target_records", site_.is_host};
  Array<double> masses_{"infall::hermite::masses", site_.is_host};
  Array<ExternalSource> sources_{"infall::hermite::sources", site_.is_host};
  Array<unsigned> counter_{"infall::hermite::counter", site_.is_host};
  Array<int> active_{"infall::hermite::active", site_.is_host || ranks_.size() > 1};
  Array<hermite::Total> totals_{"infall::hermite::totals", site_.is_host || ranks_.size() > 1};
  Array<std::uint8_t> new_levels_{"infall::hermite::new_levels", true};
};

}  // namespace infall::hermite

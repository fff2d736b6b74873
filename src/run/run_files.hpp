#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The names of the files in a run's folder, and how to tell them from others' of the same names.
namespace infall::runner {

inline constexpr std::string_view diagnostics_name = "diagnostics.csv";
inline constexpr std::string_view escapers_name = "escapers.csv";
inline constexpr std::string_view mergers_name = "mergers.csv";
inline constexpr std::string_view mergers_header =
    "time,step,id,lost_id,lost_m,m,x,y,z,vx,vy,vz,energy";
inline constexpr std::string_view bound_mass_name = "bound_mass.csv";
inline constexpr std::string_view bound_mass_header =
    "time,step,bound_mass,bound_members,x,y,z,vx,vy,vz,half_mass_radius";
inline constexpr std::string_view checkpoint_name = "checkpoint";
inline constexpr std::string_view previous_name = "checkpoint.previous";
inline constexpr std::string_view damaged_name = "checkpoint.damaged";

std::string snapshot_name(std::uint64_t number);
std::string spectrum_name(std::uint64_t number);
std::string catalogue_name(std::uint64_t number);

struct RunFile {
  enum class Kind : std::uint8_t {
    snapshot,
    xdmf,
    picture,
    spectrum,
    catalogue,
    diagnostics,
    escapers,
    mergers,
    bound_mass,
    checkpoint
  };

  std::filesystem::path path;
  Kind kind;
  std::optional<std::uint64_t> number{};  ///< Of the snapshot that it is or goes with.

  /// Whether Infall wrote it, by its contents. SWIFT and GADGET name their snapshots as a run does.
  [[nodiscard]] bool is_own() const;
};

/// Those that are named as a run's are, sorted.
std::vector<RunFile> run_files_in(std::filesystem::path const& folder);
/// What a killed run left half written.
std::vector<std::filesystem::path> unfinished_files_in(std::filesystem::path const& folder);
/// By their numbers. Throws InputError if there are none.
std::vector<std::filesystem::path> snapshots_in(std::filesystem::path const& folder);

}  // namespace infall::runner

#pragma once

#include <cstdint>
#include <filesystem>
#include <infall/ensemble.hpp>
#include <span>

#include "core/ranks/communicator.hpp"
#include "io/ensemble/system_names.hpp"
#include "io/file/input_file.hpp"

// docs/ensembles.md describes the format.
namespace infall::io {

/// Whether the file starts as an event log does.
bool is_event_log(std::filesystem::path const& path);
/// Where a log is until its run ends.
std::filesystem::path partial_log_path(std::filesystem::path const& log);

/// A log that all ranks add to. Until `finish`, its name ends in .partial, so that it outlives an
/// interruption and replaces no earlier log. Every member is collective.
class EventWriter {
 public:
  /// Goes on after the first `kept_bytes` of an earlier log, or starts anew if that is 0.
  EventWriter(std::filesystem::path path, double gravitational_constant, std::uint64_t kept_bytes,
              Communicator const& ranks, SystemNames const& system_names = {});
  EventWriter(EventWriter const&) = delete;
  EventWriter& operator=(EventWriter const&) = delete;
  ~EventWriter();

  void append(std::span<Event const> events);
  /// Waits for the disk, and returns the log's length.
  std::uint64_t sync();
  void finish();

 private:
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  Communicator ranks_;
  std::uint64_t bytes_;
  int descriptor_ = -1;
};

class EventReader {
 public:
  explicit EventReader(std::filesystem::path const& path);

  [[nodiscard]] double gravitational_constant() const { return gravitational_constant_; }
  [[nodiscard]] SystemNames const& system_names() const { return system_names_; }
  /// Of the next event.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position) { position_ = position; }
  /// False at the end. A .partial log may end within an event.
  bool read(Event& event);

 private:
  /// Null if the file ends before so many bytes from `offset`.
  char const* bytes_at(std::uint64_t offset, std::size_t count);
  void read_names();

  InputFile file_;
  bool is_partial_;
  double gravitational_constant_ = 1;
  SystemNames system_names_;
  std::uint64_t position_;
  std::string window_;
  std::uint64_t window_start_ = 0;
};

}  // namespace infall::io

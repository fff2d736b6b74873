// What the fuzzer in tests/fuzz and damaging files by hand have found.

#include <cstdint>

#include "io/ensemble/event_log.hpp"
#include "io/ensemble/saved.hpp"
#include "io/foreign_file.hpp"
#include "io/refusal.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

/// With every 64-bit `from` changed to `to`.
std::string with_count(std::string bytes, std::uint64_t from, std::uint64_t to) {
  std::string const old = packed(std::endian::little, from);
  for (std::size_t at = bytes.find(old); at != std::string::npos; at = bytes.find(old, at + 1)) {
    bytes.replace(at, old.size(), packed(std::endian::little, to));
  }
  return bytes;
}

TEST_CASE("An array whose shape lacks its opening bracket is refused") {
  ScratchFolder folder;
  Snapshot const snapshot{.particles = {.positions = {{1, 2, 3}}, .masses = {1}}};
  io::write_snapshot({folder.path("a"), io::OutputFormat::npy}, snapshot);
  std::string bytes = contents(folder.path("a"));
  bytes.at(bytes.find('(')) = GENERATE(')', '1');
  CHECK_THAT(refusal(folder.write("a", bytes)), ContainsSubstring("shape"));
}

TEST_CASE("A dataset that claims to reach past the end of its file is refused") {
  ScratchFolder folder;
  constexpr std::uint64_t rows = 77;
  constexpr std::uint64_t claimed = io::max_particles;
  ForeignFile(folder.path("a"))
      .add("PartType1", "Coordinates", {rows, 3}, std::vector(3 * rows, 1.0));
  std::string const bytes =
      with_count(with_count(contents(folder.path("a")), rows, claimed), 12 * rows, 12 * claimed);
  // Newer versions of HDF5 notice it themselves, so the cause's words vary.
  CHECK_THAT(refusal(folder.write("a", bytes)),
             ContainsSubstring(folder.path("a")) && !ContainsSubstring("masses"));
}

TEST_CASE("A virtual dataset whose part was never written is refused") {
  ScratchFolder const folder;
  std::vector<hsize_t> const shape{io::max_particles, 3};
  ForeignFile(folder.path("part")).add("PartType1", "Coordinates", shape, {});
  ForeignFile(folder.path("a")).add_virtual("PartType1", "Coordinates", {"part"}, 0, shape[0]);
  CHECK_THAT(refusal(folder.path("a")), ContainsSubstring("holds only"));
}

TEST_CASE("An ensemble's checkpoint is read though a record is longer than the buffer") {
  ScratchFolder const folder;
  constexpr int size = io::InputFile::buffer_bytes / sizeof(double);
  io::EnsembleCheckpoint const written{.saved = {2, size, std::vector(size, 0.5)}};
  io::write_ensemble_checkpoint(folder.path("a"), written, {});
  CHECK(io::read_ensemble_checkpoint(folder.path("a"), {}).saved.records == written.saved.records);
}

TEST_CASE("An ensemble's checkpoint with an impossible number of bodies is refused") {
  ScratchFolder const folder;
  io::write_ensemble_checkpoint(folder.path("a"), {.saved = {GENERATE(-1, 65), 1, {0.5}}}, {});
  CHECK_THROWS_WITH(io::read_ensemble_checkpoint(folder.path("a"), {}),
                    ContainsSubstring("bodies"));
}

TEST_CASE("An event about an impossible body is refused") {
  ScratchFolder const folder;
  Event event{.kind = EventKind::transit, .body = GENERATE(-2, 64)};
  io::EventWriter writer(folder.path("a"), 1, 0, {});
  writer.append({&event, 1});
  writer.finish();
  CHECK_THROWS_WITH(io::EventReader(folder.path("a")).read(event), ContainsSubstring("damaged"));
}

}  // namespace
}  // namespace infall::test

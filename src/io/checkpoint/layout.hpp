#pragma once

#include <array>
#include <bit>
#include <stdexcept>
#include <string_view>

#include "io/checkpoint/checkpoint.hpp"
#include "io/file/input_file.hpp"

// A checkpoint's bytes: the header, and then each rank's particles in blocks.
namespace infall::io::checkpoint {

static_assert(std::endian::native == std::endian::little);

class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Record {
  std::array<double, 4> position_mass;
  std::array<double, 4> field;
  Vector3 velocity;
  double softening;
  std::uint64_t row;
  std::uint64_t id;
  std::uint64_t type;
};
static_assert(sizeof(Record) == checkpoint_bytes_per_particle);

/// A checksum follows each block of up to this many records.
inline constexpr std::uint64_t block_records = 8192;

/// How the particles are stored.
struct Stride {
  bool has_derivatives = false;  ///< Then they follow each record.
  std::uint64_t columns = 0;     ///< Then come this many doubles, in the order of their names.

  [[nodiscard]] std::uint64_t particle_bytes() const {
    static_assert(sizeof(SavedDerivatives) == 104);
    return sizeof(Record) + (has_derivatives ? sizeof(SavedDerivatives) : 0) +
           columns * sizeof(double);
  }
  [[nodiscard]] std::uint64_t part_bytes(std::uint64_t records) const {
    return records * particle_bytes() +
           (records + block_records - 1) / block_records * sizeof(std::uint64_t);
  }
};

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed);

/// A checkpoint without its particles.
struct Header {
  Checkpoint contents;
  std::vector<std::uint64_t> counts;  ///< Of the records in each part.
  std::uint64_t bytes = 0;
  /// With a block's offset, the seed of its checksum, so that no block passes in another's place.
  std::uint64_t seed = 0;
  Stride stride{};
};

std::string encode_header(Checkpoint const& checkpoint, std::vector<std::uint64_t> const& counts,
                          Stride stride);
std::uint64_t seed_of(std::string_view encoded_header);
/// Throws Damaged unless the header is whole and the file as long as it says.
Header read_header(InputFile& file);

}  // namespace infall::io::checkpoint

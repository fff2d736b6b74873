#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <infall/particles.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace infall::io {

/// Swaps the bytes of a number unless `order` is this machine's.
template <class Bits>
Bits reordered(Bits bits, std::endian order) {
  if (order == std::endian::native) return bits;
  if constexpr (sizeof(Bits) == 2) return __builtin_bswap16(bits);
  if constexpr (sizeof(Bits) == 4) return __builtin_bswap32(bits);
  if constexpr (sizeof(Bits) == 8) return __builtin_bswap64(bits);
}

template <class Number>
using BitsOf =
    std::conditional_t<sizeof(Number) == 8, std::uint64_t,
                       std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint16_t>>;

/// The number stored at `bytes`, which need not be aligned.
template <class Number>
Number decode(char const* bytes, std::endian order) {
  BitsOf<Number> bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  return std::bit_cast<Number>(reordered(bits, order));
}

/// What `decode` reads as `value`.
template <class Number>
BitsOf<Number> encode(Number value, std::endian order) {
  return reordered(std::bit_cast<BitsOf<Number>>(value), order);
}

/// A real of `width` 4 or 8 bytes.
inline double decode_real(char const* bytes, std::size_t width, std::endian order) {
  return width == 4 ? decode<float>(bytes, order) : decode<double>(bytes, order);
}

inline Vector3 decode_vector(char const* bytes, std::size_t width, std::endian order) {
  return {decode_real(bytes, width, order), decode_real(bytes + width, width, order),
          decode_real(bytes + 2 * width, width, order)};
}

/// Asks the system for large pages, since faults on small ones take longer than reading does.
void advise_large_pages(void* memory, std::size_t bytes);

/// Makes room for `count` values in each column.
template <class... Values>
void reserve_rows(std::size_t count, std::vector<Values>&... columns) {
  ((columns.reserve(count), advise_large_pages(columns.data(), count * sizeof(Values))), ...);
}

/// Much faster than `push_back`, which copies three numbers just stored as two wider ones.
inline void push_vector(std::vector<Vector3>& vectors, Vector3 const& vector) {
  auto const [x, y, z] = vector;
  Vector3& added = vectors.emplace_back();
  added[0] = x;
  added[1] = y;
  added[2] = z;
}

/// Refuses more than `max_particles` for each of so many ranks.
void check_particle_count(std::uint64_t count, int ranks = 1);

/// A regular file, read by offset. Reading past its end is an InputError.
class InputFile {
 public:
  /// How much readers hold of a file at a time.
  static constexpr std::size_t buffer_bytes = std::size_t{1} << 18;

  explicit InputFile(std::filesystem::path const& path);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<char> bytes);
  std::string read(std::uint64_t offset, std::size_t count);
  /// The first `count` bytes, or all of a shorter file.
  std::string head(std::size_t count);

  /// Calls `visit(char const* record)` for each of `count` records that start at `offset`.
  template <class Visit>
  void for_each_record(std::uint64_t offset, std::uint64_t count, std::size_t record_bytes,
                       Visit visit) {
    std::uint64_t const batch =
        std::min<std::uint64_t>(count, std::max<std::size_t>(buffer_bytes / record_bytes, 1));
    std::vector<char> buffer(batch * record_bytes);
    for (std::uint64_t first = 0; first < count; first += batch) {
      std::size_t const records = std::min(batch, count - first);
      read(offset + first * record_bytes, std::span(buffer).first(records * record_bytes));
      for (std::size_t k = 0; k < records; ++k) visit(&buffer[k * record_bytes]);
    }
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

}  // namespace infall::io

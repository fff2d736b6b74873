#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/file/input_file.hpp"

namespace infall::io {

/// The lines of a text file, ended by LF, CRLF or CR, after any UTF-8 byte-order mark.
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 16;

  explicit LineReader(InputFile& file) : file_(&file) { rewind(); }

  void rewind();
  /// Moves to `offset`, as if `lines_before` lines came before it.
  void seek(std::uint64_t offset, std::uint64_t lines_before);
  /// Of the next line in the file.
  [[nodiscard]] std::uint64_t position() const { return offset_ - (buffer_.size() - start_); }
  /// The view lasts until the next call.
  std::optional<std::string_view> next();
  /// Of the line last returned, from 1.
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }

 private:
  void refill();

  InputFile* file_;
  std::string buffer_;
  std::size_t start_ = 0;     ///< Of the next line in the buffer.
  std::uint64_t offset_ = 0;  ///< Of the buffer's end in the file.
  std::uint64_t line_number_ = 0;
};

}  // namespace infall::io

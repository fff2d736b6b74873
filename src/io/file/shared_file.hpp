#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/ranks/communicator.hpp"
#include "io/file/input_file.hpp"
#include "io/file/output_file.hpp"

namespace infall::io {

/// An OutputFile of which each rank writes its own parts. Failures throw Error.
class SharedFile {
 public:
  /// Collective.
  SharedFile(std::filesystem::path const& path, Communicator const& ranks);
  SharedFile(SharedFile const&) = delete;
  SharedFile& operator=(SharedFile const&) = delete;
  SharedFile(SharedFile&&) = delete;
  SharedFile& operator=(SharedFile&&) = delete;
  ~SharedFile();

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }
  [[nodiscard]] std::string const& temporary_path() const { return temporary_; }

  // These two do not communicate, so any thread may call them, and several may write.
  void write_at(std::uint64_t offset, std::string_view bytes);
  /// Waits for this rank's bytes to reach the disk. Nothing more can be written.
  void close();

  /// Collective. Closes the file if need be, and gives it its name.
  void commit();

 private:
  [[noreturn]] void fail(std::string_view remedy = {}) const;

  std::filesystem::path path_;
  Communicator ranks_;
  std::optional<OutputFile> owner_;  ///< On rank 0.
  std::string temporary_;
  int descriptor_ = -1;
};

/// A file, and after it any that go with it.
using SharedFiles = std::list<SharedFile>;

/// Gathers small values into large writes, at consecutive bytes of a file.
class ByteSink {
 public:
  ByteSink(SharedFile& file, std::uint64_t offset) : file_(&file), offset_(offset) {}

  void append(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > batch_bytes) flush();
    if (bytes.size() > batch_bytes) return write(bytes);
    buffer_.append(bytes);
  }
  template <class Value>
  void put(Value const& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    append({reinterpret_cast<char const*>(&value), sizeof(Value)});
  }
  /// `width` is 4 or 8 bytes.
  void put_real(double value, std::size_t width, std::endian order) {
    width == 4 ? put(encode(static_cast<float>(value), order)) : put(encode(value, order));
  }
  /// Must come last.
  void flush() {
    write(buffer_);
    buffer_.clear();
  }

 private:
  static constexpr std::size_t batch_bytes = std::size_t{1} << 20;

  void write(std::string_view bytes) {
    file_->write_at(offset_, bytes);
    offset_ += bytes.size();
  }

  SharedFile* file_;
  std::uint64_t offset_;
  std::string buffer_;
};

/// What is left for a rank to do once all have agreed on a file's layout. It calls neither MPI nor
/// HDF5, and refers to the file and the data that it was made from.
using WriteShare = std::function<void()>;

}  // namespace infall::io

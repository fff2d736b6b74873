#include "io/file/input_file.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "io/file/files_read.hpp"
#include "io/refuse.hpp"
#include "io/snapshot.hpp"

namespace infall::io {

void advise_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (std::align(page, page, memory, bytes) == nullptr) return;
  madvise(memory, bytes / page * page, MADV_HUGEPAGE);
#endif
}

void check_particle_count(std::uint64_t count, int ranks) {
  if (count <= max_particles * ranks) return;
  refuse("{} particles are past the limit of {} a rank; use more ranks", count, max_particles);
}

InputFile::InputFile(std::filesystem::path const& path) {
  std::error_code error;
  auto const status = std::filesystem::status(path, error);
  if (error) refuse("cannot open the file: {}", error.message());
  if (is_directory(status)) refuse("this is a folder; name a file in it");
  if (!is_regular_file(status)) refuse("this is a pipe or a device; save the data to a file first");
  stream_.open(path, std::ios::binary);
  if (!stream_) refuse("cannot open the file: {}", std::generic_category().message(errno));
  size_ = std::filesystem::file_size(path);
  FilesRead::note(path);
}

void InputFile::read(std::uint64_t offset, std::span<char> bytes) {
  if (offset + bytes.size() > size_) {
    refuse("the file is cut short: it has {} bytes and needs at least {}", size_,
           offset + bytes.size());
  }
  stream_.seekg(static_cast<std::streamoff>(offset));
  stream_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!stream_) refuse("reading failed after byte {}", offset);
}

std::string InputFile::read(std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  read(offset, std::span(bytes));
  return bytes;
}

std::string InputFile::head(std::size_t count) {
  return read(0, std::min<std::uint64_t>(count, size_));
}

}  // namespace infall::io

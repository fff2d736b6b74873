#include "io/file/line_reader.hpp"

#include "io/refuse.hpp"

namespace infall::io {
namespace {

/// Looks at a short stretch at a time, since a file may have none of either character.
std::size_t find_line_end(std::string_view text) {
  constexpr std::size_t stretch = 256;
  for (std::size_t start = 0; start < text.size(); start += stretch) {
    std::string_view const part = text.substr(start, stretch);
    std::size_t const feed = part.find('\n');
    std::size_t const end = std::min(feed, part.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

}  // namespace

void LineReader::rewind() { seek(file_->head(3) == "\xef\xbb\xbf" ? 3 : 0, 0); }

void LineReader::seek(std::uint64_t offset, std::uint64_t lines_before) {
  buffer_.clear();
  start_ = 0;
  offset_ = offset;
  line_number_ = lines_before;
}

void LineReader::refill() {
  std::size_t const count =
      std::min<std::uint64_t>(InputFile::buffer_bytes, file_->size() - offset_);
  buffer_.erase(0, start_);
  start_ = 0;
  buffer_.resize(buffer_.size() + count);
  file_->read(offset_, std::span(buffer_).last(count));
  offset_ += count;
}

std::optional<std::string_view> LineReader::next() {
  // The buffer always holds the longest line allowed and its ending, or the rest of the file.
  constexpr std::size_t window = max_line_bytes + 2;
  if (buffer_.size() - start_ < window && offset_ < file_->size()) refill();
  std::string_view const rest = std::string_view(buffer_).substr(start_, window);
  if (rest.empty()) return std::nullopt;

  std::string_view const line = rest.substr(0, find_line_end(rest));
  ++line_number_;
  if (line.size() > max_line_bytes) {
    refuse("line {} is past the limit of {} bytes; a table has one particle a line", line_number_,
           max_line_bytes);
  }
  std::size_t const ending = rest.substr(line.size()).starts_with("\r\n") ? 2 : 1;
  start_ += std::min(line.size() + ending, rest.size());
  return line;
}

}  // namespace infall::io

#include "io/line_reader.hpp"

#include "io/refuse.hpp"

namespace infall::io {

void LineReader::rewind() {
  buffer_.clear();
  start_ = 0;
  line_number_ = 0;
  offset_ = file_->head(3) == "\xef\xbb\xbf" ? 3 : 0;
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

  std::string_view line = rest.substr(0, rest.find('\n'));
  line = line.substr(0, line.find('\r'));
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

#include "io/table/npy.hpp"

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;
constexpr std::size_t max_columns = 4096;

struct Header {
  std::uint64_t data_offset = 0;
  std::endian order{};
  bool real = true;
  std::size_t item_bytes = 0;
  bool column_major = false;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

/// What follows `key` and its colon in the header, which is a Python dictionary.
std::string_view entry(std::string_view dictionary, std::string_view key) {
  std::size_t const colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) refuse("the .npy header is damaged: it has no {}", key);
  return trimmed(dictionary.substr(colon + 1));
}

void parse_type(std::string_view text, Header& header) {
  std::string_view const type = text.size() > 5 ? text.substr(2, 2) : "";
  bool const known = type == "f4" || type == "f8" || type == "i4" || type == "i8";
  if (!known || text[4] != text[0]) {
    refuse("the array's type is {}; save a plain array of float32 or float64",
           text.starts_with('[') ? "structured" : text.substr(0, text.find(',')).substr(0, 16));
  }
  header.order = text[1] == '>' ? std::endian::big : std::endian::little;
  header.real = type[0] == 'f';
  header.item_bytes = type[1] == '4' ? 4 : 8;
}

void parse_shape(std::string_view text, Header& header) {
  if (!text.starts_with('(')) refuse("the .npy header is damaged: its shape is not in brackets");
  std::string_view const shape = text.substr(0, text.find(')')).substr(1);
  std::vector<std::string_view> sizes;
  split_fields(shape, ',', sizes);
  auto const rows = sizes.size() == 2 ? parse_integer(sizes[0]) : std::nullopt;
  auto const columns = sizes.size() == 2 ? parse_integer(sizes[1]) : std::nullopt;
  if (!rows || !columns || *columns == 0 || *columns > max_columns) {
    refuse("the array's shape is {}; save one row a particle, with 3 to {} columns",
           in_quotes(shape), max_columns);
  }
  header.rows = *rows;
  header.columns = *columns;
}

Header read_header(InputFile& file, int ranks) {
  std::string const start = file.read(0, 12);
  int const version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) refuse("version {} of the .npy format is unknown", version);
  std::size_t const offset = version == 1 ? 10 : 12;
  std::size_t const length = version == 1 ? decode<std::uint16_t>(&start[8], std::endian::little)
                                          : decode<std::uint32_t>(&start[8], std::endian::little);
  if (length > max_header_bytes) refuse("the .npy header is damaged: it claims {} bytes", length);
  std::string const dictionary = file.read(offset, length);

  Header header{.data_offset = offset + length,
                .column_major = entry(dictionary, "fortran_order").starts_with("True")};
  parse_type(entry(dictionary, "descr"), header);
  parse_shape(entry(dictionary, "shape"), header);
  check_particle_count(header.rows, ranks);
  std::uint64_t const bytes = header.data_offset + header.rows * header.columns * header.item_bytes;
  if (bytes != file.size()) {
    refuse("the file {}: an array of {} x {} takes {} bytes, but it has {}",
           bytes > file.size() ? "is cut short" : "holds more than one array", header.rows,
           header.columns, bytes, file.size());
  }
  return header;
}

class NpyTable final : public Table {
 public:
  NpyTable(InputFile& file, Communicator const& ranks)
      : file_(&file),
        header_(read_header(file, ranks.size())),
        share_(own_share(header_.rows, ranks)),
        batch_rows_(InputFile::buffer_bytes / (header_.columns * header_.item_bytes)),
        row_stride_(header_.item_bytes * (header_.column_major ? 1 : header_.columns)),
        column_stride_(header_.item_bytes * (header_.column_major ? batch_rows_ : 1)),
        buffer_(InputFile::buffer_bytes),
        numbers_(batch_rows_ * header_.columns) {}

  [[nodiscard]] std::size_t width() const override { return header_.columns; }
  [[nodiscard]] std::uint64_t own_rows() const override { return share_.count; }

  void rewind() override { rows_seen_ = 0; }

  bool next() override {
    if (rows_seen_ == share_.count) return false;
    if (rows_seen_ == 0 || ++row_in_batch_ == batch_rows_) load_batch();
    ++rows_seen_;
    parsed_row_ = &numbers_[row_in_batch_ * header_.columns];
    return true;
  }

  double parse_number_at(std::size_t column) override { return parsed_row_[column]; }

  [[nodiscard]] std::optional<std::uint64_t> integer(std::size_t column) const override {
    if (header_.real || signed_integer(item(column)) < 0) return std::nullopt;
    return signed_integer(item(column));
  }

  [[nodiscard]] std::string where() const override {
    return fmt::format("row {}", share_.first + rows_seen_);
  }

 private:
  [[nodiscard]] char const* item(std::size_t column) const {
    return &buffer_[row_in_batch_ * row_stride_ + column * column_stride_];
  }

  [[nodiscard]] std::int64_t signed_integer(char const* bytes) const {
    return header_.item_bytes == 4 ? decode<std::int32_t>(bytes, header_.order)
                                   : decode<std::int64_t>(bytes, header_.order);
  }

  template <class Decode>
  void decode_batch(std::size_t rows, Decode decode_item) {
    for (std::size_t column = 0; column < header_.columns; ++column) {
      char const* const items = &buffer_[column * column_stride_];
      for (std::size_t row = 0; row < rows; ++row) {
        numbers_[row * header_.columns + column] = decode_item(items + row * row_stride_);
      }
    }
  }

  void load_batch() {
    std::size_t const rows = std::min(batch_rows_, share_.count - rows_seen_);
    std::size_t const bytes = rows * row_stride_;
    std::size_t const runs = header_.column_major ? header_.columns : 1;
    for (std::size_t run = 0; run < runs; ++run) {
      file_->read(
          header_.data_offset + (run * header_.rows + share_.first + rows_seen_) * row_stride_,
          std::span(buffer_).subspan(run * column_stride_, bytes));
    }
    if (!header_.real) {
      decode_batch(rows,
                   [&](char const* item) { return static_cast<double>(signed_integer(item)); });
    } else if (header_.item_bytes == 4) {
      decode_batch(
          rows, [order = header_.order](char const* item) { return decode<float>(item, order); });
    } else {
      decode_batch(
          rows, [order = header_.order](char const* item) { return decode<double>(item, order); });
    }
    row_in_batch_ = 0;
  }

  InputFile* file_;
  Header header_;
  Share share_;
  std::uint64_t batch_rows_;
  std::size_t row_stride_;
  std::size_t column_stride_;
  std::vector<char> buffer_;
  std::vector<double> numbers_;  ///< Of the buffer, row by row.
  std::uint64_t rows_seen_ = 0;
  std::uint64_t row_in_batch_ = 0;
};

/// Version 1.0, with the dictionary padded so that the data start at byte 128.
std::string header_bytes(std::uint64_t rows, std::size_t columns) {
  constexpr int dictionary_bytes = 118;
  std::string const dictionary =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {}), }}",
                  std::endian::native == std::endian::big ? '>' : '<', rows, columns);
  return std::string(magic) + std::string{1, 0, dictionary_bytes, 0} +
         fmt::format("{:<{}}\n", dictionary, dictionary_bytes - 1);
}

}  // namespace

bool is_npy(std::string_view head) { return head.starts_with(magic); }

std::unique_ptr<Table> open_npy(InputFile& file, Communicator const& ranks) {
  return together(ranks, [&] { return std::make_unique<NpyTable>(file, ranks); });
}

WriteShare prepare_npy(SharedFile& file, RowSource const& source, Communicator const& ranks) {
  Place const place = place_of(source.rows, ranks);
  std::string const header = header_bytes(place.total, source.header.size());

  return [&file, source, place, header, leads = ranks.rank() == 0] {
    if (leads) file.write_at(0, header);
    std::vector<double> values(source.header.size());
    ByteSink sink(file, header.size() + place.first * values.size() * sizeof(double));
    for (std::size_t row = 0; row < source.rows; ++row) {
      source.fill(row, values);
      for (double const value : values) sink.put(value);
    }
    sink.flush();
  };
}

}  // namespace infall::io

#include "io/text_table.hpp"

#include <algorithm>
#include <iterator>

#include "io/line_reader.hpp"
#include "io/refuse.hpp"
#include "io/text_fields.hpp"
#include "io/text_preamble.hpp"

namespace infall::io {
namespace {

/// Whether the comma in a number, as in 1,234, could be marking thousands.
bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  std::size_t const comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         parse_integer(number.substr(comma + 1));
}

class TextTable final : public Table {
 public:
  explicit TextTable(InputFile& file) : lines_(file), preamble_(read_preamble(lines_)) {}

  [[nodiscard]] std::size_t width() const override { return preamble_.width; }
  [[nodiscard]] std::vector<std::string> header() const override { return preamble_.header; }
  [[nodiscard]] double time() const override { return time_; }

  void rewind() override {
    lines_.rewind();
    row_ = 0;
    while (lines_.line_number() < preamble_.lines && lines_.next()) {
    }
  }

  bool next() override {
    while (auto const line = lines_.next()) {
      if (is_comment(*line)) continue;
      split_fields(*line, preamble_.separator, fields_);
      if (std::ranges::all_of(fields_, &std::string_view::empty)) continue;
      while (fields_.size() > width() && fields_.back().empty()) fields_.pop_back();
      ++row_;
      if (fields_.size() != width()) {
        refuse("{} has {} columns, but the table has {}; mend it, or start it with #", where(),
               fields_.size(), width());
      }
      return true;
    }
    check_row_count();
    check_decimal_commas();
    return false;
  }

  double number(std::size_t column) override {
    std::string_view const field = fields_[column];
    auto const value = parse_table_number(field);
    if (!value) {
      refuse("{}, column {}: {}; mend it, or skip the column with _ in --columns", where(),
             column + 1,
             field.empty() ? "the value is missing" : in_quotes(field) + " is not a number");
    }
    track_decimal_mark(field);
    return *value;
  }

  [[nodiscard]] std::optional<std::uint64_t> integer(std::size_t column) const override {
    return parse_integer(fields_[column]);
  }

  [[nodiscard]] std::string where() const override {
    if (row_ == lines_.line_number()) return fmt::format("row {}", row_);
    return fmt::format("row {} (line {})", row_, lines_.line_number());
  }

 private:
  void track_decimal_mark(std::string_view number) {
    if (number.find(',') != std::string_view::npos) {
      if (first_comma_.empty()) first_comma_ = in_quotes(number) + " in " + where();
      comma_is_decimal_ =
          comma_is_decimal_ || preamble_.separator == ';' || !may_group_thousands(number);
    } else if (first_point_.empty() && number.find('.') != std::string_view::npos) {
      first_point_ = in_quotes(number) + " in " + where();
    }
  }

  void check_decimal_commas() const {
    if (first_comma_.empty()) return;
    if (!first_point_.empty()) {
      refuse("{} has a comma and {} a point; use one decimal mark and no marks for thousands",
             first_comma_, first_point_);
    }
    if (!comma_is_decimal_) {
      refuse("the comma of {} may mark decimals or thousands; save the table with decimal points",
             first_comma_);
    }
  }

  void check_row_count() {
    auto const& numbers = preamble_.lone_numbers;
    if (numbers.empty()) return;
    auto const count = std::ranges::find(numbers, static_cast<double>(row_));
    if (count == numbers.end()) {
      refuse("the table is cut short or has stray lines: it starts with {}, but has {} rows",
             fmt::join(numbers, ", "), row_);
    }
    if (count + 1 != numbers.end()) time_ = numbers.back();
  }

  LineReader lines_;
  Preamble preamble_;
  std::vector<std::string_view> fields_;
  std::uint64_t row_ = 0;
  double time_ = 0;
  std::string first_comma_;
  std::string first_point_;
  bool comma_is_decimal_ = false;
};

}  // namespace

std::unique_ptr<Table> open_text_table(InputFile& file) {
  return std::make_unique<TextTable>(file);
}

void write_text_table(OutputFile& file, RowSource const& source, char separator) {
  std::string_view const between(&separator, 1);
  file.write(
      fmt::format("{}{}\n", separator == ' ' ? "# " : "", fmt::join(source.header, between)));
  std::vector<double> values(source.header.size());
  std::string line;
  for (std::size_t row = 0; row < source.rows; ++row) {
    source.fill(row, values);
    line.clear();
    fmt::format_to(std::back_inserter(line), "{}\n", fmt::join(values, between));
    file.write(line);
  }
}

}  // namespace infall::io

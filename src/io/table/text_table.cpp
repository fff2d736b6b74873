#include "io/table/text_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "io/file/line_reader.hpp"
#include "io/particles/edit.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/table/text_preamble.hpp"

namespace infall::io {
namespace {

/// Whether the comma in a number, as in 1,234, could be marking thousands.
bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  std::size_t const comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         parse_integer(number.substr(comma + 1));
}

/// Whether a row's first cell is the label that a spreadsheet gives a row of totals.
bool is_summary(std::string_view label) {
  constexpr std::array<std::string_view, 5> labels{"total", "totals", "sum", "mean", "average"};
  return std::ranges::count(labels, lower_case(label)) > 0;
}

class TextTable final : public Table {
 public:
  TextTable(InputFile& file, Communicator const& ranks)
      : lines_(file), preamble_(together(ranks, [&] { return read_preamble(lines_); })) {
    ranks.together([&] { count_own_rows(file.size(), ranks); });
    lines_before_ = preamble_.lines + place_of(lines_.line_number(), ranks).first;
    rows_ = place_of(own_rows_, ranks);
    numbers_.resize(preamble_.width);
  }

  [[nodiscard]] std::size_t width() const override { return preamble_.width; }
  [[nodiscard]] std::vector<std::string> header() const override { return preamble_.header; }
  [[nodiscard]] std::uint64_t own_rows() const override { return own_rows_; }

  void finish(Communicator const& ranks) override {
    first_comma_ = first_text(first_comma_, ranks);
    first_point_ = first_text(first_point_, ranks);
    comma_is_decimal_ = ranks.any(comma_is_decimal_);
    check_row_count();
    check_decimal_commas();
  }

  void describe(Snapshot& snapshot, Communicator const& ranks) const override {
    if (snapshot.time == 0) snapshot.time = preamble_.time.value_or(0);
    Particles& particles = snapshot.particles;
    if (preamble_.offset) {
      translate(particles.positions, preamble_.offset->position);
      translate(particles.velocities, preamble_.offset->velocity);
      snapshot.unsupported_physics = "another code's external potential";
    }
    // McLuster names the same units when it writes N-body ones, in which the mass is 1.
    if (preamble_.is_mcluster &&
        ranks.sum(std::reduce(particles.masses.begin(), particles.masses.end())) < 2) {
      snapshot.units.reset();
      snapshot.gravitational_constant.reset();
    }
  }

  void rewind() override {
    lines_.seek(begin_, lines_before_);
    row_ = rows_.first;
  }

  bool next() override {
    while (auto const line = next_own_line()) {
      fields_.resize(width());
      bool const is_plain = parse_plain_row(*line, preamble_.separator, fields_, numbers_);
      if (!is_plain && !split_row(*line)) {
        check_same_epoch(*line);
        continue;
      }
      // The first decimal point must be seen where it is.
      bool const is_news = first_point_.empty() && line->find('.') != std::string_view::npos;
      parsed_row_ = is_plain && !is_news ? numbers_.data() : nullptr;
      while (fields_.size() > width() && fields_.back().empty()) fields_.pop_back();
      ++row_;
      if (!is_plain && is_summary(fields_.front())) {
        refuse("{} sums up the others, and is not a particle; remove it, or start it with #",
               where());
      }
      if (fields_.size() != width()) {
        refuse("{} has {} columns, but the table has {}; mend it, or start it with #", where(),
               fields_.size(), width());
      }
      return true;
    }
    return false;
  }

  double parse_number_at(std::size_t column) override {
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

  std::optional<double> number_if_any(std::size_t column) override {
    return parse_table_number(fields_[column]);
  }

  [[nodiscard]] std::optional<std::uint64_t> integer(std::size_t column) const override {
    return parse_integer(fields_[column]);
  }

  [[nodiscard]] std::string where() const override {
    if (row_ == lines_.line_number()) return fmt::format("row {}", row_);
    return fmt::format("row {} (line {})", row_, lines_.line_number());
  }

 private:
  std::optional<std::string_view> next_own_line() {
    return lines_.position() < end_ ? lines_.next() : std::nullopt;
  }

  /// False for a comment or a line of empty fields.
  bool split_row(std::string_view line) {
    if (is_comment(line)) return false;
    split_fields(line, preamble_.separator, fields_);
    return !std::ranges::all_of(fields_, &std::string_view::empty);
  }

  /// Finds this rank's bytes, and leaves the number of their lines in `lines_`.
  void count_own_rows(std::uint64_t file_bytes, Communicator const& ranks) {
    lines_.rewind();
    while (lines_.line_number() < preamble_.lines && lines_.next()) {
    }
    Share const bytes = own_share(file_bytes - lines_.position(), ranks);
    begin_ = lines_.position() + bytes.first;
    end_ = begin_ + bytes.count;
    try {
      if (bytes.first > 0) {
        lines_.seek(begin_ - 1, 0);
        lines_.next();
        begin_ = lines_.position();
      }
      lines_.seek(begin_, 0);
      while (auto const line = next_own_line()) {
        std::string_view const text = trimmed(*line);
        bool const starts_number = !text.empty() && text.front() >= '-' && text.front() <= '9';
        if (starts_number || split_row(*line)) ++own_rows_;
      }
      // NOLINTNEXTLINE(bugprone-empty-catch)
    } catch (InputError const&) {
      // Reading the rows meets the same fault, and by then knows the number of its line.
    }
  }

  void check_same_epoch(std::string_view comment) const {
    auto const time = time_in_remark(comment);
    if (!time || time == preamble_.time || row_ == rows_.total) return;
    refuse("the table holds several epochs: line {} starts one at time {}; keep the rows of one",
           lines_.line_number(), *time);
  }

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
    auto const count =
        std::ranges::find(numbers, static_cast<double>(rows_.total), &LoneNumber::value);
    if (count == numbers.end()) {
      std::vector<double> values(numbers.size());
      std::ranges::transform(numbers, values.begin(), &LoneNumber::value);
      refuse("the table is cut short or has stray lines: it starts with {}, but has {} rows",
             fmt::join(values, ", "), rows_.total);
    }
    if (count + 1 != numbers.end()) {
      preamble_.time = numbers.back().value;
    } else if (count != numbers.begin() && !count[-1].is_integer) {
      preamble_.time = count[-1].value;
    }
  }

  LineReader lines_;
  Preamble preamble_;
  std::vector<std::string_view> fields_;
  std::vector<double> numbers_;  ///< Of the fields, if the row is plain.
  // This rank has the lines that start from the one offset up to the other.
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t lines_before_ = 0;
  std::uint64_t own_rows_ = 0;
  Place rows_;
  std::uint64_t row_ = 0;
  std::string first_comma_;
  std::string first_point_;
  bool comma_is_decimal_ = false;
};

template <class Visit>
void for_each_line(RowSource const& source, char separator, Visit visit) {
  std::vector<double> values(source.header.size());
  fmt::memory_buffer line;
  for (std::size_t row = 0; row < source.rows; ++row) {
    source.fill(row, values);
    line.clear();
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (auto const ids = source.id_columns.find(k); ids != source.id_columns.end()) {
        fmt::format_to(fmt::appender(line), "{}", ids->second(row));
      } else {
        fmt::format_to(fmt::appender(line), "{}", values[k]);
      }
      line.push_back(separator);
    }
    line[line.size() - 1] = '\n';
    visit(std::string_view(line.data(), line.size()));
  }
}

}  // namespace

std::unique_ptr<Table> open_text_table(InputFile& file, Communicator const& ranks) {
  return std::make_unique<TextTable>(file, ranks);
}

WriteShare prepare_text_table(SharedFile& file, RowSource const& source, char separator,
                              Communicator const& ranks, std::string const& footer) {
  std::string const header = fmt::format("{}{}\n", separator == ' ' ? "# " : "",
                                         fmt::join(source.header, std::string_view(&separator, 1)));
  // Formatting twice saves holding the text. No offset depends on the last rank's length.
  std::uint64_t bytes = 0;
  if (ranks.rank() + 1 < ranks.size()) {
    for_each_line(source, separator, [&](std::string_view line) { bytes += line.size(); });
  }
  std::uint64_t const offset = header.size() + place_of(bytes, ranks).first;

  std::string const ending = ranks.rank() + 1 == ranks.size() ? footer : "";
  return [&file, source, separator, header, ending, offset, leads = ranks.rank() == 0] {
    if (leads) file.write_at(0, header);
    ByteSink sink(file, offset);
    for_each_line(source, separator, [&](std::string_view line) { sink.append(line); });
    sink.append(ending);
    sink.flush();
  };
}

}  // namespace infall::io

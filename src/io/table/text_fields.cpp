#include "io/table/text_fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace infall::io {
namespace {

/// DOS programs end a file with the character 0x1a.
bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\x1a'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower;
  for (unsigned char const letter : text) lower += static_cast<char>(std::tolower(letter));
  return lower;
}

bool is_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  text = trimmed(text);
  if (text.starts_with('%') || text.starts_with('!')) return true;
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](char const* error) { return text.starts_with(error); });
}

void split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  bool const by_blanks = separator == ' ';
  auto const separates = [&](char letter) {
    return by_blanks ? is_blank(letter) : letter == separator;
  };
  for (std::size_t start = 0; start <= line.size();) {
    while (start < line.size() && is_blank(line[start]) && (by_blanks || !separates(line[start]))) {
      ++start;
    }
    std::string_view const rest = line.substr(start);
    if (rest.starts_with("# ") || (by_blanks && (rest.empty() || is_comment(rest)))) return;

    std::size_t end = start;
    // A doubled quote within a quoted field closes it and opens it again.
    while (end < line.size() && line[end] == '"') {
      end = std::min(line.find('"', end + 1), line.size() - 1) + 1;
    }
    while (end < line.size() && !separates(line[end])) ++end;

    std::string_view field = trimmed(line.substr(start, end - start));
    if (!by_blanks && !field.starts_with('"')) field = trimmed(field.substr(0, field.find(" #")));
    if (field.size() >= 2 && (field.front() == '"' || field.front() == '\'') &&
        field.back() == field.front()) {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    fields.push_back(field);
    start = end + 1;
  }
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  char const* const first = text.data();
  char const* const last = first + text.size();
  auto const [end, error] = fast_float::from_chars(first, last, value);
  if (error == std::errc::invalid_argument || end != last) return std::nullopt;
  return value;
}

std::optional<double> parse_table_number(std::string_view text) {
  if (auto const value = parse_number(text)) return value;
  std::string plain(text);
  for (char& letter : plain) {
    if (letter == 'D' || letter == 'd') letter = 'e';
    if (letter == ',') letter = '.';
  }
  if (auto const value = parse_number(plain)) return value;

  // Fortran drops the letter from an exponent of three digits.
  if (plain.size() < 6 || plain.find('.') == std::string::npos) return std::nullopt;
  std::size_t const sign = plain.size() - 4;
  if (plain[sign] != '-' && plain[sign] != '+') return std::nullopt;
  return parse_number(plain.insert(sign, "e"));
}

bool parse_plain_row(std::string_view line, char separator, std::span<std::string_view> fields,
                     std::span<double> numbers) {
  char const* next = line.data();
  char const* const last = next + line.size();
  auto const skip_blanks = [&] {
    while (next != last && is_blank(*next) && (separator == ' ' || *next != separator)) ++next;
  };
  for (std::size_t k = 0; k < fields.size(); ++k) {
    char const* const previous_end = next;
    skip_blanks();
    if (k > 0 && separator == ' ' && next == previous_end) return false;
    if (k > 0 && separator != ' ') {
      if (next == last || *next != separator) return false;
      ++next;
      skip_blanks();
    }
    auto const [end, error] = fast_float::from_chars(next, last, numbers[k]);
    if (error != std::errc{}) return false;
    fields[k] = {next, end};
    next = end;
  }
  skip_blanks();
  return next == last;
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  std::uint64_t value = 0;
  char const* const first = text.data();
  char const* const last = first + text.size();
  auto const [end, error] = std::from_chars(first, last, value);
  if (error != std::errc{} || end != last) return std::nullopt;
  return value;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace infall::io

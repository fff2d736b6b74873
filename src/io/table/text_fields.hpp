#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace infall::io {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Whether `text` starts with #, % or !, other than as a spreadsheet's error such as #N/A.
bool is_comment(std::string_view text);

/// Replaces `fields` by those of `line`, without blanks or quotes around them, up to a comment that
/// starts with #. The separator ' ' stands for any run of spaces and tabs.
void split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// A number as C writes it, correctly rounded.
std::optional<double> parse_number(std::string_view text);

/// Also a number as Fortran or a spreadsheet writes it: 1.0D+03, 1.0-103, 0,5.
std::optional<double> parse_table_number(std::string_view text);

/// The common case of the last three at once: fills `fields` and `numbers`, which are equally long,
/// if `line` is just so many numbers as C writes them.
bool parse_plain_row(std::string_view line, char separator, std::span<std::string_view> fields,
                     std::span<double> numbers);

/// Digits only.
std::optional<std::uint64_t> parse_integer(std::string_view text);

/// A user's text as a message shows it: in quotes, on one line, and shortened.
std::string in_quotes(std::string_view text);

}  // namespace infall::io

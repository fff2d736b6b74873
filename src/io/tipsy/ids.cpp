#include "io/tipsy/ids.hpp"

#include "io/file/input_file.hpp"
#include "io/file/line_reader.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

/// A 32-bit count and then ids of 4 or 8 bytes. False if the file is not that.
bool read_binary_ids(InputFile& file, std::uint64_t total, Share const& share,
                     std::vector<std::uint64_t>& ids) {
  std::size_t const width = file.size() == 4 + 4 * total ? 4 : 8;
  if (file.size() != 4 + width * total) return false;
  std::string const head = file.head(4);
  for (auto const order : {std::endian::big, std::endian::little}) {
    if (decode<std::uint32_t>(head.data(), order) != total) continue;
    file.for_each_record(4 + share.first * width, share.count, width, [&](char const* id) {
      ids.push_back(width == 4 ? decode<std::uint32_t>(id, order)
                               : decode<std::uint64_t>(id, order));
    });
    return true;
  }
  return false;
}

void read_text_ids(InputFile& file, std::uint64_t total, Share const& share,
                   std::vector<std::uint64_t>& ids) {
  LineReader lines(file);
  auto const next = [&] {
    while (auto const line = lines.next()) {
      if (!trimmed(*line).empty()) return trimmed(*line);
    }
    refuse("it is cut short");
  };
  // Some writers follow the count with those of gas and stars.
  std::string_view const count = next();
  if (parse_integer(count.substr(0, count.find_first_of(" \t"))) != total) {
    refuse("it does not hold {} ids", total);
  }
  for (std::uint64_t row = 0; row < share.first; ++row) next();
  while (ids.size() < share.count) {
    std::string_view const text = next();
    auto const id = parse_integer(text);
    if (!id) refuse("{} in line {} is not an id", in_quotes(text), lines.line_number());
    ids.push_back(*id);
  }
}

}  // namespace

std::vector<std::uint64_t> read_iord(std::filesystem::path const& path, std::uint64_t total,
                                     Share const& share) {
  try {
    InputFile file(path);
    std::vector<std::uint64_t> ids;
    reserve_rows(share.count, ids);
    if (!read_binary_ids(file, total, share, ids)) read_text_ids(file, total, share, ids);
    return ids;
  } catch (InputError const& error) {
    refuse("{}: {}; mend it, or remove it to number the rows from 0", path.filename().string(),
           error.what());
  }
}

}  // namespace infall::io

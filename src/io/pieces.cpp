#include "io/pieces.hpp"

#include <numeric>

#include "io/input_file.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

namespace fs = std::filesystem;

/// The number in `base.3` or `base.3.hdf5`.
std::optional<std::int64_t> piece_number(fs::path const& name) {
  std::string const extension = name.extension().string();
  bool const numbered = extension.size() > 1 && extension.size() < 10 &&
                        extension.find_first_not_of("0123456789", 1) == std::string::npos;
  if (!numbered) return std::nullopt;
  return std::stoll(extension.substr(1));
}

fs::path sibling(fs::path path, std::int64_t number) {
  if (piece_number(path)) return path.replace_extension(std::to_string(number));
  fs::path const extension = path.extension();
  return path.replace_extension().replace_extension(std::to_string(number)) += extension;
}

std::uint64_t sum(std::vector<std::uint64_t> const& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

}  // namespace

Pieces find_pieces(fs::path const& path, std::function<PieceHeader(fs::path const&)> const& inspect,
                   std::vector<std::string>& notes) {
  PieceHeader const named = inspect(path);
  auto const number = piece_number(path) ? piece_number(path) : piece_number(path.stem());
  // Hand-made initial conditions often leave junk in the number of files.
  bool const holds_all = !number && sum(named.counts) == sum(named.totals);
  Pieces pieces;
  if (named.files <= 1 || holds_all) {
    pieces = {{path}, sum(named.counts)};
  } else {
    if (!number || *number >= named.files) {
      refuse("this is one of {} pieces; keep them together, numbered as in NAME.0 or NAME.0.hdf5",
             named.files);
    }
    for (std::int64_t k = 0; k < named.files; ++k) {
      fs::path const piece = sibling(path, k);
      try {
        PieceHeader const header = inspect(piece);
        if (header.time != named.time || header.files != named.files) {
          refuse("it belongs to another snapshot, at time {}", header.time);
        }
        pieces.count += sum(header.counts);
      } catch (InputError const& error) {
        refuse("all {} pieces are needed, but {}: {}", named.files, piece.string(), error.what());
      }
      pieces.paths.push_back(piece);
    }
    notes.push_back(fmt::format("read all {} pieces of the snapshot", named.files));
  }
  check_particle_count(pieces.count);
  if (auto const total = sum(named.totals); total != 0 && total != pieces.count) {
    notes.push_back(fmt::format("the header's total is {}, but the snapshot holds {} particles",
                                total, pieces.count));
  }
  return pieces;
}

}  // namespace infall::io

#include "io/file/pieces.hpp"

#include <numeric>

#include "io/file/input_file.hpp"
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

void add_slices(std::vector<Slice>& slices, std::size_t piece, PieceHeader const& header) {
  for (std::size_t type = 0; type < header.counts.size(); ++type) {
    std::uint64_t const count = header.counts[type];
    if (count > 0) slices.push_back({piece, type, count, {0, count}});
  }
}

}  // namespace

fs::path existing_piece(fs::path const& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) return path;
  fs::path const numbered = fs::path(path).replace_extension(".0") += path.extension();
  for (fs::path const& piece : {fs::path(path) += ".0", fs::path(path) += ".0.hdf5", numbered}) {
    if (fs::exists(piece, ignored)) return piece;
  }
  return path;
}

std::vector<Slice> Pieces::first_slices() const {
  std::vector<Slice> firsts;
  for (Slice const& slice : slices) {
    if (std::ranges::count(firsts, slice.type, &Slice::type) == 0) firsts.push_back(slice);
  }
  return firsts;
}

std::vector<Slice> Pieces::slices_of(Share const& share) const {
  std::vector<Slice> parts;
  std::uint64_t first = 0;
  for (Slice slice : slices) {
    slice.rows = overlap({first, slice.stored}, share);
    if (slice.rows.count > 0) parts.push_back(slice);
    first += slice.stored;
  }
  return parts;
}

Pieces find_pieces(fs::path const& path, std::function<PieceHeader(fs::path const&)> const& inspect,
                   std::vector<std::string>& notes, Communicator const& ranks) {
  PieceHeader const named = together(ranks, [&] { return inspect(path); });
  auto const number = piece_number(path) ? piece_number(path) : piece_number(path.stem());
  // Hand-made initial conditions often leave junk in the number of files.
  bool const holds_all = !number && sum(named.counts) == sum(named.totals);
  Pieces pieces;
  if (named.files <= 1 || holds_all) {
    pieces.paths = {path};
    add_slices(pieces.slices, 0, named);
  } else {
    if (!number || *number >= named.files) {
      refuse("this is one of {} pieces; keep them together, numbered as in NAME.0 or NAME.0.hdf5",
             named.files);
    }
    Share const own = own_share(named.files, ranks);
    ranks.together([&] {
      for (std::uint64_t k = own.first; k < own.first + own.count; ++k) {
        fs::path const piece = sibling(path, k);
        try {
          PieceHeader const header = inspect(piece);
          if (header.time != named.time || header.files != named.files) {
            refuse("it belongs to another snapshot, at time {}", header.time);
          }
          add_slices(pieces.slices, k, header);
        } catch (InputError const& error) {
          refuse("all {} pieces are needed, but {}: {}", named.files, piece.string(), error.what());
        }
      }
    });
    pieces.slices = ranks.concatenate(pieces.slices);
    for (std::int64_t k = 0; k < named.files; ++k) pieces.paths.push_back(sibling(path, k));
    notes.push_back(fmt::format("read all {} pieces of the snapshot", named.files));
  }
  for (Slice const& slice : pieces.slices) {
    check_particle_count(slice.stored, ranks.size());
    pieces.count += slice.stored;
  }
  check_particle_count(pieces.count, ranks.size());
  if (auto const total = sum(named.totals); total != 0 && total != pieces.count) {
    notes.push_back(fmt::format("the header's total is {}, but the snapshot holds {} particles",
                                total, pieces.count));
  }
  return pieces;
}

}  // namespace infall::io

// Runs on any number of ranks. Each compares its share with what one process makes of the same
// file.

#include <thread>

#include "io/foreign_file.hpp"
#include "io/particles/carried_fields.hpp"
#include "io/particles/edit.hpp"
#include "io/particles/join.hpp"
#include "io/read.hpp"
#include "io/write.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

Communicator const& all_ranks() {
  static Communicator const& ranks = []() -> Communicator const& {
    Communicator const& world = Communicator::world();
    std::atexit([] { Communicator::finish(); });
    return world;
  }();
  return ranks;
}

/// Rank 0's scratch folder, which lasts until all ranks are done with it.
class CommonFolder {
 public:
  CommonFolder() : path_(own_.path()) { all_ranks().broadcast(path_); }
  ~CommonFolder() { all_ranks().barrier(); }

  [[nodiscard]] std::string path(std::string const& name) const { return path_ + name; }
  /// Has rank 0 alone make a file, and returns its path.
  template <class Make>
  std::string make(std::string const& name, Make const& work) const {
    all_ranks().together([&] {
      if (all_ranks().rank() == 0) work(path(name));
    });
    return path(name);
  }

 private:
  ScratchFolder own_;
  std::string path_;
};

/// These rows of a set with mixed types, long ids and a gas's density.
Snapshot mixed_rows(Share const& rows) {
  Snapshot snapshot{.time = 2, .fields = {{"Density", 0}}};
  Particles& particles = snapshot.particles;
  for (std::uint64_t row = rows.first; row < rows.first + rows.count; ++row) {
    auto const x = static_cast<double>(row);
    particles.positions.push_back({x, -x / 3, 2});
    particles.velocities.push_back({1, x / 7, -1});
    particles.masses.push_back(row % 5 == 1 ? 0.5 : x + 1);
    particles.softenings.push_back(x / 8);
    particles.ids.push_back((std::uint64_t{1} << 60) - 7 * row);
    particles.types.push_back(std::array<std::uint8_t, 5>{0, 2, 4, 0, 1}[row % 5]);
    if (particles.types.back() == 0) snapshot.fields[0].append(static_cast<float>(row + 1));
  }
  return snapshot;
}

Share own_rows(std::uint64_t total) {
  return share_of(total, all_ranks().rank(), all_ranks().size());
}

void check_shares(Snapshot share, Snapshot whole) {
  Communicator const& ranks = all_ranks();
  io::make_explicit(share, ranks);
  io::make_explicit(whole, {});
  CHECK((ranks.concatenate(share.particles.positions) == whole.particles.positions));
  CHECK((ranks.concatenate(share.particles.velocities) == whole.particles.velocities));
  CHECK((ranks.concatenate(share.particles.masses) == whole.particles.masses));
  CHECK((ranks.concatenate(share.particles.softenings) == whole.particles.softenings));
  CHECK((ranks.concatenate(share.particles.ids) == whole.particles.ids));
  CHECK((ranks.concatenate(share.particles.types) == whole.particles.types));
  REQUIRE(share.fields.size() == whole.fields.size());
  for (std::size_t k = 0; k < whole.fields.size(); ++k) {
    CHECK((ranks.concatenate(share.fields[k].bytes) == whole.fields[k].bytes));
  }
  CHECK(share.notes == whole.notes);
  CHECK(share.time == whole.time);
}

TEST_CASE("Every format has the same bytes and gives the same rows on any number of ranks") {
  CommonFolder const folder;
  auto const format =
      *io::named<io::OutputFormat>(GENERATE(from_range(io::names<io::OutputFormat>)));
  std::uint64_t const total = GENERATE(0, 2, 103);
  CAPTURE(io::name_of(format), total);
  std::string const alone = folder.make("alone", [&](std::string const& path) {
    io::write_snapshot({path, format}, mixed_rows({0, total}));
  });

  Snapshot const own = mixed_rows(own_rows(total));
  io::PendingSnapshot pending({folder.path("shared"), format}, own, all_ranks());
  std::thread([&] { pending.write(); }).join();
  CHECK_FALSE(std::filesystem::exists(folder.path("shared")));
  pending.commit();
  CHECK((contents(folder.path("shared")) == contents(alone)));

  Snapshot const share = io::read_snapshot(folder.path("shared"), "", all_ranks());
  Snapshot const whole = io::read_snapshot(folder.path("shared"));
  CHECK(share.total == total);
  CHECK(share.has.softenings == whole.has.softenings);
  if (whole.format != "text") {
    CHECK(share.first_row == own_rows(total).first);
    CHECK(share.particles.size() == own_rows(total).count);
  }
  if (format == io::OutputFormat::tipsy && total > 0) {
    CHECK(contents(folder.path("shared.iord")) == contents(alone + ".iord"));
  }
  check_shares(share, whole);
}

TEST_CASE("Pieces are divided between the ranks as one list of rows") {
  CommonFolder const folder;
  for (std::uint64_t piece = 0; piece < 3; ++piece) {
    folder.make("snap." + std::to_string(piece) + ".hdf5", [&](std::string const& path) {
      io::write_snapshot({path}, mixed_rows({10 * piece, 9 * piece}));
      ForeignFile(path).set("Header", "NumFilesPerSnapshot", {3});
    });
  }
  Snapshot const share = io::read_snapshot(folder.path("snap"), "", all_ranks());
  CHECK(share.total == 27);
  check_shares(share, io::read_snapshot(folder.path("snap.0.hdf5")));
}

TEST_CASE("A table gives the same rows or the same error, wherever it is divided") {
  CommonFolder const folder;
  std::string const ending = GENERATE("\n", "\r\n", "\r");
  std::string const last = GENERATE("9 1 1 1 1 1 1 1", "-1 1 1 1 1 1 1 1", "9 1 1,5 1 1 1 1 1",
                                    "9 1 1 1", "9 1 1 nan 1 1 1 1");
  for (std::size_t padding = 0; padding < 6; ++padding) {
    std::string const path = folder.make("table", [&](std::string const& name) {
      std::ofstream file(name, std::ios::binary);
      file << "A title" << ending << "3 2 -1 0 0 0 0 0.5" << ending << ending << "# 1 2 3" << ending
           << "4 1 0 1 0 0 0 0" << ending << last << std::string(3 * padding, ' ');
    });
    std::string refusal;
    Snapshot whole;
    try {
      whole = io::read_snapshot(path);
    } catch (InputError const& error) {
      refusal = error.what();
    }
    if (refusal.empty()) {
      check_shares(io::read_snapshot(path, "", all_ranks()), whole);
    } else {
      CHECK_THROWS_WITH(io::read_snapshot(path, "", all_ranks()), refusal);
    }
    all_ranks().barrier();
  }
}

TEST_CASE("Joined snapshots follow one another over the ranks") {
  Snapshot share = mixed_rows(own_rows(20));
  CHECK(io::join(share, mixed_rows({20 + own_rows(31).first, own_rows(31).count}), all_ranks())
            .empty());
  check_shares(share, mixed_rows({0, 51}));

  CHECK(io::join(share, mixed_rows(own_rows(2)), all_ranks()).size() == 1);
  std::vector<std::uint64_t> const ids = all_ranks().concatenate(share.particles.ids);
  CHECK(ids.at(51) == ids.at(0) + 8);
  CHECK(ids.at(52) == ids.at(0) + 1);
}

TEST_CASE("Carried fields find their particles after some have left and the rest have moved") {
  Snapshot input = mixed_rows(own_rows(50));
  io::CarriedFields const carried(input);
  carried.attach(input, all_ranks());
  check_shares(input, mixed_rows({0, 50}));

  Snapshot later = mixed_rows({13 + own_rows(31).first, own_rows(31).count});
  later.fields.clear();
  carried.attach(later, all_ranks());
  check_shares(later, mixed_rows({13, 31}));
}

TEST_CASE("A value that one rank cannot write stops all, and leaves no file") {
  CommonFolder const folder;
  Snapshot share = mixed_rows(own_rows(20));
  if (all_ranks().rank() == all_ranks().size() - 1) share.particles.masses.back() = 1e40;
  CHECK_THROWS_WITH(
      io::write_snapshot({folder.path("a"), io::OutputFormat::tipsy}, share, all_ranks()),
      ContainsSubstring("the mass 1e+40 does not fit"));
  CHECK(std::filesystem::is_empty(folder.path("")));
}

}  // namespace
}  // namespace infall::test

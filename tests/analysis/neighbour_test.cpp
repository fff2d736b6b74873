#include <infall/error.hpp>
#include <map>

#include "analysis/clouds.hpp"
#include "core/runtime.hpp"
#include "support/catch.hpp"
#include "tree/neighbour_search.hpp"

namespace infall::test {
namespace {

std::vector<int> rows_of(NeighbourCells const& cells) {
  std::vector<int> rows(cells.count);
  copy_to_host({}, rows.data(), cells.rows, rows.size() * sizeof(int));
  return rows;
}

/// The blocks of a search put together, with rows and columns in input order.
struct Collected {
  NeighbourTree const* tree;
  int block_entries;
  std::vector<int> input_rows = rows_of(tree->cells());
  std::vector<std::map<int, double>> rows = decltype(rows)(input_rows.size());
  std::vector<double> first_values = std::vector<double>(input_rows.size());

  void operator()(NeighbourRows const& block) {
    std::vector<int> offsets(block.rows.count + 1);
    std::vector<int> columns(block.entry_count);
    std::vector<double> values(block.entry_count);
    copy_to_host({}, offsets.data(), block.offsets, offsets.size() * sizeof(int));
    copy_to_host({}, columns.data(), block.columns, columns.size() * sizeof(int));
    copy_to_host({}, values.data(), block.values, values.size() * sizeof(double));
    REQUIRE(offsets.back() == block.entry_count);
    REQUIRE((block.entry_count <= block_entries || block.rows.count == 1));
    for (int k = 0; k < block.rows.count; ++k) {
      int const row = input_rows.at(block.rows.first + k);
      first_values[row] = values.at(offsets[k]);
      for (int entry = offsets[k]; entry < offsets[k + 1]; ++entry) {
        rows[row][input_rows.at(columns[entry])] = values[entry];
      }
    }
  }
};

bool agree(double found, double exact) { return std::abs(found - exact) <= 1e-6 * exact; }

TEST_CASE("Both searches find what brute force does") {
  std::string const kind = GENERATE("uniform", "cusp", "heaps", "line", "clumps", "outlier");
  int const count = GENERATE(1, 2, 17, 800);
  PeriodicBox const box = GENERATE(PeriodicBox(), PeriodicBox(uneven_box));
  CAPTURE(kind, count, box.has_value());
  Particles const particles = cloud(kind, count);
  Exec const exec = start_runtime();
  NeighbourTree const tree(exec, particles, box);

  constexpr int wanted = 13;
  // The larger set's is short, for speed. The other's is past half of the box.
  double const radius = count > 100 ? 0.083 : 0.71;
  // So small that the matrices come in several blocks, and the small set's rows outgrow one.
  int const block_entries = count > 100 ? 5000 : 12;
  Collected nearest{&tree, block_entries};
  Collected within{&tree, block_entries};
  find_nearest(exec, tree.cells(), wanted, std::ref(nearest), block_entries);
  find_within(exec, tree.cells(), radius, std::ref(within), block_entries);

  int wrong_nearest = 0;
  int wrong_within = 0;
  for (int row = 0; row < count; ++row) {
    std::vector<double> const exact = distances_from(particles, row, box);
    std::vector<double> found;
    for (auto const& [column, distance] : nearest.rows[row]) {
      found.push_back(distance);
      if (!agree(distance, exact[column])) ++wrong_nearest;
    }
    found = sorted(found);
    if (std::ssize(found) != std::min(wanted, count) || nearest.first_values[row] != found.back() ||
        !std::equal(found.begin(), found.end(), sorted(exact).begin(), agree)) {
      ++wrong_nearest;
    }
    for (int column = 0; column < count; ++column) {
      bool const is_listed = within.rows[row].contains(column);
      if (is_listed != (exact[column] <= radius)) ++wrong_within;
      if (is_listed && !agree(within.rows[row][column], exact[column])) ++wrong_within;
    }
  }
  CHECK(wrong_nearest == 0);
  CHECK(wrong_within == 0);
}

TEST_CASE("A radius that makes too many pairs is refused before any block") {
  Exec const exec = start_runtime();
  // 2^32 pairs, which a 32-bit count would take for none.
  NeighbourTree const tree(exec, cloud("uniform", 1 << 16), {});
  int blocks = 0;
  double const radius = GENERATE(10.0, 1e300);
  CHECK_THROWS_WITH(
      find_within(exec, tree.cells(), radius, [&](NeighbourRows const&) { ++blocks; }),
      ContainsSubstring("pairs of neighbours"));
  CHECK(blocks == 0);
}

TEST_CASE("Lengths whose powers a double cannot hold are refused") {
  Particles const particles{{{0, 0, 0}, {GENERATE(1e-200, 1e200), 0, 0}}, {1, 1}};
  CHECK_THROWS_AS(NeighbourTree(start_runtime(), particles, {}), InputError);
}

}  // namespace
}  // namespace infall::test

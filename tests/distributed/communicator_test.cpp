#include <infall/error.hpp>
#include <random>

#include "core/ranks/placement.hpp"
#include "distributed/decomposition/splitters.hpp"
#include "distributed/ranks.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

TEST_CASE("Messages past the limit of one call arrive whole") {
  std::size_t const usual = std::exchange(Communicator::message_limit, 13);
  int const rank = ranks().rank();
  std::vector<int> sent;
  std::vector<std::uint64_t> counts;
  std::vector<int> expected;
  for (int other = 0; other < ranks().size(); ++other) {
    counts.push_back(std::uint64_t{10} * (rank + other));
    for (int k = 0; k < 10 * (rank + other); ++k) {
      sent.push_back(10000 * rank + 1000 * other + k);
      expected.push_back(10000 * other + 1000 * rank + k);
    }
  }
  CHECK(ranks().exchange(sent, counts) == expected);

  std::vector<int> all_runs;
  for (int other = 0; other < ranks().size(); ++other) {
    all_runs.resize(all_runs.size() + std::size_t{10} * other, other);
  }
  CHECK(ranks().concatenate(std::vector<int>(std::size_t{10} * rank, rank)) == all_runs);

  std::string const long_text(100, 'x');
  std::string text = rank == 0 ? long_text : "";
  ranks().broadcast(text);
  CHECK(text == long_text);
  std::vector<std::uint64_t> large(40, std::uint64_t{1} << 40);
  ranks().sum_each(large);
  CHECK(large == std::vector(40, (std::uint64_t{1} << 40) * ranks().size()));
  Communicator::message_limit = usual;
}

TEST_CASE("A receive that is given up takes no later message") {
  int const size = ranks().size();
  if (size == 1) return;
  int abandoned = -1;
  Communicator::Messages(ranks()).receive((ranks().rank() + 1) % size, &abandoned, sizeof(int));
  ranks().barrier();
  std::vector<int> const sevens(size, 7);
  CHECK(ranks().exchange(sevens, std::vector<std::uint64_t>(size, 1)) == sevens);
  CHECK(abandoned == -1);
}

TEST_CASE("Shares tile any number of rows") {
  std::uint64_t const total = GENERATE(std::uint64_t{0}, std::uint64_t{5}, ~std::uint64_t{0} / 3);
  std::uint64_t next = 0;
  for (int part = 0; part < 1000; ++part) {
    Share const share = share_of(total, part, 1000);
    CHECK((share.first == next && share.count - total / 1000 <= 1));
    next += share.count;
  }
  CHECK(next == total);
}

TEST_CASE("One rank's error reaches all, with its kind") {
  auto const fail_last = [] {
    if (ranks().rank() + 1 == ranks().size()) throw InputError("from the last");
  };
  CHECK_THROWS_AS(ranks().together(fail_last), InputError);
  CHECK_THROWS_WITH(ranks().together(fail_last), "from the last");
}

TEST_CASE("More threads than cores get a warning") {
  CHECK_THAT(oversubscription(ranks(), ranks().rank() == 0 ? 100000 : 1),
             ContainsSubstring("threads share"));
  CHECK(oversubscription({}, 1).empty());
}

TEST_CASE("Splitters share out the weight, however the keys crowd") {
  std::mt19937_64 random(GENERATE(1, 2));
  std::vector<WeightedKey> all(20000);
  for (WeightedKey& entry : all) entry = {random() >> (1 + random() % 40), 1 + random() % 9};
  std::vector<std::uint64_t> const splitters = choose_splitters(ranks(), own_share(all));

  std::vector<double> weights(ranks().size());
  for (auto const [key, weight] : all) {
    weights[std::ranges::upper_bound(splitters, key) - splitters.begin()] +=
        static_cast<double>(weight);
  }
  CHECK(std::ranges::max(weights) - std::ranges::min(weights) <= 20);
}

}  // namespace
}  // namespace infall::test

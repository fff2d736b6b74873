#include <map>
#include <nlohmann/json.hpp>

#include "cli/cli_support.hpp"

namespace infall::test {
namespace {

[[maybe_unused]] std::map<std::string, nlohmann::json> checks_in(Outcome const& outcome) {
  nlohmann::json const all = nlohmann::json::parse(outcome.out);
  CHECK(all.at("passed") == (outcome.status == 0));
  std::map<std::string, nlohmann::json> checks;
  for (nlohmann::json const& check : all.at("checks")) checks[check.at("name")] = check;
  return checks;
}

TEST_CASE("The self-test passes, prints a table and leaves no file") {
  ScratchFolder const folder;
  Outcome const outcome = run_infall(folder, "selftest");
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK(outcome.out.starts_with("Check"));
  CHECK(outcome.out.find("missed") == std::string::npos);
  CHECK(outcome.out.find("skipped: one rank") != std::string::npos);
  CHECK(std::filesystem::is_empty(folder.path()));
}

#if INFALL_HAS_MPI
TEST_CASE("The self-test finds a broken kernel on one rank of three, and only that") {
  std::string const tests =
      std::filesystem::absolute(std::getenv("INFALL_PROGRAM")).parent_path() / "tests";
  Outcome const outcome = run_infall(
      ScratchFolder(), "selftest --json : -n 1 '" + tests + "/broken_program' selftest --json",
      on_ranks(2));
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 1);
  CHECK(outcome.err.find("first \"direct sum\"") != std::string::npos);
  auto const checks = checks_in(outcome);
  CHECK(checks.at("direct sum").at("result") == "missed");
  CHECK(checks.at("direct sum").at("rank") == 2);
  for (char const* sound : {"sort", "multipole method, order 4", "hermite6", "halo exchange",
                            "halo exchange, periodic", "block steps over ranks"}) {
    CHECK(checks.at(sound).at("result") == "passed");
  }
}
#endif

}  // namespace
}  // namespace infall::test

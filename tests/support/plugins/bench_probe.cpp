// Prints what the authors' test kit returns.
#include <flakecast/testing.hpp>

using namespace flakecast::testing;

static void fail() { expect_equal("PP", "PFP"); }

int main(int /*count*/, char** arguments) try {
  const std::string_view mode = arguments[1];
  if (mode == "fail") fail();
  if (mode == "verdicts") {
    for (Values& red : Bench().runs("watched", "PPFP").verdicts("witness"))
      fmt::print("{} {} {}\n", red["run_id"], red["verdict"], red["clue"]);
  }
  if (mode == "fetch") {
    for (Values& record : Bench().fetch("counter", {{"runs", "2"}}))
      fmt::print("{} {}\n", record["run_id"], record["outcome"]);
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}

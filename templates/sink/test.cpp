#include <flakecast/testing.hpp>

using namespace flakecast::testing;

void fires_on_a_broken_trunk() {
  Bench bench;
  bench.test("test_total", "PPPPPPPPPPFFFF").alert("@name@", {{"folder", "alerts"}});
  const std::filesystem::path alert = *std::filesystem::directory_iterator(bench.path("alerts"));
  expect(bench.text_of(alert.string()).find("test_total") != std::string::npos);
}

void stays_quiet_on_a_green_one() {
  Bench bench;
  bench.test("test_total", "PPPP").alert("@name@", {{"folder", "alerts"}});
  expect(!std::filesystem::exists(bench.path("alerts")));
}

int main() {
  fires_on_a_broken_trunk();
  stays_quiet_on_a_green_one();
}

#include <flakecast/testing.hpp>

using namespace flakecast::testing;

void reads_its_own_lines() {
  auto records = Bench().read("BUILD 41 compile FAILURE 2026-03-02T10:00:00Z\n");
  expect_equal(records.size(), 1);
  expect_equal(records[0]["job"], "compile");
  expect_equal(records[0]["outcome"], "fail");
}

void stays_quiet_on_other_lines_and_other_files() {
  expect_equal(Bench().read("BUILD 41 compile SUCCESS 2026-03-02T10:00:00Z\nsome chatter\n").size(), 1);
  expect_equal(Bench().read(R"({"run_id": "7", "job": "lint", "outcome": "pass"})").at(0)["job"], "lint");
}

int main() {
  reads_its_own_lines();
  stays_quiet_on_other_lines_and_other_files();
}

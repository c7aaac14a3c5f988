#include <flakecast/testing.hpp>

using namespace flakecast::testing;

void fires_on_a_pass_at_the_third_attempt() {
  const auto found = Bench().runs("deploy", "PP").retries("deploy", "FFP").detect("@name@");
  expect_equal(found.size(), 1);
  expect_equal(found[0].title, "deploy took 3 tries to pass");
}

void stays_quiet_on_other_commits_and_below_its_limit() {
  expect(Bench().runs("deploy", "PFFP").detect("@name@").empty());
  expect(Bench().retries("deploy", "FFP").detect("@name@", {{"tries", "4"}}).empty());
}

int main() {
  fires_on_a_pass_at_the_third_attempt();
  stays_quiet_on_other_commits_and_below_its_limit();
}

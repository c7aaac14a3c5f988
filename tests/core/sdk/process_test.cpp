#include <gmock/gmock.h>

#include <flakecast/error.hpp>
#include <flakecast/process.hpp>

namespace flakecast {
namespace {

auto fails_with(const char* words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

TEST(Process, MoreThanAPipeHoldsGoesThroughBothWays) {
  const std::string text(3 << 20, 'x');
  EXPECT_TRUE(run_program({.command = {"cat"}, .input = text}).output == text);
  EXPECT_EQ(run_program({.command = {"true"}, .input = text}).status, 0);
}

TEST(Process, NoShellReadsTheArguments) { EXPECT_EQ(run_program({{"echo", "$HOME; *"}}).output, "$HOME; *\n"); }

TEST(Process, AFailureComesWithItsLastWords) {
  const ProgramResult result =
      run_program({.command = {"sh", "-c", "echo a >&2; echo $HOME >&2; exit 3"}, .environment = {"HOME=b"}});
  EXPECT_EQ(result.describe_failure(), "exited with status 3: b");
}

TEST(Process, LimitsEndIt) {
  EXPECT_THAT([] { run_program({.command = {"sleep", "60"}, .timeout_s = 0}); }, fails_with("sleep did not end"));
  EXPECT_THAT([] { run_program({.command = {"yes"}, .max_output_bytes = 1 << 20}); }, fails_with("limit of 1 MiB"));
  EXPECT_THAT([] { run_program({{"no-such-program"}}); }, fails_with("cannot be started"));
}

}  // namespace
}  // namespace flakecast

#include <algorithm>
#include <flakecast/text.hpp>

#include "property.hpp"

namespace flakecast {
namespace {

TEST(Text, PrintableEscapesWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[2Jb\n\xc2\x9b é \xff"), R"(a\x1b[2Jb\n\x9b é \xff)");
  EXPECT_PROPERTY([](const std::string& text) {
    RC_ASSERT(std::ranges::none_of(printable(text), [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
    RC_ASSERT(printable(printable(text)) == printable(text));
  });
}

TEST(Text, ShortenNeverSplitsACharacter) {
  EXPECT_EQ(shorten("ééééé", 8), "éé…");
  EXPECT_EQ(shorten("ééééé", 10), "ééééé");
}

TEST(Text, CountsAndListsReadAsProse) {
  EXPECT_EQ(counted(1, "job"), "1 job");
  EXPECT_EQ(counted(1200, "try", "tries"), "1,200 tries");
  const std::vector<std::string> words{"a", "b", "c", "d"};
  EXPECT_EQ(listed(words), "a, b, c and d");
  EXPECT_EQ(listed(words, 2), "a, b and 2 more");
}

// Ids of findings are made from it, and people keep those.
TEST(Text, TheStableHashNeverChanges) { EXPECT_EQ(stable_hash("a"), "296230c08601ec8c"); }

}  // namespace
}  // namespace flakecast

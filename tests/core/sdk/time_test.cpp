#include <gmock/gmock.h>

#include <flakecast/cells.hpp>
#include <flakecast/error.hpp>

#include "property.hpp"

namespace flakecast {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ParseTime, ReadsEverySpellingOfOneMoment) {
  for (const char* text : {"2026-03-14T15:09:00Z",
                           "2026-03-14 15:09",
                           "2026-03-14t15:09:00.123456z",
                           "2026-03-14T16:09:00+01:00",
                           "2026-03-14T09:39:00-0530",
                           "2026-03-14 16:09:00 +0100 CET",
                           "2026-03-14 15:09:00 UTC",
                           "2026/3/14 15:09",
                           "14.03.2026 15:09:00",
                           "14/03/2026 15:09",
                           "3/14/2026 3:09 PM",
                           "3/14/26, 3:09:00 pm",
                           "14-Mar-26 15:09",
                           "March 14th, 2026 at 3:09 PM",
                           "Sat, 14 Mar 2026 15:09:00 GMT",
                           "Sat Mar 14 08:09:00 PDT 2026",
                           "14/Mar/2026:15:09:00 +0000",
                           "20260314T150900Z",
                           "1773500940",
                           "1773500940000",
                           "1773500940.25",
                           "46095.63125",
                           " 2026-03-14T15:09:00Z "}) {
    EXPECT_EQ(format_time(parse_time(text)), "2026-03-14T15:09:00Z") << text;
  }
}

TEST(ParseTime, ReadsMidnightAndNoon) {
  EXPECT_EQ(format_time(parse_time("2026-03-14")), "2026-03-14T00:00:00Z");
  EXPECT_EQ(format_time(parse_time("3/14/2026 12:05 AM")), "2026-03-14T00:05:00Z");
  EXPECT_EQ(format_time(parse_time("3/14/2026 12:05 PM")), "2026-03-14T12:05:00Z");
}

TEST(ParseTime, ReadsNothingAndNeverAsUnknown) {
  EXPECT_EQ(parse_time(""), 0);
  EXPECT_EQ(parse_time("0001-01-01T00:00:00Z"), 0);
}

TEST(ParseTime, RefusesWhatIsNoTime) {
  for (const char* text : {"yesterday", "2026-02-30T10:00:00Z", "2026-03-14T25:00:00Z", "2026-03-14 10:00 IST", "42",
                           "13/13/2026", "10:00", "1.77E+09", "Mar 14", "nan"}) {
    EXPECT_THAT([&] { parse_time(text); }, ThrowsMessage<Error>(HasSubstr(text))) << text;
  }
}

TEST(ParseTime, AnAmbiguousDateNeedsAnOrder) {
  EXPECT_THAT([] { parse_time("01/02/2026"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("01/02/2026"), HasSubstr("ambiguous"), HasSubstr("date_order"))));
  EXPECT_EQ(parse_time("01/02/2026", DateOrder::day_first), parse_time("2026-02-01"));
  EXPECT_EQ(parse_time("01/02/2026", DateOrder::month_first), parse_time("2026-01-02"));
  EXPECT_EQ(parse_time("02/02/2026"), parse_time("2026-02-02"));
  EXPECT_THROW(parse_time("25/02/2026", DateOrder::month_first), Error);
}

TEST(ParseTime, ReadsBackWhatIsWritten) {
  EXPECT_PROPERTY([] {
    const Time time = *rc::gen::inRange<Time>(100'000'000, 9'000'000'000);
    RC_ASSERT(parse_time(format_time(time)) == time);
    RC_ASSERT(parse_time(format_minute(time)) == time - time % kMinute);
    RC_ASSERT(parse_time(std::to_string(time * 1000)) == time);
  });
}

TEST(DateReader, OneClearDateSettlesTheRest) {
  DateReader dates(DateOrder::unstated);
  EXPECT_EQ(dates.read("01/02/2026"), std::nullopt);
  EXPECT_EQ(dates.read("25/02/2026"), parse_time("2026-02-25"));
  dates.settle();
  EXPECT_EQ(dates.read("01/02/2026"), parse_time("2026-02-01"));
}

TEST(DateReader, DatesThatDisagreeSettleNothing) {
  DateReader dates(DateOrder::unstated);
  dates.read("25/02/2026");
  dates.read("02/25/2026");
  dates.settle();
  EXPECT_THROW(dates.read("01/02/2026"), Error);
}

}  // namespace
}  // namespace flakecast

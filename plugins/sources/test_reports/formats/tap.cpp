#include <re2/re2.h>

#include <flakecast/colours.hpp>
#include <flakecast/text.hpp>
#include <utility>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

/// Subtests are indented, and come before the line of their parent, which is then a suite and no test.
class TapReader {
 public:
  void read_line(std::string_view raw, uint64_t number) {
    static const RE2 result(R"((not )?ok\b\s*(\d*)\s*-?\s*((?:[^#\\]|\\.?)*?)\s*(?:#\s*(.*))?)", RE2::Latin1);
    static const RE2 plan(R"(1\.\.(\d+)\b.*)", RE2::Latin1);
    const std::string_view text = trim(raw);
    const re2::StringPiece line(text.data(), text.size());
    const size_t depth = text.data() - raw.data();
    std::string negation;
    std::string position;
    std::string title;
    std::string comment;
    if (in_yaml_ || text == "---") {
      read_yaml(text);
    } else if (RE2::FullMatch(line, result, &negation, &position, &title, &comment)) {
      add_result(depth, negation.empty(), title, comment, number);
    } else if (uint64_t count = 0; depth == 0 && RE2::FullMatch(line, plan, &count)) {
      planned_ = planned_.value_or(0) + count;
    } else if (text.starts_with("Bail out!")) {
      throw BadReport(number, fmt::format("the report is cut short: {}", shorten(text, 200)));
    }
  }

  Report finish() && {
    if (!planned_) throw BadReport(0, "the report is cut short: it has no plan, such as 1..12");
    if (seen_ < *planned_)
      throw BadReport(
          0, fmt::format("the report is cut short: it has {} of {}", seen_, counted(*planned_, "planned result")));
    CaseList cases;
    for (Pending& pending : tests_) cases.add(std::move(pending.test));
    return std::move(cases).finish();
  }

 private:
  struct Pending {
    size_t depth;
    size_t nesting;
    TestCase test;
  };

  void add_result(size_t depth, bool passed, std::string title, const std::string& comment, uint64_t line) {
    static const RE2 directive(R"((?i)^(?:skip(?:ped)?|todo)(?:[\s:.,;!(]|$))", RE2::Latin1);
    const Outcome stated = passed ? outcome::pass : outcome::fail;
    const Outcome result = RE2::PartialMatch(comment, directive) ? outcome::skipped : stated;
    seen_ += depth == 0;
    RE2::GlobalReplace(&title, R"(\\([#\\]))", R"(\1)");
    if (title.empty()) title = fmt::format("test {}", depth == 0 ? seen_ : tests_.size() + 1);
    const std::string suite = shared_name(title);
    bool has_children = false;
    bool child_failed = false;
    for (auto child = tests_.rbegin(); child != tests_.rend() && child->depth > depth; ++child) {
      if (++child->nesting > kDeepestNesting)
        throw BadReport(line, fmt::format("its subtests are nested deeper than the limit of {}", kDeepestNesting));
      child->depth = depth;
      tally_.add_text(suite);
      child->test.name = fmt::format("{} > {}", suite, child->test.name);
      has_children = true;
      child_failed |= child->test.tries.back().outcome == outcome::fail;
    }
    describes_last_ = !has_children || (result == outcome::fail && !child_failed);
    if (!describes_last_) return;
    tests_.push_back({depth, 0, {.name = std::move(title), .tries = {{result}}}});
    tally_.add(tests_.back().test);
  }

  /// The block that may follow a result. Only its message and its time are of use.
  void read_yaml(std::string_view text) {
    static const RE2 field(R"((message|error|duration_ms):\s*['"]?(.*?)['"]?)", RE2::Latin1);
    in_yaml_ = text != "...";
    if (!describes_last_) return;
    Try& last = tests_.back().test.tries.back();
    std::string key;
    std::string value(text);
    if (!std::exchange(message_follows_, false) && !RE2::FullMatch({text.data(), text.size()}, field, &key, &value))
      return;
    if (key == "duration_ms") {
      last.seconds = parse_seconds(value) / 1000;
    } else if (value.starts_with('|') || value.starts_with('>')) {
      message_follows_ = true;
    } else if (last.outcome == outcome::fail && last.message.empty()) {
      last.message = failure_message(value);
    }
  }

  std::vector<Pending> tests_;
  CaseTally tally_;
  std::optional<uint64_t> planned_;
  uint64_t seen_ = 0;
  bool in_yaml_ = false;
  bool describes_last_ = false;
  bool message_follows_ = false;
};

}  // namespace

Report read_tap(std::string_view text) {
  const std::string plain = without_colours(std::string(text));
  TapReader reader;
  for_each_line(plain, [&](std::string_view line, uint64_t number) { reader.read_line(line, number); });
  return std::move(reader).finish();
}

}  // namespace flakecast::reports

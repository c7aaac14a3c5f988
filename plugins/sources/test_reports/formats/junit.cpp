// JUnit XML has no standard: each producer names its tests and marks its retries in its own way.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <map>
#include <set>
#include <utility>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

enum class Producer { other, pytest, jest, mocha, vitest, nextest, playwright };

struct Entry {
  TestCase test;
  std::string suite;  ///< the names of the suites around it
  std::string host;
  bool in_teardown = false;
  bool is_numbered = false;  ///< JUnit 5 calls a case "[1] x" whichever method of its class it is from
};

std::string_view attribute(pugi::xml_node node, const char* name) { return trim(node.attribute(name).value()); }

Producer producer_of(pugi::xml_node root) {
  const pugi::xml_node suite = root.name() == std::string_view("testsuite") ? root : root.child("testsuite");
  const std::string_view name = attribute(root, "name");
  if (name.starts_with("pytest") || attribute(suite, "name") == "pytest") return Producer::pytest;
  if (name == "jest tests") return Producer::jest;
  if (name == "Mocha Tests") return Producer::mocha;
  if (name == "vitest tests") return Producer::vitest;
  if (name == "nextest-run") return Producer::nextest;
  static const RE2 script(R"(.*\.[cm]?[jt]sx?)");
  const bool by_project =
      root.attribute("id") && suite.attribute("hostname") && RE2::FullMatch(suite.attribute("name").value(), script);
  return by_project ? Producer::playwright : Producer::other;
}

/// pytest's own name for a test, such as "tests/test_cart.py::TestTotals::test_empty", from a dotted class name.
std::string pytest_node_id(std::string_view class_name, std::string_view name) {
  if (class_name.empty()) return std::string(name);
  const std::vector<std::string_view> parts = split(class_name, '.');
  const auto is_class = [](std::string_view part) {
    return !part.empty() && part.front() >= 'A' && part.front() <= 'Z';
  };
  const auto classes = std::find_if_not(parts.rbegin(), parts.rend() - 1, is_class).base();
  std::vector<std::string_view> scopes(classes, parts.end());
  scopes.push_back(name);
  return fmt::format("{}.py::{}", fmt::join(parts.begin(), classes, "/"), fmt::join(scopes, "::"));
}

std::string name_of(pugi::xml_node node, Producer producer, const std::string& suite) {
  const std::string_view name = attribute(node, "name");
  const std::string_view class_name = attribute(node, "classname");
  if (producer == Producer::pytest) return pytest_node_id(class_name, name);
  const bool is_whole =
      name.starts_with(class_name) && (name.size() == class_name.size() ||
                                       std::string_view(".: ").find(name[class_name.size()]) != std::string_view::npos);
  if (class_name.empty())
    return suite.empty() || name.starts_with(suite) ? std::string(name) : fmt::format("{} / {}", suite, name);
  if (is_whole || producer == Producer::nextest || (producer == Producer::mocha && name.ends_with(class_name)))
    return std::string(name);
  if (producer == Producer::other) return fmt::format("{}.{}", class_name, name);
  if (producer == Producer::vitest || producer == Producer::playwright)
    return fmt::format("{} {} {}", class_name, producer == Producer::vitest ? ">" : "›", name);
  std::string titles = fmt::format("{} {}", class_name, name);
  RE2::GlobalReplace(&titles, " › ", " ");
  return titles;
}

Try failed_try(pugi::xml_node node) {
  const std::string_view message = attribute(node, "message");
  std::string body;
  for (const pugi::xml_node part : (node.child("stackTrace") ? node.child("stackTrace") : node).children())
    body += part.value();
  // Go's converters give every failure the same message.
  std::string text = message == "Failed" ? go_failure_message(body) : failure_message(message.empty() ? body : message);
  return {outcome::fail, text.empty() ? std::string(attribute(node, "type")) : std::move(text),
          parse_seconds(attribute(node, "time"))};
}

/// A second failure of one try goes just below the first line, where it is part of what the failure says.
void add_failure(Try& attempt, std::string_view further) {
  const std::string_view line = further.substr(0, further.find('\n'));
  if (attempt.message.find(line) != std::string::npos) return;
  attempt.message.insert(std::min(attempt.message.find('\n'), attempt.message.size()), fmt::format("\n{}", line));
  attempt.message = failure_message(attempt.message);
}

Outcome outcome_without_failure(pugi::xml_node node) {
  // CTest calls a test whose program is missing skipped, and fails the run for it.
  if (attribute(node.child("skipped"), "message").starts_with("Unable to find executable")) return outcome::fail;
  if (node.child("skipped")) return outcome::skipped;
  const Outcome stated = parse_outcome(attribute(node, "status")).value_or(outcome::pass);
  return stated == outcome::fail || stated == outcome::skipped ? stated
         : stated == outcome::queued                           ? outcome::skipped
                                                               : outcome::pass;
}

std::vector<Try> tries_of(pugi::xml_node node) {
  std::vector<Try> tries;
  const pugi::xml_node failure = node.child("failure") ? node.child("failure") : node.child("error");
  if (failure) tries.push_back(failed_try(failure));
  bool reran = false;
  for (const pugi::xml_node child : node.children()) {
    const std::string_view name = child.name();
    reran |= name.starts_with("rerun");
    if ((name == "failure" || name == "error") && child != failure)
      add_failure(tries.front(), failed_try(child).message);
    if (name == "flakyFailure" || name == "flakyError" || name == "rerunFailure" || name == "rerunError")
      tries.push_back(failed_try(child));
  }
  if (!failure && !reran) {
    const Outcome last = outcome_without_failure(node);
    tries.push_back({last, last == outcome::fail ? failure_message(attribute(node.child("skipped"), "message")) : ""});
  }
  if (tries.empty()) tries.push_back({outcome::fail});
  tries.back().seconds = parse_seconds(attribute(node, "time"));
  return tries;
}

class JunitReader {
 public:
  explicit JunitReader(const pugi::xml_document& document) : producer_(producer_of(document.document_element())) {
    read_suite(document, "", "", "");
  }

  Report finish() && {
    tell_namesakes_apart();
    if (producer_ == Producer::pytest) mark_pytest_reruns();
    for (Entry& entry : entries_) cases_.add(std::move(entry.test), entry.is_numbered);
    const bool has_no_retries =
        producer_ == Producer::jest || producer_ == Producer::mocha || producer_ == Producer::vitest;
    return std::move(cases_).finish(producer_ == Producer::pytest ? Repeats::as_written
                                    : has_no_retries              ? Repeats::namesakes
                                                                  : Repeats::retries);
  }

 private:
  void read_suite(pugi::xml_node suite, const std::string& path, std::string_view host, std::string_view file) {
    cases_.note_time(attribute(suite, "timestamp"), parse_seconds(attribute(suite, "time")));
    for (const pugi::xml_node child : suite.children()) {
      const std::string_view kind = child.name();
      const std::string_view own_file = child.attribute("file") ? attribute(child, "file") : file;
      if (kind == "testcase") {
        read_case(child, path, host, own_file);
      } else if (kind == "testsuites" || kind == "testsuite") {
        const std::string_view name = kind == "testsuite" ? attribute(child, "name") : "";
        read_suite(child, path.empty() || name.empty() ? path + std::string(name) : fmt::format("{} / {}", path, name),
                   child.attribute("hostname") ? attribute(child, "hostname") : host, own_file);
      } else if ((kind == "error" || kind == "failure") && !path.empty()) {
        entries_.push_back(
            {{path, "", std::string(file), {failed_try(child)}}, path, std::string(host)});  // the suite itself failed
      }
    }
  }

  void read_case(pugi::xml_node node, const std::string& path, std::string_view host, std::string_view file) {
    Entry entry{{name_of(node, producer_, path), "", std::string(file), tries_of(node)}, path, std::string(host)};
    entry.in_teardown = attribute(node.child("error"), "message").find("on teardown") != std::string_view::npos;
    static const RE2 numbered(R"(^\s*\[\d+\](?:\s|$))", RE2::Latin1);
    entry.is_numbered = RE2::PartialMatch(node.attribute("name").value(), numbered);
    if (producer_ == Producer::playwright) entry.test.variant = host;
    if (const size_t end = entry.test.name.find("::");
        producer_ == Producer::pytest && file.empty() && end != std::string::npos) {
      entry.test.file = entry.test.name.substr(0, end);
    }
    if (producer_ == Producer::pytest) entry.suite = fmt::format("{:012}", node.parent().offset_debug());
    entries_.push_back(std::move(entry));
  }

  /// One name in two suites is two tests, and in one suite on two hosts it is two variants. Neither is a retry.
  void tell_namesakes_apart() {
    std::map<std::string, std::set<std::string>> suites;
    std::map<std::string, std::set<std::string>> hosts;
    for (const Entry& entry : entries_) {
      suites[entry.test.name].insert(entry.suite);
      hosts[entry.test.name].insert(entry.host);
    }
    for (Entry& entry : entries_) {
      const std::set<std::string>& places = suites[entry.test.name];
      if (places.size() > 1 && producer_ == Producer::pytest) {
        entry.test.variant = fmt::format("session {}", 1 + std::distance(places.begin(), places.find(entry.suite)));
      } else if (places.size() > 1) {
        entry.test.name = fmt::format("{} / {}", entry.suite, entry.test.name);
      } else if (hosts[entry.test.name].size() > 1) {
        entry.test.variant = entry.host;
      }
    }
  }

  /// pytest writes each failed early try as an empty case, and an error in teardown as a second case of one try.
  void mark_pytest_reruns() {
    std::vector<Entry> merged;
    std::map<std::pair<std::string, std::string>, size_t> latest;
    for (Entry& entry : entries_) {
      const auto [known, is_new] = latest.try_emplace({entry.test.name, entry.test.variant}, merged.size());
      if (!is_new) {
        Try& earlier = merged[known->second].test.tries.back();
        const bool had_failed = std::exchange(earlier.outcome, outcome::fail) == outcome::fail;
        if (entry.in_teardown && had_failed) {
          add_failure(earlier, entry.test.tries.back().message);
          continue;
        }
        known->second = merged.size();
      }
      merged.push_back(std::move(entry));
    }
    entries_ = std::move(merged);
  }

  Producer producer_;
  std::vector<Entry> entries_;
  CaseList cases_;
};

}  // namespace

Report read_junit(const pugi::xml_document& document) { return JunitReader(document).finish(); }

}  // namespace flakecast::reports

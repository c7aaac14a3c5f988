// JUnit XML has no standard: each producer names its tests and marks its retries in its own way.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <flakecast/text.hpp>
#include <map>
#include <utility>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

enum class Producer { other, pytest, jest, mocha, vitest, nextest, playwright };

struct Entry {
  TestCase test;
  std::string_view suite;  ///< the names of the suites around it
  std::string_view host;
  bool in_teardown = false;
  pugi::xml_node node{};  ///< empty for a suite that failed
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

std::string name_of(pugi::xml_node node, Producer producer, std::string_view suite) {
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
          parse_seconds(attribute(node, "time")), failure_location(body, attribute(node.parent(), "classname"))};
}

/// A second failure of one try goes just below the first line, where it is part of what the failure says.
void add_failure(Try& attempt, std::string_view further) {
  const std::string_view line = further.substr(0, further.find('\n'));
  if (attempt.message.find(line) != std::string::npos) return;
  attempt.message.insert(std::min(attempt.message.find('\n'), attempt.message.size()), fmt::format("\n{}", line));
  attempt.message = failure_message(attempt.message);
}

Try try_without_failure(pugi::xml_node node) {
  if (const pugi::xml_node skipped = node.child("skipped")) {
    std::string message = failure_message(attribute(skipped, "message"));
    // CTest calls a test whose program is missing skipped, and fails the run for it.
    const Outcome result = message.starts_with("Unable to find executable") ? outcome::fail : outcome::skipped;
    return {result, std::move(message)};
  }
  for (const char* name : {"status", "result"}) {
    const Outcome stated = parse_outcome(attribute(node, name)).value_or(outcome::pass);
    if (stated == outcome::fail) return {outcome::fail};
    if (stated == outcome::skipped || stated == outcome::queued) return {outcome::skipped};
  }
  return {};
}

bool is_failure_element(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name == "failure" || name == "error";
}

/// Firebase Test Lab and Flank keep the failures of a case that passed in the end, and count it under `flakes`.
bool is_counted_as_flake(pugi::xml_node node) {
  return node.attribute("flaky").as_bool() && node.parent().attribute("flakes").as_int() > 0;
}

std::vector<Try> tries_of_flake(pugi::xml_node node) {
  std::vector<Try> tries;
  for (const pugi::xml_node child : node.children()) {
    if (is_failure_element(child)) tries.push_back(failed_try(child));
  }
  if (tries.empty()) tries.push_back({outcome::fail});
  tries.push_back({outcome::pass, "", parse_seconds(attribute(node, "time"))});
  return tries;
}

std::vector<Try> tries_of(pugi::xml_node node) {
  if (attribute(node.child("skipped"), "type") == "todo") return {{outcome::skipped}};
  if (is_counted_as_flake(node)) return tries_of_flake(node);
  std::vector<Try> tries;
  const pugi::xml_node failure = node.child("failure") ? node.child("failure") : node.child("error");
  if (failure) tries.push_back(failed_try(failure));
  bool reran = false;
  for (const pugi::xml_node child : node.children()) {
    const std::string_view name = child.name();
    reran |= name.starts_with("rerun");
    if (is_failure_element(child) && child != failure) add_failure(tries.front(), failed_try(child).message);
    if (name == "flakyFailure" || name == "flakyError" || name == "rerunFailure" || name == "rerunError")
      tries.push_back(failed_try(child));
  }
  if (!failure && !reran) tries.push_back(try_without_failure(node));
  if (tries.empty()) tries.push_back({outcome::fail});
  tries.back().seconds = parse_seconds(attribute(node, "time"));
  return tries;
}

/// A class has one method of a name, whereas any number of tests may have one title.
bool names_a_method(std::string_view class_name, std::string_view name) {
  static const RE2 type(R"([\pL_][^\s]*)");
  static const RE2 script(R"(.*(?:\.[cm]?[jt]sx?|\.feature|_spec|Spec))");
  static const RE2 method(R"((?:[\p{Ll}_]|Test)[\pL\pN_$]*(?:[(\[].*[)\]])?|(?:Test|Example|Fuzz)\S*|[^\[].*\(\))");
  static const RE2 identifier(R"(\pL[\pL\pN_$]*(?:[(\[].*[)\]])?)");
  static const RE2 scoped(R"(\S+::\w+(?:\[.*\])?)");
  if (RE2::FullMatch(name, scoped)) return true;
  // Node gives every case the class "test".
  if (class_name == "test" || to_lower(class_name) == to_lower(name) || !RE2::FullMatch(class_name, type) ||
      RE2::FullMatch(class_name, script))
    return false;
  return RE2::FullMatch(name, method) ||
         (class_name.find('.') != std::string_view::npos && RE2::FullMatch(name, identifier));
}

Repeats meaning_of_repeats(pugi::xml_node node, Producer producer) {
  if (producer == Producer::pytest) return Repeats::as_written;
  if (producer != Producer::other) return Repeats::namesakes;
  if (node.child("properties").find_child_by_attribute("property", "name", "repetition"))
    return Repeats::marked_as_tries;
  return names_a_method(attribute(node, "classname"), attribute(node, "name")) ? Repeats::one_test : Repeats::namesakes;
}

/// Totals are often wrong, but a failure that only they show is one that no case took the blame for.
void read_totals(const pugi::xml_document& document, CaseList& cases) {
  const pugi::xml_node counted = document.find_node([](pugi::xml_node node) {
    return std::string_view(node.name()).starts_with("testsuite") &&
           (node.attribute("failures").as_int() > 0 || node.attribute("errors").as_int() > 0);
  });
  const auto shows_failure = [](pugi::xml_node node) {
    return is_failure_element(node) || std::string_view(node.name()).starts_with("flaky");
  };
  if (counted && !cases.has_failed_case() && !document.find_node(shows_failure))
    cases.note_failure("the report's totals count a failure or an error that none of its cases shows");
}

class JunitReader {
 public:
  explicit JunitReader(const pugi::xml_document& document) : producer_(producer_of(document.document_element())) {
    read_suite(document, "", "", "");
  }

  Report finish(const pugi::xml_document& document) && {
    tell_namesakes_apart();
    if (producer_ == Producer::pytest) mark_pytest_reruns();
    add_cases();
    read_totals(document, cases_);
    Report report = std::move(cases_).finish();
    report.context = junit_context(document, producer_ != Producer::playwright);
    return report;
  }

 private:
  std::string_view keep(std::string_view name) { return name.empty() ? name : kept_.emplace_back(shared_name(name)); }

  void read_suite(pugi::xml_node suite, std::string_view path, std::string_view host, std::string_view file) {
    cases_.note_time(attribute(suite, "timestamp"), parse_seconds(attribute(suite, "time")));
    // pytest's suites all have one name, and are told apart by their place.
    const std::string_view place =
        producer_ == Producer::pytest ? keep(fmt::format("{:012}", suite.offset_debug())) : path;
    for (const pugi::xml_node child : suite.children()) {
      const std::string_view kind = child.name();
      if (kind == "testcase") {
        read_case(child, {.test = {}, .suite = place, .host = host}, path,
                  child.attribute("file") ? attribute(child, "file") : file);
      } else if (kind == "testsuites" || kind == "testsuite") {
        read_inner_suite(child, path, host, file);
      } else if (is_failure_element(child) && path.empty()) {
        cases_.note_failure(failed_try(child).message);
      } else if (is_failure_element(child)) {
        add({{std::string(path), "", std::string(file), {failed_try(child)}}, path, host});  // the suite itself failed
      }
    }
  }

  void read_inner_suite(pugi::xml_node suite, std::string_view path, std::string_view host, std::string_view file) {
    const std::string_view name = suite.name() == std::string_view("testsuite") ? attribute(suite, "name") : "";
    if (!name.empty()) {
      path = keep(path.empty() ? std::string(name) : fmt::format("{} / {}", path, name));
      tally_.add_text(path);
    }
    read_suite(suite, path, suite.attribute("hostname") ? keep(attribute(suite, "hostname")) : host,
               suite.attribute("file") ? keep(attribute(suite, "file")) : file);
  }

  void add(Entry entry) {
    tally_.add(entry.test);
    entries_.push_back(std::move(entry));
  }

  void read_case(pugi::xml_node node, Entry entry, std::string_view path, std::string_view file) {
    entry.test = {name_of(node, producer_, path), "", std::string(file), tries_of(node)};
    entry.in_teardown = attribute(node.child("error"), "message").find("on teardown") != std::string_view::npos;
    entry.node = node;
    if (producer_ == Producer::playwright) entry.test.variant = entry.host;
    if (const size_t end = entry.test.name.find("::");
        producer_ == Producer::pytest && file.empty() && end != std::string::npos) {
      entry.test.file = entry.test.name.substr(0, end);
    }
    add(std::move(entry));
  }

  /// Few names repeat, and only for those is it worth asking what that means.
  void add_cases() {
    std::unordered_map<std::string, size_t> uses;
    for (const Entry& entry : entries_) ++uses[entry.test.name];
    for (Entry& entry : entries_) {
      const Repeats repeats =
          uses[entry.test.name] > 1 ? meaning_of_repeats(entry.node, producer_) : Repeats::namesakes;
      cases_.add(std::move(entry.test), repeats);
    }
  }

  /// One name in two suites is two tests, and in one suite on two hosts it is two variants. Neither is a retry.
  void tell_namesakes_apart() {
    struct Places {
      std::map<std::string_view, size_t> suites;  ///< numbered from 1, for pytest in the order of the file
      bool has_other_host = false;
      std::string_view host;
    };
    std::unordered_map<std::string_view, Places> by_name;
    std::vector<const Places*> places;
    places.reserve(entries_.size());
    for (const Entry& entry : entries_) {
      Places& known = by_name[entry.test.name];
      if (known.suites.empty()) known.host = entry.host;
      known.has_other_host |= known.host != entry.host;
      known.suites.try_emplace(entry.suite, known.suites.size() + 1);
      places.push_back(&known);
    }
    for (size_t index = 0; index < entries_.size(); ++index) {
      Entry& entry = entries_[index];
      const Places& known = *places[index];
      if (known.suites.size() > 1 && producer_ == Producer::pytest) {
        entry.test.variant = fmt::format("session {}", known.suites.at(entry.suite));
      } else if (known.suites.size() > 1) {
        tally_.add_text(entry.suite);
        entry.test.name = fmt::format("{} / {}", entry.suite, entry.test.name);
      } else if (known.has_other_host) {
        tally_.add_text(entry.host);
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
  std::deque<std::string> kept_;  ///< what the entries share
  CaseTally tally_;
  std::vector<Entry> entries_;
  CaseList cases_;
};

}  // namespace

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

Report read_junit(const pugi::xml_document& document) { return JunitReader(document).finish(document); }

}  // namespace flakecast::reports

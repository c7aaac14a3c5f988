#include <re2/re2.h>

#include <algorithm>
#include <flakecast/conventions.hpp>
#include <flakecast/text.hpp>

#include "formats/readers.hpp"
#include "formats/recognition.hpp"

namespace flakecast::reports {
namespace {

/// pugixml never fetches or expands an entity of the document's own, and puts up with stray control characters.
Report read_xml(std::string_view text) {
  check_xml_size(text);
  // pugixml would end a text at a reference to NUL.
  static const RE2 nul(R"(&#x?0+;)", RE2::Latin1);
  std::string without_nul;
  if (RE2::PartialMatch(text, nul)) {
    without_nul = text;
    RE2::GlobalReplace(&without_nul, nul, "&#xFFFD;");
    text = without_nul;
  }
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  // A "<" that can start no tag, as in "a < b", was meant as text.
  static const RE2 stray(R"(<([\s\d=<>(-]))", RE2::Latin1);
  const auto parses_mended = [&] {
    std::string escaped(text);
    RE2::GlobalReplace(&escaped, "<<", "&lt;&lt;");
    RE2::GlobalReplace(&escaped, stray, R"(&lt;\1)");
    check_xml_size(escaped);
    return static_cast<bool>(
        document.load_buffer(escaped.data(), escaped.size(), pugi::parse_default, pugi::encoding_utf8));
  };
  if (!parsed && !parses_mended()) {
    const std::string_view before = text.substr(0, parsed.offset);
    const bool at_end = text.find('>', before.size() + 1) == std::string_view::npos;
    throw BadReport(1 + std::ranges::count(before, '\n'),
                    fmt::format("the report is {}: {}", at_end ? "cut short" : "not well-formed XML",
                                to_lower(parsed.description())));
  }
  check_xml_shape(document);
  const pugi::xml_node root = document.document_element();
  const std::string_view name = root.name();
  if (name == "TestRun") return read_trx(root);
  if (name == "testng-results") return read_testng(root);
  if (name.starts_with("test-")) return read_nunit(root);
  if (name.starts_with("assembl")) return read_xunit_net(root);
  put_suites_in_run_order(root);
  return read_junit(document);
}

}  // namespace

Report read_report(std::string_view text) {
  std::string without_nul;
  if (text.find('\0') != std::string_view::npos) text = without_nul = without_nul_bytes(text);
  switch (format_of(text)) {
    case Format::xml:
      return read_xml(text);
    case Format::go_test:
      return read_go_test(text);
    case Format::ctrf:
      return read_ctrf(text);
    case Format::playwright:
      return read_playwright(text);
    case Format::jest:
      return read_jest(text);
    case Format::bazel_events:
      return read_bazel_events(text);
    case Format::allure:
      return read_allure(text);
    case Format::tap:
      return read_tap(text);
    case Format::none:
      break;
  }
  throw BadReport(0, why_unreadable(text));
}

std::vector<Result> JobResults::add(const Report& report, std::string_view report_name, TableBuilder& batch) {
  std::vector<Result> results;
  if (!reports_.emplace(report_name).second) return results;
  for (const TestCase& test : report.tests) {
    const bool is_new = tests_.insert(test.name + '\0' + test.variant).second;
    const std::string variant =
        is_new ? test.variant : std::string(trim(fmt::format("{} {}", test.variant, report_name)));
    const TestId id = batch.test(test.name, variant, test.file);
    for (const Try& attempt : test.tries) {
      results.push_back({id, attempt.outcome, batch.name(attempt.message), static_cast<float>(attempt.seconds),
                         batch.name(attempt.location)});
    }
  }
  return results;
}

Outcome overall_outcome(const Report& report) {
  if (report.failed || std::ranges::any_of(report.tests, ends_in_failure)) return outcome::fail;
  const auto passed = [](const TestCase& test) { return test.tries.back().outcome == outcome::pass; };
  return !report.is_incomplete && std::ranges::any_of(report.tests, passed) ? outcome::pass : outcome::unknown;
}

void note_failure_outside_tests(std::string_view failure, Record& job, TableBuilder& batch) {
  if (failure.empty()) return;
  job.outcome = outcome::fail;
  job.step = batch.name(kOutsideTests);
  job.message = batch.name(failure);
}

void add_context(const Context& context, Record& job, TableBuilder& batch) {
  const Array<Label> known = batch.table().labels(job.context);
  std::vector<Label> labels(known.begin(), known.end());
  for (const auto& [key, value] : context) labels.push_back({batch.name(key), batch.name(value)});
  job.context = batch.labels(std::move(labels));
}

}  // namespace flakecast::reports

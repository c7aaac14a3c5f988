// TRX and xUnit.net. Each names a test by its class and method.
#include <re2/re2.h>

#include <flakecast/text.hpp>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

/// "00:01:02.5"
double clock_seconds(std::string_view text) {
  double seconds = 0;
  for (const std::string_view part : split(text, ':')) seconds = 60 * seconds + parse_seconds(part);
  return seconds;
}

/// Adapters also list each failed test among the run's errors, so beside one only a crash or a fixture counts.
void read_trx_summary(pugi::xml_node summary, CaseList& cases) {
  static const RE2 beyond_tests(R"((?i)run was aborted|process crashed|cleanup failure|catastrophic failure)",
                                RE2::Latin1);
  const std::string_view ending = summary.attribute("outcome").value();
  if (ending == "InProgress") throw BadReport(0, "the report is cut short: the test run is still in progress");
  if (ending.empty() || dotnet_try(ending, {}, 0).outcome != outcome::fail) return;
  cases.note_failed_run();
  for_each_element(summary, "RunInfo", [&](pugi::xml_node info) {
    const std::string_view text = info.child("Text").text().get();
    const bool is_error = info.attribute("outcome").value() == std::string_view("Error");
    if (is_error && (!cases.has_failed_case() || RE2::PartialMatch(text, beyond_tests))) cases.note_failure(text);
  });
  if (ending == "Aborted" || ending == "Timeout") cases.note_failure(fmt::format("the test run ended as {}", ending));
}

}  // namespace

Try dotnet_try(std::string_view result, pugi::xml_node message, double seconds) {
  const std::string word = to_lower(result);
  if (word.starts_with("pass") || word == "success" || word == "warning" || word == "completed")
    return {outcome::pass, "", seconds};
  if (word.starts_with("skip") || word.starts_with("not") || word == "ignored" || word == "inconclusive" ||
      word == "pending")
    return {outcome::skipped};
  return {outcome::fail, failure_message(message.text().get()), seconds};
}

Report read_trx(pugi::xml_node run) {
  std::unordered_map<std::string_view, std::string> classes;
  for_each_element(run.child("TestDefinitions"), "UnitTest", [&](pugi::xml_node test) {
    const std::string_view qualified = test.child("TestMethod").attribute("className").value();
    classes[test.attribute("id").value()] = shared_name(qualified.substr(0, qualified.find(',')));
  });
  CaseList cases;
  cases.note_time(run.child("Times").attribute("finish").value());
  const auto add = [&](pugi::xml_node result) {
    const std::string_view name = result.attribute("testName").value();
    const std::string_view class_name = classes[result.attribute("testId").value()];
    cases.add({.name = name.find(class_name) == std::string_view::npos ? fmt::format("{}.{}", class_name, name)
                                                                       : std::string(name),
               .tries = {dotnet_try(result.attribute("outcome").value(),
                                    result.first_element_by_path("Output/ErrorInfo/Message"),
                                    clock_seconds(result.attribute("duration").value()))}});
  };
  for_each_element(run.child("Results"), "UnitTestResult", [&](pugi::xml_node result) {
    const pugi::xml_node rows = result.child("InnerResults");
    rows.first_child() ? for_each_element(rows, "UnitTestResult", add) : add(result);
  });
  read_trx_summary(run.child("ResultSummary"), cases);
  return std::move(cases).finish();
}

Report read_xunit_net(pugi::xml_node root) {
  CaseList cases;
  for_each_element(root.parent(), "assembly", [&](pugi::xml_node assembly) {
    cases.note_time(
        fmt::format("{} {}", assembly.attribute("run-date").value(), assembly.attribute("run-time").value()),
        parse_seconds(assembly.attribute("time").value()));
    for_each_element(assembly, "test", [&](pugi::xml_node test) {
      cases.add({.name = test.attribute("name").value(),
                 .tries = {dotnet_try(test.attribute("result").value(), test.child("failure").child("message"),
                                      parse_seconds(test.attribute("time").value()))}});
    });
    for (const pugi::xml_node error : assembly.child("errors").children("error")) {
      cases.note_failure(fmt::format("{} {}: {}", error.attribute("type").as_string("error"),
                                     error.attribute("name").value(),
                                     error.child("failure").child("message").text().get()));
    }
  });
  return std::move(cases).finish();
}

}  // namespace flakecast::reports

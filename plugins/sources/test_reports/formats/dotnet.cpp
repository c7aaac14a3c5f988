// The three formats of .NET's test runners. Each names a test by its class and method.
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

/// Whatever a runner calls neither a pass nor a skip is a failure: a time-out or an abort must not pass unseen.
Try dotnet_try(std::string_view result, pugi::xml_node message, double seconds) {
  const std::string word = to_lower(result);
  if (word.starts_with("pass") || word == "warning" || word == "completed") return {outcome::pass, "", seconds};
  if (word.starts_with("skip") || word.starts_with("not") || word == "inconclusive" || word == "pending")
    return {outcome::skipped};
  return {outcome::fail, failure_message(message.text().get()), seconds};
}

}  // namespace

Report read_trx(pugi::xml_node run) {
  std::unordered_map<std::string_view, std::string_view> classes;
  for_each_element(run.child("TestDefinitions"), "UnitTest", [&](pugi::xml_node test) {
    const std::string_view qualified = test.child("TestMethod").attribute("className").value();
    classes[test.attribute("id").value()] = qualified.substr(0, qualified.find(','));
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
  if (const std::string_view ending = run.child("ResultSummary").attribute("outcome").value();
      ending == "Aborted" || ending == "InProgress") {
    throw BadReport(0, "the report is cut short: the test run was aborted");
  }
  return std::move(cases).finish(Repeats::namesakes);
}

Report read_nunit(pugi::xml_node run) {
  CaseList cases;
  cases.note_time(run.attribute("end-time").value());
  for_each_element(run, "test-case", [&](pugi::xml_node test) {
    cases.add({.name = test.attribute("fullname").as_string(test.attribute("name").value()),
               .tries = {dotnet_try(test.attribute("result").value(), test.child("failure").child("message"),
                                    parse_seconds(test.attribute("duration").value()))}});
  });
  return std::move(cases).finish(Repeats::namesakes);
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
  });
  return std::move(cases).finish(Repeats::namesakes);
}

}  // namespace flakecast::reports

// TestNG's testng-results.xml.
#include <re2/re2.h>

#include <flakecast/text.hpp>
#include <map>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

std::string testng_message(pugi::xml_node method) {
  const pugi::xml_node exception = method.child("exception");
  const std::string message = failure_message(exception.child("message").text().get());
  return message.empty() ? exception.attribute("class").value() : message;
}

/// A try that is made again has the status SKIP.
Try testng_try(pugi::xml_node method) {
  const std::string_view status = method.attribute("status").value();
  const double seconds = parse_seconds(method.attribute("duration-ms").value()) / 1000;
  if (status == "PASS" || status == "SUCCESS_PERCENTAGE_FAILURE") return {outcome::pass, "", seconds};
  if (status == "SKIP" && !method.attribute("retried").as_bool()) return {outcome::skipped};
  return {outcome::fail, testng_message(method), seconds};
}

/// The method and its arguments, without the addresses of objects, which a data provider makes anew for a retry.
std::string call_of(pugi::xml_node method) {
  static const RE2 address("@[0-9a-f]+", RE2::Latin1);
  std::string call = method.attribute("name").value();
  for (const pugi::xml_node parameter : method.child("params").children("param"))
    call.append("\n").append(trim(parameter.child("value").text().get()));
  RE2::GlobalReplace(&call, address, "");
  return call;
}

/// The rows of a data provider share their method's name, so the worst of them stands for it.
void read_testng_class(pugi::xml_node node, const std::string& place, std::vector<PlacedCase>& listed, CaseList& cases,
                       CaseTally& tally) {
  const std::string class_name = shared_name(node.attribute("name").value());
  const auto name_of_method = [&](pugi::xml_node method) {
    return fmt::format("{}.{}", class_name, method.attribute("name").value());
  };
  std::map<std::string, TestCase> retried;
  std::vector<pugi::xml_node> last_tries;
  for (const pugi::xml_node method : node.children("test-method")) {
    tally.add({name_of_method(method), place, "", {{}}});
    if (method.attribute("is-config").as_bool()) {
      if (method.attribute("status").value() == std::string_view("FAIL"))
        cases.note_failure(fmt::format("{}: {}", name_of_method(method), testng_message(method)));
    } else if (method.attribute("retried").as_bool()) {
      TestCase& test = retried[call_of(method)];
      test.name = name_of_method(method);
      test.tries.push_back(testng_try(method));
    } else {
      last_tries.push_back(method);
    }
  }
  for (const pugi::xml_node method : last_tries) {
    const auto early = retried.extract(retried.empty() ? "" : call_of(method));
    TestCase test = early ? std::move(early.mapped()) : TestCase{name_of_method(method)};
    if (const Try last = testng_try(method); !early || last.outcome != outcome::skipped) test.tries.push_back(last);
    listed.push_back({std::move(test), place});
  }
  for (auto& [call, test] : retried) listed.push_back({std::move(test), place});
}

}  // namespace

Report read_testng(pugi::xml_node root) {
  CaseList cases;
  CaseTally tally;
  std::vector<PlacedCase> listed;
  for_each_element(root.parent(), "test", [&](pugi::xml_node test) {
    cases.note_time(test.attribute("finished-at").value());
    const std::string place = shared_name(test.attribute("name").value());
    for (const pugi::xml_node node : test.children("class")) read_testng_class(node, place, listed, cases, tally);
  });
  for_each_namesake(listed, [](PlacedCase& placed) { placed.test.variant = placed.place; });
  for (PlacedCase& placed : listed) cases.add(std::move(placed.test));
  return std::move(cases).finish();
}

}  // namespace flakecast::reports

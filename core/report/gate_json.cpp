#include "report/advice_json.hpp"
#include "report/json_parts.hpp"

namespace flakecast::report {

std::string gate_json(const advice::GateResult& result) {
  Json object{{"passed", result.passes()},
              {"headline", result.headline()},
              {"tests", result.tests},
              {"objections", result.objections},
              {"remarks", result.remarks}};
  Json& failures = object["failures"] = Json::array();
  for (const advice::GateResult::Failure& failure : result.failures) {
    Json& entry = failures.emplace_back(Json{{"test", failure.test},
                                             {"excused", failure.objection.empty()},
                                             {"verdict", failure.verdict},
                                             {"confidence", rounded(failure.confidence)}});
    put_text(entry, "file", failure.file);
    put_text(entry, "line", failure.line);
    put_text(entry, "reason", failure.reason);
    put_text(entry, "objection", failure.objection);
    if (!failure.retries_allowed) continue;
    if (!failure.retry_after.empty()) entry["retry_after"] = failure.retry_after;
    entry["retries_allowed"] = failure.retries_allowed;
    entry["retries"] = failure.retries;
  }
  return json_text(object, 2);
}

}  // namespace flakecast::report

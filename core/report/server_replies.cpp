#include "report/server_replies.hpp"

#include <flakecast/error.hpp>

#include "report/json_text.hpp"

namespace flakecast::report {
namespace {

Error foreign_reply() { return Error("the server's answer is not flakecast's; check the address of --server"); }

}  // namespace

std::pair<int64_t, int64_t> parse_push_reply(std::string_view text) try {
  const Json reply = Json::parse(text);
  return {reply.at("read").get<int64_t>(), reply.at("written").get<int64_t>()};
} catch (const Json::exception&) {
  throw foreign_reply();
}

advice::GateResult parse_gate_reply(std::string_view text) try {
  const Json reply = Json::parse(text);
  advice::GateResult result{.tests = reply.at("tests")};
  reply.at("objections").get_to(result.objections);
  reply.at("remarks").get_to(result.remarks);
  for (const Json& failure : reply.at("failures")) {
    result.failures.push_back({failure.at("test"), failure.value("file", ""), failure.at("verdict"),
                               failure.at("confidence"), failure.value("line", ""), failure.value("reason", ""),
                               failure.value("objection", ""), failure.value("retries_allowed", 0U), 0,
                               failure.value("retry_after", std::vector<std::string>())});
  }
  if (reply.at("passed") != result.passes()) throw foreign_reply();
  return result;
} catch (const Json::exception&) {
  throw foreign_reply();
}

}  // namespace flakecast::report

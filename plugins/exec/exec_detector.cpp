#include "exec_detector.hpp"

#include <flakecast/records_json.hpp>
#include <flakecast/text.hpp>
#include <nlohmann/json.hpp>

namespace flakecast::exec {
namespace {

nlohmann::json verdict_json(const History& history, const Verdict& verdict) {
  nlohmann::json tests = nlohmann::json::array();
  for (const TestVerdict& failed : history.tests_of(verdict)) {
    const Test& test = history.tests()[failed.test];
    nlohmann::json& entry = tests.emplace_back(nlohmann::json{
        {"name", history.text(test.name)}, {"verdict", to_string(failed.cause)}, {"confidence", failed.confidence}});
    if (test.variant) entry["variant"] = history.text(test.variant);
  }
  return {{"verdict", to_string(verdict.cause)},
          {"confidence", verdict.confidence},
          {"p_retry_pass", verdict.p_retry_pass},
          {"reason", from_abi(verdict.reason)},
          {"signature", from_abi(verdict.text.signature)},
          {"tests", std::move(tests)},
          {"p_own_fault", verdict.p_own_fault}};
}

/// What the history knows of a record beyond its own fields, as members of a JSON object.
std::string relations_json(const History& history, RecordId id) {
  static constexpr auto kPlaces = std::to_array<std::string_view>({"unknown", "trunk", "change", "queue"});
  const Links& links = history.links(id);
  std::string members =
      fmt::format(R"("index":{},"series":{},"revision":{},"sequence":{},"place":"{}")", id, links.series,
                  links.revision, links.sequence, kPlaces.at(history.revision_of(id).place));
  if (const Sequence& sequence = history.sequence_of(id); history.records_of(sequence).back() == id)
    members += fmt::format(R"(,"tries":"{}")", history.letters(sequence));
  if (const Verdict* verdict = history.verdict_of(id))
    members +=
        R"(,"red":)" + verdict_json(history, *verdict).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  return members;
}

}  // namespace

PluginInfo ExecDetector::info() {
  return {"exec", "Any program that reads records and prints findings, as JSON Lines",
          Command::options({{"passing_tests", OptionType::flag, "false", "Also list the tests that simply passed"}})};
}

ExecDetector::ExecDetector(const Options& options) : command_(options), passing_tests_(options.flag("passing_tests")) {}

void ExecDetector::detect(const History& history, const Host& host) {
  RecordEncoder encoder(history, passing_tests_ ? RecordEncoder::Tests::all : RecordEncoder::Tests::eventful);
  std::string input;
  for (RecordId id = 0; id < history.records().size(); ++id)
    input += encoder.line(history.record(id), relations_json(history, id));

  const std::string output = command_.output(input, {time_variable("FLAKECAST_NOW", history.now())}, host);
  for (uint64_t number = 0; const std::string_view line : split(output, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const auto object = nlohmann::json::parse(line, nullptr, false);
    const bool is_cause = object.contains("cause") && !object.contains("kind");
    try {
      is_cause ? host.emit(parse_added_cause(line)) : host.emit(parse_finding(line));
    } catch (const Error& error) {
      throw Error("line {} from {} is an invalid {}: {}", number, command_.name(), is_cause ? "cause" : "finding",
                  error.what());
    }
  }
}

}  // namespace flakecast::exec

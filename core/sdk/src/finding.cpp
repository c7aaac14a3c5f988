#include <fmt/ranges.h>

#include <flakecast/error.hpp>
#include <flakecast/finding.hpp>
#include <nlohmann/json.hpp>

#include "words.hpp"

namespace flakecast {
namespace {

template <class T>
void read_field(const nlohmann::json& object, const char* key, std::string_view expected, T& into) {
  try {
    if (object.contains(key)) object[key].get_to(into);
  } catch (const nlohmann::json::exception&) {
    throw Error("its \"{}\" must be {}", key, expected);
  }
}

Subject read_subject(const nlohmann::json& finding) {
  std::map<std::string, nlohmann::json> raw;
  read_field(finding, "subject", "an object", raw);
  Subject subject;
  for (const auto& [key, value] : raw) {
    if (value.is_string()) {
      subject[key] = value.get<std::string>();
    } else {
      read_field(finding["subject"], key.c_str(), "text or a list of texts", subject[key].emplace<1>());
    }
  }
  return subject;
}

void read_ending(const nlohmann::json& object, Finding& finding) {
  read_field(object, "started_at", "seconds since 1970", finding.started_at);
  read_field(object, "ended_at", "seconds since 1970", finding.ended_at);
  read_field(object, "confirm_after", "a number of seconds", finding.confirm_after);
  if (!object.contains("resolution")) return;
  std::string resolution;
  read_field(object, "resolution", "text", resolution);
  finding.resolution = parse_resolution(resolution);
  if (finding.resolution != Resolution::fixed && finding.resolution != Resolution::quiet)
    throw Error(R"(its "resolution" must be fixed or quiet, not "{}")", resolution);
}

void check_kind(const char* key, const std::string& kind) {
  if (kind.empty() || kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    throw Error(R"(its "{}" must be lower-case words joined by _, not "{}")", key, kind);
}

nlohmann::json cause_json(const FlakeCause& cause) {
  return {{"cause", cause.kind}, {"text", cause.text}, {"advice", cause.advice}, {"values", cause.values}};
}

FlakeCause read_cause(const nlohmann::json& object) {
  if (!object.is_object()) throw Error("a cause must be a JSON object");
  FlakeCause cause;
  read_field(object, "cause", "text", cause.kind);
  read_field(object, "text", "text", cause.text);
  read_field(object, "advice", "text", cause.advice);
  read_field(object, "values", "a list of texts", cause.values);
  check_kind("cause", cause.kind);
  if (cause.text.empty()) throw Error(R"(a cause needs a "text")");
  return cause;
}

}  // namespace

std::string to_json(const AddedCause& added) {
  nlohmann::json object = cause_json(added.cause);
  object.update({{"test", added.test}, {"job", added.job}, {"records", added.records}});
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

AddedCause parse_added_cause(std::string_view json) {
  const auto object = nlohmann::json::parse(json, nullptr, false);
  AddedCause added{read_cause(object)};
  read_field(object, "test", "text", added.test);
  read_field(object, "job", "text", added.job);
  read_field(object, "records", "a list of record indices", added.records);
  if (added.test.empty() == added.job.empty()) throw Error(R"(a cause needs either a "test" or a "job")");
  return added;
}

std::optional<Resolution> parse_resolution(std::string_view word) {
  return enum_named<Resolution>(word, kResolutionNames);
}

std::optional<Severity> parse_severity(std::string_view word) { return enum_named<Severity>(word, kSeverityNames); }

std::optional<Role> parse_role(std::string_view word) { return enum_named<Role>(word, kRoleNames); }

std::string to_json(const Finding& finding) {
  nlohmann::json subject = nlohmann::json::object();
  for (const auto& entry : finding.subject) {
    std::visit([&](const auto& value) { subject[entry.first] = value; }, entry.second);
  }
  nlohmann::json object{{"kind", finding.kind},
                        {"key", finding.key},
                        {"title", finding.title},
                        {"severity", to_string(finding.severity)},
                        {"status", finding.resolved ? "resolved" : "open"},
                        {"score", finding.score},
                        {"subject", subject},
                        {"records", finding.records},
                        {"details", finding.details},
                        {"advice", finding.advice},
                        {"strip", finding.strip},
                        {"figures", finding.figures}};
  for (const FlakeCause& cause : finding.causes) object["causes"].push_back(cause_json(cause));
  if (finding.onset)
    object["onset"] = {{"after", finding.onset->after}, {"by", finding.onset->by}, {"text", finding.onset->text}};
  if (finding.role) object["role"] = to_string(*finding.role);
  if (finding.resolution) object["resolution"] = to_string(*finding.resolution);
  for (const auto& [key, value] : {std::pair("started_at", finding.started_at), std::pair("ended_at", finding.ended_at),
                                   std::pair("confirm_after", finding.confirm_after)}) {
    if (value) object[key] = value;
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Finding parse_finding(std::string_view json) {
  const auto object = nlohmann::json::parse(json, nullptr, false);
  if (!object.is_object()) throw Error("it is not a JSON object");
  Finding finding;
  std::string severity = "warning";
  std::string status = "open";
  read_field(object, "kind", "text", finding.kind);
  read_field(object, "key", "text", finding.key);
  read_field(object, "title", "text", finding.title);
  read_field(object, "severity", "text", severity);
  read_field(object, "status", "text", status);
  read_field(object, "score", "a number", finding.score);
  read_field(object, "records", "a list of record indices", finding.records);
  read_field(object, "details", "a list of texts", finding.details);
  read_field(object, "advice", "text", finding.advice);
  read_field(object, "strip", "text", finding.strip);
  read_field(object, "figures", "an object of finite numbers", finding.figures);
  finding.subject = read_subject(object);
  read_ending(object, finding);
  // Released plugins may have members of these names that mean something else.
  if (const nlohmann::json given = object.value("onset", nlohmann::json()); given.contains("by")) {
    Onset& onset = finding.onset.emplace();
    read_field(given, "after", "a record's index", onset.after);
    read_field(given, "by", "a record's index", onset.by);
    read_field(given, "text", "text", onset.text);
  }
  std::vector<nlohmann::json> causes;
  if (object.value("causes", nlohmann::json()).is_array()) causes = object["causes"];
  for (const nlohmann::json& cause : causes) {
    if (cause.contains("cause")) finding.causes.push_back(read_cause(cause));
  }
  if (object.contains("role")) {
    std::string role;
    read_field(object, "role", "text", role);
    finding.role = parse_role(role);
    if (!finding.role) throw Error(R"(its "role" must be one of {}, not "{}")", fmt::join(kRoleNames, ", "), role);
  }

  const std::optional<Severity> level = parse_severity(severity);
  if (!level) throw Error(R"(its "severity" must be info, warning or critical, not "{}")", severity);
  if (status != "open" && status != "resolved") throw Error(R"(its "status" must be open or resolved)");
  check_kind("kind", finding.kind);
  if (finding.title.empty()) throw Error(R"(it has no "title")");
  if (finding.score < 0 || finding.score > 1) throw Error(R"(its "score" must be from 0 to 1)");
  finding.severity = *level;
  finding.resolved = status == "resolved";
  return finding;
}

}  // namespace flakecast

#include <cstdlib>
#include <flakecast/error.hpp>
#include <flakecast/process.hpp>
#include <flakecast/testing.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

namespace flakecast::testing {
namespace {

using nlohmann::json;

constexpr Time kStart = 1767225600;  // 2026-01-01

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  if (!value) throw Error("{} is not set: run this test with ctest", name);
  return value;
}

std::string run_flakecast(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), setting("FLAKECAST_PROGRAM"));
  arguments.insert(arguments.end(), {"--plugin-dir", setting("FLAKECAST_PLUGIN_DIR")});
  ProgramResult result = run_program({std::move(arguments)});
  if (result.status != 0) throw Error("flakecast exited with status {}:\n{}", result.status, result.errors);
  return std::move(result.output);
}

std::string_view outcome_of(char letter) {
  constexpr std::array kOutcomes{outcome::pass, outcome::fail, outcome::cancelled, outcome::skipped};
  const size_t index = std::string_view("PFCS").find(letter);
  if (index == std::string_view::npos) throw Error("{} is none of the letters P, F, C and S", letter);
  return to_string(kOutcomes[index]);
}

/// Each value is YAML, as it would be typed in the config.
std::string as_yaml(const Values& options) {
  std::string text;
  for (const auto& [key, value] : options) text += fmt::format("    {}: {}\n", key, value);
  return text;
}

std::vector<Values> plain_members(std::string_view json_lines) {
  std::vector<Values> objects;
  for (const std::string_view line : split(json_lines, '\n')) {
    if (line.empty()) continue;
    Values& members = objects.emplace_back();
    const json object = json::parse(line);
    for (const auto& [key, value] : object.items()) {
      if (value.is_primitive()) members[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return objects;
}

[[noreturn]] void fail(std::source_location place, std::string_view reason) {
  fmt::print(stderr, "{}:{}: {}\n", place.file_name(), place.line(), reason);
  std::exit(EXIT_FAILURE);
}

}  // namespace

Bench::Bench() {
  std::string pattern = std::filesystem::temp_directory_path() / "flakecast-XXXXXX";
  if (!mkdtemp(pattern.data())) throw Error("no scratch folder can be made at {}", pattern);
  folder_ = pattern;
}

Bench::~Bench() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Bench::add(std::string_view job, char letter, int attempt, const Values& fields, std::string_view test) {
  const Time start = kStart + runs_ * kHour + attempt * kMinute;
  json entry{{"repo", "example/app"},
             {"workflow", "ci"},
             {"run_id", std::to_string(runs_)},
             {"attempt", attempt},
             {"job", job},
             {"event", "push"},
             {"branch", "main"},
             {"commit", stable_hash(std::to_string(runs_))},
             {"started_at", format_time(start)},
             {"finished_at", format_time(start + kMinute)},
             {"outcome", outcome_of(letter)}};
  if (!test.empty()) entry["tests"].push_back({{"name", test}, {"outcome", outcome_of(letter)}});
  entry.update(json(fields));
  record(entry.dump());
}

Bench& Bench::runs(std::string_view job, std::string_view letters, const Values& fields) {
  for (const char letter : letters) retries(job, {&letter, 1}, fields);
  return *this;
}

Bench& Bench::retries(std::string_view job, std::string_view letters, const Values& fields) {
  ++runs_;
  for (int attempt = 0; const char letter : letters) add(job, letter, ++attempt, fields);
  return *this;
}

Bench& Bench::test(std::string_view name, std::string_view letters, const Values& fields) {
  for (const char letter : letters) {
    ++runs_;
    add("test", letter, 1, fields, name);
  }
  return *this;
}

Bench& Bench::record(std::string_view object) {
  history_ += json::parse(object).dump() + '\n';
  return *this;
}

std::string Bench::write(std::string_view name, std::string_view text) const {
  std::ofstream(path(name)) << text;
  return path(name);
}

std::string Bench::text_of(std::string_view name) const {
  std::ifstream file(path(name));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string Bench::analyse(const char* command, std::string_view detector, const Values& options) const {
  const std::string config = fmt::format("detectors:\n  {}:\n    enabled: true\n{}", detector, as_yaml(options));
  return run_flakecast(
      {command, write("history.jsonl", history_), "--config", write("flakecast.yaml", config), "--format", "json"});
}

std::vector<Reported> Bench::detect(std::string_view detector, const Values& options) const {
  const json scan = json::parse(analyse("scan", detector, options));
  std::vector<Reported> found;
  for (const json& finding : scan["findings"]) {
    if (finding["detector"].get<std::string>() != detector) continue;
    Reported& reported = found.emplace_back(Reported{parse_finding(finding.dump())});
    for (const json& evidence : finding["evidence"]) reported.runs.push_back(evidence["run_id"]);
  }
  return found;
}

std::vector<Values> Bench::verdicts(std::string_view detector, const Values& options) const {
  return plain_members(analyse("verdicts", detector, options));
}

std::vector<Values> Bench::read(std::string_view text) const {
  return plain_members(run_flakecast({"export", write("input", text)}));
}

std::vector<Values> Bench::fetch(std::string_view source, const Values& options) const {
  const std::string config = fmt::format("sources:\n  - type: {}\n{}", source, as_yaml(options));
  return plain_members(run_flakecast({"export", "--config", write("flakecast.yaml", config)}));
}

void Bench::alert(std::string_view sink, const Values& options) const {
  const std::string config = fmt::format(
      "store: flakecast.db\nroutes: [{{to: [tested]}}]\nsinks:\n  tested:\n    type: {}\n{}", sink, as_yaml(options));
  run_flakecast({"scan", write("history.jsonl", history_), "--config", write("flakecast.yaml", config), "--now",
                 format_time(kStart + (runs_ + 1) * kHour)});
}

void expect(bool holds, std::source_location place) {
  if (!holds) fail(place, "this expectation failed");
}

void expect_equal(std::string_view actual, std::string_view expected, std::source_location place) {
  if (actual != expected) fail(place, fmt::format(R"(expected "{}", but got "{}")", expected, actual));
}

void expect_equal(size_t actual, size_t expected, std::source_location place) {
  if (actual != expected) fail(place, fmt::format("expected {}, but got {}", expected, actual));
}

}  // namespace flakecast::testing

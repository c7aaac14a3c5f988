#include <re2/re2.h>

#include <algorithm>
#include <flakecast/cells.hpp>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "html_pages.hpp"

namespace flakecast::pages {
namespace {

using Json = nlohmann::json;

/// Empty if there is no text or number at the JSON pointer.
std::string text_at(const Json& object, const char* pointer) {
  const Json::json_pointer place(pointer);
  if (!object.contains(place)) return {};
  const Json& value = object[place];
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

void read_origin_link(std::string_view link, Run& run) {
  static const RE2 commit(R"(/commit/([0-9a-f]{7,40}))");
  static const RE2 pull_request(R"(/pull/(\d+))");
  if (RE2::PartialMatch(link, commit, &run.commit)) run.event = "push";
  if (RE2::PartialMatch(link, pull_request, &run.pr)) run.event = "pull_request";
}

std::string branch_of(std::string_view ref) {
  constexpr std::string_view kHeads = "refs/heads/";
  return std::string(ref.substr(ref.starts_with(kHeads) ? kHeads.size() : 0));
}

Run run_from_data(const Json& data) {
  static const RE2 state("WORKFLOW_RUN_(?:STATUS|CONCLUSION)_(\\w+)");
  Run run;
  read_run_link(text_at(data, "/runUrl"), run);
  if (run.id.empty()) run.id = text_at(data, "/id");
  if (run.id.empty()) throw Error("it has no id");
  run.number = parse_count(text_at(data, "/runNumber"));
  run.workflow = text_at(data, "/workflowName");
  run.branch = branch_of(text_at(data, "/branch/name"));
  run.created_at = parse_time(text_at(data, "/createdAt/timestamp"));
  run.duration_s = parse_duration(text_at(data, "/timing/text")).value_or(0);
  read_origin_link(text_at(data, "/description/linkUrl"), run);
  std::string word;
  if (RE2::FullMatch(text_at(data, "/state/conclusion"), state, &word) ||
      RE2::FullMatch(text_at(data, "/state/status"), state, &word)) {
    run.outcome = parse_outcome(word).value_or(outcome::unknown);
  }
  return run;
}

const RE2& run_label() {
  static const RE2 label(R"((?s)\s*([a-z ]+):\s+Run\s+(\d+)\s+of\s+(.+?)(?:\.\s.*|\.)?)");
  return label;
}

bool has_run_label(const Element& element) { return RE2::FullMatch(element.attribute("aria-label"), run_label()); }

bool is_run_row(const Element& element) {
  return element.attribute("id").starts_with("check_suite_") || (element.is("li") && has_run_label(element));
}

/// React's rows have no class for the branch, but link to its files.
std::string branch_in_row(const Element& row) {
  Element branch = row.first(class_is("branch-name"));
  if (!branch) branch = row.first(attribute_has("href", "/tree/"));
  return branch_of(branch.attribute("title").empty() ? branch.text() : branch.attribute("title"));
}

/// As served, React's rows have the time only as a title or a text, which may be a date or "2 days ago".
Time time_in_row(const Element& row) {
  const Element time = row.first(tag_is("relative-time"));
  if (!time.attribute("datetime").empty()) return parse_time(time.attribute("datetime"));
  try {
    return parse_time(time.attribute("title").empty() ? time.text() : time.attribute("title"));
  } catch (const Error&) {
    return 0;
  }
}

Run run_from_row(const Element& row) {
  static const RE2 description(R"(#\d+\s?:? (.+))");
  Run run;
  if (!read_run_link(row.first(attribute_has("href", "/actions/runs/")).attribute("href"), run)) {
    throw Error("it has no link to a run");
  }
  std::string status;
  const Element labelled = has_run_label(row) ? row : row.first(has_run_label);
  RE2::FullMatch(labelled.attribute("aria-label"), run_label(), &status, &run.number, &run.workflow);
  if (!labelled) status = row.first(tag_is("svg")).attribute("aria-label");
  run.outcome = shown_status(status).value_or(outcome::unknown);

  // Each try at the phrase reads to the end of the text.
  constexpr size_t kLongestRow = 4096;
  const std::string text = shorten(row.text(), kLongestRow);
  re2::StringPiece rest = text;
  for (re2::StringPiece phrase; RE2::PartialMatch(rest, description, &phrase); rest = phrase) {
    if (read_trigger({phrase.data(), phrase.size()}, run)) break;
  }
  if (run.event == "push") read_origin_link(row.first(attribute_has("href", "/commit/")).attribute("href"), run);
  run.branch = branch_in_row(row);
  run.created_at = time_in_row(row);
  for (const std::string_view piece : row.texts()) run.duration_s = parse_duration(piece).value_or(run.duration_s);
  return run;
}

template <class Items, class Read>
void read_each(const Items& items, Read read, const Host& host, std::vector<Run>& runs) {
  size_t place = 0;
  for (const auto& item : items) {
    ++place;
    try {
      runs.push_back(read(item));
    } catch (const Error& error) {
      host.problem(0, fmt::format("run {} of the list: {}", place, error.what()));
    }
  }
}

}  // namespace

std::vector<Run> read_run_list_html(const Element& page, const Host& host) {
  std::vector<Run> runs;
  for (const Element& script : page.all(attribute_has("data-target", "react-app.embeddedData"))) {
    const std::vector<std::string_view> source = script.texts();
    if (!source.empty() && measure_json(source.front()).values > kMostJsonValues)
      throw Error("the data in the page has more than {} values, which is the limit", with_commas(kMostJsonValues));
    const Json data = Json::parse(source.empty() ? "{}" : source.front(), nullptr, false);
    if (data.is_discarded()) host.problem(0, "the data in the page is not valid JSON; the page may be cut short");
    for (const char* route :
         {"/payload/allWorkflowRunsRoute/workflowRuns", "/payload/workflowRunsRoute/workflowRuns"}) {
      if (const Json::json_pointer list(route); data.contains(list)) read_each(data[list], run_from_data, host, runs);
    }
  }
  // The data is what the page was loaded with; the rows also show what the reader has paged on to. Copies merge.
  std::vector<Run> shown;
  read_each(page.all(is_run_row), run_from_row, host, shown);
  std::unordered_map<std::string_view, const Run*> loaded;
  for (const Run& run : runs) loaded.emplace(run.id, &run);
  for (Run& run : shown) {
    const auto found = loaded.find(run.id);
    if (found == loaded.end()) continue;
    if (found->second->created_at) run.created_at = found->second->created_at;
    if (!found->second->branch.empty()) run.branch = found->second->branch;
  }
  std::ranges::move(shown, std::back_inserter(runs));
  return runs;
}

}  // namespace flakecast::pages

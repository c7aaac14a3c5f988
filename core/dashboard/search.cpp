#include <algorithm>
#include <flakecast/text.hpp>
#include <ranges>

#include "advice/lookup.hpp"
#include "advice/run_explanation.hpp"
#include "dashboard/views.hpp"
#include "model/bad_request.hpp"

namespace flakecast::dashboard {
namespace {

/// Of each kind.
constexpr size_t kMostMatches = 50;

/// Where `advice::look_up` picks the one thing that is meant, this lists all that may be.
class Search {
 public:
  using Kind = advice::Reference::Kind;

  Search(const Snapshot& snapshot, const Filter& filter, std::string_view words)
      : snapshot_(snapshot),
        history_(snapshot.history()),
        filter_(filter),
        reference_(advice::read_reference(words)),
        lower_(to_lower(reference_.name)) {}

  report::Json json() const {
    report::Json object{{"more", report::Json::array()}};
    const auto put = [&](const char* key, std::vector<report::Json> matches) {
      if (matches.size() > kMostMatches) object["more"].push_back(key);
      matches.resize(std::min(matches.size(), kMostMatches));
      object[key] = std::move(matches);
    };
    put("runs", runs());
    put("tests", tests());
    put("jobs", jobs());
    put("runners", machines(Kind::runner, &Record::runner, "runners"));
    put("pools", machines(Kind::pool, &Record::pool, "pools"));
    put("incidents", incidents());
    return object;
  }

 private:
  bool wants(Kind kind) const { return reference_.kind == Kind::any || reference_.kind == kind; }

  /// True if the text has every word.
  bool fits(std::string_view text) const {
    const std::string lower = to_lower(text);
    return std::ranges::all_of(split(lower_, ' '),
                               [&](std::string_view word) { return lower.find(word) != std::string::npos; });
  }

  bool is_meant(Name repo) const {
    return filter_.has_repo(repo) &&
           (reference_.repo.empty() || !repo || to_lower(history_.text(repo)) == to_lower(reference_.repo));
  }

  /// With an owner, the names under this key of their findings' subjects; and else nothing.
  std::optional<model::Texts> owned_names(const std::string& key) const {
    if (!filter_.names_owner()) return std::nullopt;
    model::Texts names;
    for (const model::ReportedFinding& finding : snapshot_.analysis().findings) {
      if (filter_.has(finding))
        std::ranges::move(analysis::subject_texts(finding, key), std::inserter(names, names.end()));
    }
    return names;
  }

  std::vector<bool> named_runs() const {
    const Name name = history_.find_name(reference_.name);
    const bool may_be_commit =
        reference_.kind == Kind::commit || (wants(Kind::commit) && lower_.size() >= advice::kShortestCommit);
    std::vector<bool> named(history_.runs().size());
    for (RecordId id = 0; id < history_.records().size(); ++id) {
      const Record& record = history_.record(id);
      if ((name && wants(Kind::run) && (record.run_id == name || record.url == name)) ||
          (name && reference_.kind == Kind::any && record.branch == name) ||
          (may_be_commit && history_.text(record.commit).starts_with(lower_)))
        named[history_.links(id).run] = true;
    }
    if (!wants(Kind::pull_request)) return named;
    for (const auto& [key, runs] : advice::runs_by_pull_request(history_)) {
      if (std::to_string(key.second) != reference_.name) continue;
      for (const uint32_t run : runs) named[run] = true;
    }
    return named;
  }

  std::vector<report::Json> runs() const {
    const std::vector<bool> named = named_runs();
    std::vector<report::Json> rows;
    for (const uint32_t run : snapshot_.runs().newest_first()) {
      if (named[run] && rows.size() <= kMostMatches && is_meant(advice::last_record(history_, run).repo) &&
          (!filter_.names_owner() || has_red_in(history_, filter_, run)))
        rows.push_back(run_row_json(snapshot_, run));
    }
    return rows;
  }

  report::Json tally_row(std::string_view name, Name repo, const Tally& tally) const {
    report::Json row{{"name", name}, {"runs", tally.runs}, {"failed", tally.failures}};
    report::put_text(row, "repo", history_.text(repo));
    return row;
  }

  /// Those with most failed tries first.
  std::vector<Name> test_names() const {
    const std::optional<model::Texts> owned = owned_names("tests");
    std::map<Name, uint32_t> failures;
    for (const Test& test : history_.tests()) {
      const std::string_view name = history_.text(test.name);
      if (fits(name) && (!owned || owned->contains(name))) failures.emplace(test.name, 0);
    }
    for (const Record& record : history_.records()) {
      for (const Result& result : history_.results(record)) {
        const auto found = failures.find(history_.tests()[result.test].name);
        if (found != failures.end()) found->second += result.outcome == outcome::fail;
      }
    }
    std::vector<Name> names;
    std::ranges::copy(failures | std::views::keys, std::back_inserter(names));
    std::ranges::stable_sort(names, std::greater(), [&](Name name) { return failures.at(name); });
    return names;
  }

  std::vector<report::Json> tests() const {
    if (!wants(Kind::test)) return {};
    const std::vector<Name> names = test_names();
    std::vector<report::Json> rows;
    std::set<TestKey> seen;
    const auto add = [&](const TestTimelines& timelines, std::string_view name) {
      std::map<Name, std::vector<Trial>> by_repo;
      for (const TestKey& key : timelines.find(name)) {
        if (is_meant(key.repo) && seen.insert(key).second)
          std::ranges::copy(timelines.trials_of_all_variants(key), std::back_inserter(by_repo[key.repo]));
      }
      for (const auto& [repo, trials] : by_repo) {
        if (!trials.empty()) rows.push_back(tally_row(name, repo, Tally(trials)));
      }
    };
    for (size_t at = 0; at < names.size() && rows.size() <= kMostMatches; ++at)
      snapshot_.with_timelines([&](const TestTimelines& timelines) { add(timelines, history_.text(names[at])); });
    return rows;
  }

  /// Under their present names, even if a former one fits.
  std::vector<report::Json> jobs() const {
    if (!wants(Kind::job)) return {};
    const std::optional<model::Texts> owned = owned_names("jobs");
    const auto has_fitting_name = [&](uint32_t job) {
      for (; job != kNone; job = history_.jobs()[job].predecessor) {
        const std::string_view name = history_.text(history_.record(history_.jobs()[job].first).job);
        if (!name.empty() && fits(name) && (!owned || owned->contains(name))) return true;
      }
      return false;
    };
    std::map<std::pair<std::string_view, Name>, std::vector<Trial>> found;
    for (const uint32_t job : current_jobs(history_)) {
      const Name repo = history_.record(history_.jobs()[job].first).repo;
      if (is_meant(repo) && has_fitting_name(job))
        std::ranges::copy(job_trials(history_, job),
                          std::back_inserter(found[{from_abi(history_.jobs()[job].name), repo}]));
    }
    std::vector<report::Json> rows;
    rows.reserve(found.size());
    for (const auto& [key, trials] : found) rows.push_back(tally_row(key.first, key.second, Tally(trials)));
    std::ranges::stable_sort(rows, std::greater(), [](const report::Json& row) { return row.value("failed", 0); });
    return rows;
  }

  /// The busiest first.
  std::vector<report::Json> machines(Kind kind, Name Record::* field, const std::string& key) const {
    if (!wants(kind)) return {};
    const std::optional<model::Texts> owned = owned_names(key);
    std::map<Name, uint32_t> jobs;
    for (const Record& record : history_.records()) {
      if (record.*field && record.outcome != outcome::skipped && is_meant(record.repo)) ++jobs[record.*field];
    }
    std::vector<report::Json> rows;
    for (const auto& [machine, count] : jobs) {
      const std::string_view name = history_.text(machine);
      if (fits(name) && (!owned || owned->contains(name))) rows.push_back({{"name", name}, {"jobs", count}});
    }
    std::ranges::stable_sort(rows, std::greater(), [](const report::Json& row) { return row.value("jobs", 0); });
    return rows;
  }

  std::vector<report::Json> incidents() const {
    if (!wants(Kind::finding)) return {};
    const bool may_be_id = reference_.kind == Kind::finding || lower_.size() >= advice::kShortestIdStart;
    std::vector<report::Json> briefs = all_briefs(snapshot_, filter_);
    std::erase_if(briefs, [&](const report::Json& brief) {
      return !(may_be_id && brief.value("id", "").starts_with(lower_)) && !fits(brief.value("title", ""));
    });
    return briefs;
  }

  const Snapshot& snapshot_;
  const History& history_;
  const Filter& filter_;
  advice::Reference reference_;
  std::string lower_;
};

}  // namespace

report::Json search_view(const Snapshot& snapshot, const Filter& filter, std::string_view words) {
  if (trim(words).empty()) throw model::BadRequest(R"(/api/search needs the parameter "q")");
  return Search(snapshot, filter, words).json();
}

}  // namespace flakecast::dashboard

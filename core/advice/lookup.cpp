#include "advice/lookup.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <flakecast/timelines.hpp>
#include <set>

#include "advice/run_explanation.hpp"
#include "model/masked_names.hpp"

namespace flakecast::advice {
namespace {

using Kind = Reference::Kind;

class Finder {
 public:
  Finder(const analysis::Analysis& analysis, const Reference& reference)
      : analysis_(analysis),
        history_(analysis.history()),
        reference_(reference),
        name_(history_.find_name(reference.name)) {}

  /// Exact fits come before partial ones.
  std::optional<LookupResult> find() const {
    using Search = std::optional<LookupResult> (Finder::*)() const;
    static constexpr auto kSearches =
        std::to_array<std::pair<Kind, Search>>({{Kind::run, &Finder::run},
                                                {Kind::pull_request, &Finder::pull_request},
                                                {Kind::test, &Finder::test},
                                                {Kind::finding, &Finder::finding},
                                                {Kind::job, &Finder::job},
                                                {Kind::pool, &Finder::pool},
                                                {Kind::runner, &Finder::runner},
                                                {Kind::commit, &Finder::commit},
                                                {Kind::test, &Finder::tests_with_part}});
    for (const auto& [kind, search] : kSearches) {
      if (reference_.kind != Kind::any && reference_.kind != kind) continue;
      if (std::optional<LookupResult> found = (this->*search)()) return found;
    }
    return std::nullopt;
  }

 private:
  const TestTimelines& timelines() const { return timelines_ ? *timelines_ : timelines_.emplace(history_); }

  const std::string& present_name(const TestKey& test) const {
    const auto [entry, is_new] = names_.try_emplace(test);
    if (is_new) entry->second = timelines().name(test);
    return entry->second;
  }

  bool is_meant(Name repo) const {
    return reference_.repo.empty() || !repo || to_lower(history_.text(repo)) == to_lower(reference_.repo);
  }

  /// Nothing if no repository that is meant has it.
  std::optional<LookupResult> with_repos(LookupResult found, const std::map<Name, int64_t>& failures) const {
    std::vector<std::pair<Name, int64_t>> ranked(failures.begin(), failures.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    for (const auto& [repo, count] : ranked) {
      if (is_meant(repo)) found.repos.emplace_back(history_.text(repo));
    }
    return found.repos.empty() ? std::nullopt : std::optional(std::move(found));
  }

  std::optional<LookupResult> test_named(const std::string& name) const {
    std::map<Name, int64_t> failures;
    for (const TestKey& key : timelines().find(name))
      failures[key.repo] += Tally(timelines().trials_of_all_variants(key)).failures;
    return with_repos({.tests = {name}}, failures);
  }

  std::optional<LookupResult> machine(Name Record::* field) const {
    if (!name_ || std::ranges::count(history_.records(), name_, field) == 0) return std::nullopt;
    return LookupResult{.machine = Machine{field, name_}};
  }
  std::optional<LookupResult> runner() const { return machine(&Record::runner); }
  std::optional<LookupResult> pool() const { return machine(&Record::pool); }

  std::optional<LookupResult> commit() const {
    if (reference_.kind == Kind::any && reference_.name.size() < kShortestCommit) return std::nullopt;
    std::set<uint32_t> runs;
    std::set<Name> commits;
    for (RecordId id = 0; id < history_.records().size(); ++id) {
      const Record& record = history_.record(id);
      if (!is_meant(record.repo) || !history_.text(record.commit).starts_with(reference_.name)) continue;
      runs.insert(history_.links(id).run);
      commits.insert(record.commit);
    }
    if (commits.size() != 1) return std::nullopt;
    return in_one_repo({.runs = {runs.begin(), runs.end()}, .commit = std::string(history_.text(*commits.begin()))});
  }

  std::optional<LookupResult> in_one_repo(LookupResult found) const {
    std::erase_if(found.runs, [&](uint32_t run) { return !is_meant(last_record(history_, run).repo); });
    std::set<std::string> repos;
    for (const uint32_t run : found.runs) repos.emplace(history_.text(last_record(history_, run).repo));
    if (repos.size() > 1) {
      throw Error(R"("{}" is in {}: say which with --repo)", reference_.name,
                  listed(std::vector(repos.begin(), repos.end())));
    }
    return found.runs.empty() ? std::nullopt : std::optional(std::move(found));
  }

  std::optional<LookupResult> run() const {
    std::set<uint32_t> runs;
    for (RecordId id = 0; name_ && id < history_.records().size(); ++id) {
      if (history_.record(id).run_id == name_ || history_.record(id).url == name_) runs.insert(history_.links(id).run);
    }
    return in_one_repo({{runs.begin(), runs.end()}});
  }

  std::optional<LookupResult> pull_request() const {
    LookupResult found;
    for (const auto& [key, runs] : runs_by_pull_request(history_)) {
      if (std::to_string(key.second) != reference_.name) continue;
      found.runs.insert(found.runs.end(), runs.begin(), runs.end());
      found.pull_request = key.second;
    }
    return in_one_repo(std::move(found));
  }

  std::optional<LookupResult> test() const { return test_named(reference_.name); }

  std::optional<LookupResult> finding() const {
    const auto fits = [&](const model::ReportedFinding& finding) { return finding.id.starts_with(reference_.name); };
    if (reference_.kind == Kind::any && reference_.name.size() < kShortestIdStart) return std::nullopt;
    if (std::ranges::count_if(analysis_.findings, fits) != 1) return std::nullopt;
    return LookupResult{.finding = &*std::ranges::find_if(analysis_.findings, fits)};
  }

  std::optional<LookupResult> job() const {
    std::map<Name, int64_t> failures;
    for (const uint32_t job : find_jobs(history_, reference_.name))
      failures[history_.record(history_.jobs()[job].first).repo] += Tally(job_trials(history_, job)).failures;
    return with_repos({.job = reference_.name}, failures);
  }

  /// A name that ends in the part is preferred, so that test_1 does not also mean test_10.
  std::optional<LookupResult> tests_with_part() const {
    const std::string part = to_lower(reference_.name);
    std::map<Name, int64_t> holding;
    for (const Test& test : history_.tests()) {
      if (to_lower(history_.text(test.name)).find(part) != std::string::npos) holding.emplace(test.name, 0);
    }
    if (!reference_.repo.empty()) {
      std::erase_if(holding, [&](const auto& entry) {
        return std::ranges::none_of(timelines().find(history_.text(entry.first)),
                                    [&](const TestKey& key) { return is_meant(key.repo); });
      });
    }
    const auto goes_on = [&](const auto& entry) { return !to_lower(history_.text(entry.first)).ends_with(part); };
    if (!std::ranges::all_of(holding, goes_on)) std::erase_if(holding, goes_on);
    for (const TestVerdict& failure : analysis_.verdicts().tests) {
      if (const auto found = holding.find(history_.tests()[failure.test].name); found != holding.end()) ++found->second;
    }
    std::map<std::string, int64_t> failures;  // by present name
    for (const auto& [name, count] : holding) {
      const std::string_view text = history_.text(name);
      const std::vector<TestKey> keys =
          history_.test_aliases().empty() ? std::vector<TestKey>() : timelines().find(text);
      failures[keys.empty() ? std::string(text) : present_name(keys.front())] += count;
    }
    LookupResult found;
    for (const auto& entry : failures) found.tests.push_back(entry.first);
    std::ranges::stable_sort(found.tests, std::greater(), [&](const std::string& name) { return failures.at(name); });
    if (found.tests.size() == 1) return test_named(found.tests.front());
    return found.tests.empty() ? std::nullopt : std::optional(std::move(found));
  }

  const analysis::Analysis& analysis_;
  const History& history_;
  const Reference& reference_;
  Name name_;
  mutable std::optional<TestTimelines> timelines_;
  mutable std::map<TestKey, std::string> names_;
};

}  // namespace

Reference read_reference(std::string_view what) {
  static const RE2 run_address(R"(https?://[^/]+/(?:.*/)?([^/]+/[^/]+)/actions/runs/(\d+)(?:[/?#].*)?)");
  static const RE2 pipeline_address(R"(https?://[^/]+/(.+)/-/pipelines/(\d+)(?:[/?#].*)?)");
  static const RE2 pull_address(R"(https?://[^/]+/(.+?)/(?:pull|-/merge_requests)/(\d+)(?:[/?#].*)?)");
  static const RE2 pull_number(R"((?i)([^\s#]+/[^\s#]+)?(?:#|pr ?#?)(\d+))");
  const std::string text = model::mask_name(trim(what));  // as the history has it
  if (text.empty()) throw Error("name a run, a pull request, a test or a finding");
  Reference found;
  for (const auto& [pattern, kind] :
       {std::pair(&run_address, Kind::run), std::pair(&pipeline_address, Kind::run),
        std::pair(&pull_address, Kind::pull_request), std::pair(&pull_number, Kind::pull_request)}) {
    if (RE2::FullMatch(text, *pattern, &found.repo, &found.name)) return {kind, found.name, found.repo};
  }
  static const RE2 own_page(R"(https?://\S+#/(run|incident)\?id=([^&\s]+)(?:&repo=([^&\s]*))?\S*)");
  if (std::string page; RE2::FullMatch(text, own_page, &page, &found.name, &found.repo)) {
    RE2::GlobalReplace(&found.repo, "(?i)%2F", "/");
    return {page == "run" ? Kind::run : Kind::finding, found.name, found.repo};
  }
  static constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, Kind>>({{"run:", Kind::run},
                                                                                      {"pr:", Kind::pull_request},
                                                                                      {"test:", Kind::test},
                                                                                      {"job:", Kind::job},
                                                                                      {"finding:", Kind::finding},
                                                                                      {"runner:", Kind::runner},
                                                                                      {"pool:", Kind::pool},
                                                                                      {"commit:", Kind::commit}});
  for (const auto& [prefix, kind] : kPrefixes) {
    // test::name is a name in Rust.
    if (text.starts_with(prefix) && text.size() > prefix.size() && text[prefix.size()] != ':')
      return {kind, text.substr(prefix.size())};
  }
  return {Kind::any, text};
}

bool has_repo(const History& history, std::string_view repo) {
  const Name name = history.find_name(repo);
  return repo.empty() || (name && std::ranges::count(history.records(), name, &Record::repo) > 0);
}

void check_repo(const History& history, std::string_view repo) {
  if (!has_repo(history, repo)) throw Error(R"(the history has no repository "{}")", repo);
}

LookupResult look_up(const analysis::Analysis& analysis, const Reference& reference) {
  if (std::optional<LookupResult> found = Finder(analysis, reference).find()) return std::move(*found);
  static constexpr auto kNouns =
      std::to_array<std::string_view>({"run, pull request, test or finding", "run", "pull request", "test", "job",
                                       "finding", "runner", "pool", "commit"});
  throw Error(R"(the history has no {} "{}"{})", kNouns[static_cast<size_t>(reference.kind)], reference.name,
              reference.repo.empty() ? "" : " in " + reference.repo);
}

std::map<std::pair<Name, int64_t>, std::vector<uint32_t>> runs_by_pull_request(const History& history) {
  std::map<std::pair<Name, int64_t>, std::vector<uint32_t>> runs;
  for (uint32_t run = 0; run < history.runs().size(); ++run) {
    for (const RecordId id : history.records_of(history.runs()[run])) {
      const Record& record = history.record(id);
      if (!record.pr || history.revision_of(id).place == place::trunk) continue;
      runs[{record.repo, record.pr}].push_back(run);
      break;
    }
  }
  return runs;
}

std::vector<RecordId> reds_of_job(const History& history, std::string_view name, std::optional<std::string_view> repo) {
  std::set<uint32_t> jobs;
  for (uint32_t job : find_jobs(history, name)) {
    if (repo && *repo != history.text(history.record(history.jobs()[job].first).repo)) continue;
    for (; job != kNone; job = history.jobs()[job].predecessor) jobs.insert(job);
  }
  std::vector<RecordId> reds;
  for (const Verdict& verdict : history.verdicts()) {
    if (jobs.contains(history.job_run_of(verdict.record).job)) reds.push_back(verdict.record);
  }
  return reds;
}

}  // namespace flakecast::advice

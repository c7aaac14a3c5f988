#include "dashboard/html_report.hpp"

#include <zlib.h>

#include <flakecast/error.hpp>
#include <flakecast/http.hpp>

#include "advice/run_explanation.hpp"
#include "dashboard/views.hpp"
#include "dashboard/web_page.hpp"

namespace flakecast::dashboard {
namespace {

constexpr std::array kListViews{"overview", "incidents", "flaky", "owners", "runners", "releases", "runs", "audit"};
constexpr size_t kMostFilters = 60;
constexpr size_t kFiltersUntilBytes = 6'000'000;

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
               text.size()) != Z_OK)
    throw Error("the report cannot be compressed");
  packed.resize(size);
  return packed;
}

/// Packs documents in bundles, so that the browser unpacks only the one that it needs.
class Bundler {
 public:
  void add(const std::string& path, std::string_view document) {
    constexpr size_t kBundleBytes = 400'000;
    index_.emplace_back(path, bundles_);
    open_.append(open_.empty() ? "{" : ",").append(report::json_text(path)).append(":").append(document);
    if (open_.size() >= kBundleBytes) close();
  }

  /// Of the markup so far.
  size_t bytes() const { return markup_.size(); }
  size_t documents() const { return index_.size(); }

  void close() {
    if (!open_.empty()) append_element(fmt::format("bundle-{}", bundles_++), std::exchange(open_, {}) + "}");
  }

  std::string finish() {
    close();
    append_element("bundle-index", report::json_text(index_));
    return std::move(markup_);
  }

 private:
  void append_element(std::string_view id, std::string_view json) {
    markup_ += fmt::format("<script type=\"text/plain\" id=\"{}\">{}</script>\n", id, base64(deflated(json)));
  }

  std::vector<std::pair<std::string, size_t>> index_;
  std::string open_, markup_;
  size_t bundles_ = 0;
};

/// The pages of one view that are worth having, the most wanted first.
struct Wanted {
  std::string view;
  size_t most;
  size_t until_bytes;  ///< of all the bundles so far, so that what one view leaves is the next one's
  std::vector<Query> queries{};
  std::set<Query> seen{};

  void add(const Query& query) {
    if (seen.insert(query).second) queries.push_back(query);
  }
  void add_name(std::string_view repo, std::string_view name) {
    if (name.empty()) return;
    Query query{{"name", std::string(name)}};
    if (!repo.empty()) query["repo"] = repo;
    add(query);
  }
};

void want_runs(const Snapshot& snapshot, Wanted& wanted) {
  const History& history = snapshot.history();
  std::vector<uint32_t> runs(snapshot.runs().newest_first().begin(), snapshot.runs().newest_first().end());
  std::ranges::stable_partition(runs, [&](uint32_t run) {
    return std::ranges::any_of(history.records_of(history.runs()[run]),
                               [&](RecordId id) { return is_red(history.record(id)); });
  });
  for (const uint32_t run : runs) {
    const Record& last = advice::last_record(history, run);
    Query query{{"id", std::string(history.text(last.run_id))}};
    if (last.repo) query["repo"] = history.text(last.repo);
    wanted.add(query);
  }
}

/// Those that findings name, and then the others that have lost a job. Every pool is worth a page.
void want_machines(const Snapshot& snapshot, Wanted& pools, Wanted& runners) {
  const History& history = snapshot.history();
  for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
    for (const std::string& name : analysis::subject_texts(finding, "pools")) pools.add_name({}, name);
    for (const std::string& name : analysis::subject_texts(finding, "runners")) runners.add_name({}, name);
  }
  std::set<Name> seen;
  for (RecordId id = history.records().size(); id-- > 0;) {
    const Record& record = history.record(id);
    if (record.outcome != outcome::skipped && seen.insert(record.pool).second)
      pools.add_name({}, history.text(record.pool));
    if (history.verdict_of(id) && history.verdict_of(id)->cause == cause::infra)
      runners.add_name({}, history.text(record.runner));
  }
}

/// Each repository, each owner, and then each pair of the two. There are none where there is nothing to choose.
std::vector<Query> wanted_filters(const Snapshot& snapshot) {
  const report::Json summary = summary_view(snapshot);
  auto repos = summary.at("repos").get<std::vector<std::string>>();
  auto owners = summary.at("owners").get<std::vector<std::string>>();
  if (repos.size() == 1) repos.clear();
  std::erase(repos, "");
  if (!owners.empty()) owners.emplace_back(kNoOwner);
  std::vector<Query> filters;
  filters.reserve((repos.size() + 1) * (owners.size() + 1));
  for (const std::string& repo : repos) filters.push_back({{"repo", repo}});
  for (const std::string& owner : owners) filters.push_back({{"owner", owner}});
  for (const std::string& repo : repos) {
    for (const std::string& owner : owners) filters.push_back({{"repo", repo}, {"owner", owner}});
  }
  return filters;
}

/// What the page's own search needs to know of a page.
report::Json search_entry(const Snapshot& snapshot, std::string_view view, const Query& query) {
  if (view != "run") return query;
  const History& history = snapshot.history();
  const std::string repo = query.contains("repo") ? query.at("repo") : "";
  const std::vector<uint32_t> runs = snapshot.runs().with_id(query.at("id"));
  return run_row_json(snapshot, *std::ranges::find(runs, repo, [&](uint32_t run) {
                        return history.text(advice::last_record(history, run).repo);
                      }));
}

std::vector<Wanted> wanted_pages(const Snapshot& snapshot) {
  const History& history = snapshot.history();
  Wanted incidents{"incident", 1000, 1'200'000};
  Wanted tests{"test", 300, 2'700'000};
  Wanted jobs{"job", 200, 3'300'000};
  Wanted runs{"run", 5000, 4'200'000};
  Wanted pools{"pool", 100, 4'400'000};
  Wanted runners{"runner", 100, 4'500'000};
  Wanted evidence{"incident", 100, 4'800'000};
  for (const report::Json& brief : all_briefs(snapshot, Filter(snapshot.analysis())))
    incidents.add({{"id", brief.at("id").get<std::string>()}});
  for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
    if (finding.records.size() > kEvidenceAtFirst) evidence.add({{"id", finding.id}, {"evidence", "all"}});
  }
  for (const auto& [key, wanted] : {std::pair("test", &tests), {"tests", &tests}, {"job", &jobs}, {"jobs", &jobs}}) {
    for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
      std::set<std::string_view> repos;
      for (const RecordId id : finding.records) repos.insert(history.text(history.record(id).repo));
      for (const std::string& name : analysis::subject_texts(finding, key)) {
        for (const std::string_view repo : repos) wanted->add_name(repo, name);
      }
    }
  }
  for (RecordId id = history.records().size(); id-- > 0;) {
    const Verdict* verdict = history.verdict_of(id);
    if (!verdict) continue;
    const std::string_view repo = history.text(history.record(id).repo);
    jobs.add_name(repo, history.text(history.record(id).job));
    for (const TestVerdict& test : history.tests_of(*verdict))
      tests.add_name(repo, history.text(history.tests()[test.test].name));
  }
  want_runs(snapshot, runs);
  want_machines(snapshot, pools, runners);
  return {std::move(incidents), std::move(tests),   std::move(jobs),    std::move(runs),
          std::move(pools),     std::move(runners), std::move(evidence)};
}

std::string path_of(std::string_view view, const Query& query) {
  std::string path(view);
  for (const auto& [key, value] : query)
    path += fmt::format("{}{}={}", path == view ? '?' : '&', key, url_encode(value));
  return path;
}

}  // namespace

HtmlReport html_report(const Snapshot& snapshot) {
  const WebPage page;
  Bundler bundler;
  const auto add = [&](std::string_view view, const Query& query) {
    const std::optional<std::string> document = snapshot.document(view, query);
    if (document) bundler.add(path_of(view, query), *document);
    return document.has_value();
  };
  const auto add_lists = [&](const Query& filter) {
    for (const char* view : kListViews) add(view, filter);
  };
  add("summary", {});
  add_lists({});
  HtmlReport report;
  report::Json searchable = report::Json::object();
  for (const Wanted& wanted : wanted_pages(snapshot)) {
    bundler.close();
    size_t taken = 0;
    while (taken < std::min(wanted.queries.size(), wanted.most) && bundler.bytes() < wanted.until_bytes) {
      const Query& query = wanted.queries[taken++];
      if (add(wanted.view, query) && wanted.view != "incident")
        searchable[wanted.view + "s"].push_back(search_entry(snapshot, wanted.view, query));
    }
    report.left_out += wanted.queries.size() - taken;
  }
  size_t filters = 0;
  for (const Query& filter : wanted_filters(snapshot)) {
    if (++filters <= kMostFilters && bundler.bytes() < kFiltersUntilBytes) {
      add_lists(filter);
    } else {
      report.left_out += kListViews.size();
    }
  }
  bundler.close();
  bundler.add("searchable", report::json_text(searchable));
  report.pages = bundler.documents();
  report.html = page.html(bundler.finish());
  return report;
}

}  // namespace flakecast::dashboard

#include "engine/quarantining.hpp"

#include <flakecast/test_names.hpp>
#include <flakecast/text.hpp>
#include <nlohmann/json.hpp>

#include "engine/confinement.hpp"
#include "incidents/summaries.hpp"

namespace flakecast::engine {
namespace {

using advice::QuarantineEntry;
using dispatch::QuarantineChange;

constexpr const char* kQuarantineScope = "quarantine";
constexpr const char* kEntriesKey = "entries";

/// What one scan leaves for the next about a test in quarantine.
struct Stay {
  Time since = 0;
  std::string repo{};
  std::string finding{};  ///< the key of the finding that last told of it
  bool is_marked = false;
  bool told_of_entry = false;
  bool told_of_deadline = false;
  /// Once a stay, since a test that only the quarantine stops runs again when it is unlisted.
  bool told_of_stop = false;
  std::string failed_fix{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Stay, since, repo, finding, is_marked, told_of_entry, told_of_deadline,
                                                told_of_stop, failed_fix)
using Stays = std::map<std::string, Stay>;

Stays load_stays(Task& task) {
  if (!task.has_store()) return {};
  const auto state = task.store(store::Access::read).load_state(kQuarantineScope);
  const auto found = state.find(kEntriesKey);
  Stays stays = found == state.end() ? Stays() : nlohmann::json::parse(found->second).get<Stays>();
  std::erase_if(stays, [&](const auto& stay) { return !task.scope().has(stay.second.repo); });
  return stays;
}

/// For a test that no detector reports. It has the key that the detector would give it, so that one incident serves
/// both.
model::ReportedFinding finding_of_entry(const QuarantineEntry& entry, const History& history) {
  model::ReportedFinding finding{{.kind = "flaky_test", .title = fmt::format("{} is flaky", entry.test)}};
  finding.key = fmt::format("{}\n{}\n{}", entry.repo, entry.key ? history.text(entry.key->component) : "", entry.test);
  finding.subject = {{"test", entry.test},
                     {"tests", std::vector{entry.test}},
                     {"platforms", std::vector<std::string>()},
                     {"repos", entry.repo.empty() ? std::vector<std::string>() : std::vector{entry.repo}}};
  const std::string_view file =
      entry.key ? container_of(history, entry.key->original) : split_test_name(entry.test).container;
  if (file.find_first_of("/.") != std::string_view::npos) finding.subject["file"] = std::string(file);
  finding.role = Role::flakiness;
  finding.id = stable_hash(fmt::format("{}\n{}", finding.kind, finding.key)).substr(0, 10);
  finding.detector = kQuarantineScope;
  finding.first_seen = finding.last_seen = entry.since ? entry.since : history.now();
  return finding;
}

advice::Quarantine choose_with(Task& task, const analysis::Analysis& analysis, advice::QuarantineRequest request,
                               const Stays& stays) {
  for (const auto& [test, stay] : stays) {
    request.entered[test] = stay.since;
    if (!stay.is_marked && request.policy.least_reds <= task.config().quarantine.least_reds) request.kept.insert(test);
  }
  // A test that the last scan did not list cannot have entered before it, however its flakes are weighed now.
  if (task.has_store())
    request.last_scan = std::min(task.store(store::Access::read).load_scan_state().last_scan, analysis.history().now());
  std::vector<marks::Mark> marks = task.marks();
  drop_marks_of_other_tests(marks, task.scope(), analysis.history());
  return advice::choose_quarantine(analysis, marks, request);
}

std::string stay_sentence(const QuarantineEntry& entry) {
  std::string text = fmt::format("{} is in quarantine", entry.test);
  if (entry.since) text += fmt::format(" since {}", format_minute(entry.since));
  if (entry.deadline)
    text += fmt::format(", and {} due out by {}", entry.overdue ? "was" : "is", format_minute(entry.deadline));
  text += fmt::format(": {}.", entry.reason);
  if (entry.recovery) text += fmt::format(" So far {}.", entry.recovery->phrase());
  return entry.link.empty() ? text : fmt::format("{} See {}", text, entry.link);
}

/// Writes the entries into the findings, and works out what is new since the last scan.
class QuarantineTeller {
 public:
  QuarantineTeller(const analysis::Analysis& analysis, Stays& stays) : analysis_(analysis), stays_(stays) {
    for (const model::ReportedFinding& finding : analysis.findings) {
      if (finding.role != Role::flakiness) continue;
      successors_.try_emplace(finding.key, &finding);
      for (const std::string& test : analysis::subject_texts(finding, "tests")) {
        if (stays.contains(test) && !stays.at(test).finding.empty())
          successors_.try_emplace(stays.at(test).finding, &finding);
      }
    }
  }

  void tell_of_stay(const QuarantineEntry& entry) {
    Stay& stay = stays_.at(entry.test);
    const advice::Fix* fix = entry.recovery && entry.recovery->fix ? &*entry.recovery->fix : nullptr;
    const std::string failed_fix = fix && fix->state == advice::Fix::State::not_fixed ? fix->commit : "";
    QuarantineChange change = QuarantineChange::none;
    if (std::exchange(stay.failed_fix, failed_fix) != failed_fix && !failed_fix.empty())
      change = QuarantineChange::not_fixed;
    const bool was_overdue = std::exchange(stay.told_of_deadline, entry.overdue);
    if (entry.overdue && !was_overdue) change = QuarantineChange::overdue;
    if (!std::exchange(stay.told_of_entry, true)) change = QuarantineChange::quarantined;
    Part& part = add(entry, change, stay_sentence(entry));
    part.has_stay = true;
    part.is_overdue |= entry.overdue;
    part.was_overdue |= was_overdue;
  }

  void tell_of_leaving(const QuarantineEntry& entry) {
    add(entry, QuarantineChange::released, fmt::format("{} has left the quarantine: {}.", entry.test, entry.reason));
  }

  /// No entry may be used after this, since it moves the findings.
  QuarantineNews write_into(std::vector<model::ReportedFinding>& findings) {
    QuarantineNews news;
    for (auto& [key, part] : parts_) {
      model::ReportedFinding& finding =
          part.position ? findings[*part.position] : findings.emplace_back(std::move(part.own));
      finding.details.insert(finding.details.begin(), part.sentences.begin(), part.sentences.end());
      if (!part.owners.empty()) {
        finding.owners = part.owners;
        finding.subject["assignees"] = std::vector(part.owners.begin(), part.owners.end());
      }
      finding.severity = std::max(finding.severity, Severity::warning);
      if (part.has_stay) {
        keep_open(finding, part.is_overdue);
      } else if (!part.position) {
        finding.resolved = true;
        finding.resolution = Resolution::quiet;
        finding.ended_at = finding.last_seen;
      }
      if (part.change == QuarantineChange::overdue && part.was_overdue) part.change = QuarantineChange::none;
      news[key] = part.change == QuarantineChange::none && !part.is_overdue ? QuarantineChange::on_time : part.change;
    }
    return news;
  }

 private:
  /// What is to be said in one finding.
  struct Part {
    std::optional<size_t> position{};  ///< among the findings; if not set, `own` is to be added
    model::ReportedFinding own{};
    std::vector<std::string> sentences{};
    model::Texts owners{};
    QuarantineChange change = QuarantineChange::none;
    bool has_stay = false;
    bool is_overdue = false;
    bool was_overdue = false;
  };

  static void keep_open(model::ReportedFinding& finding, bool is_overdue) {
    finding.title += is_overdue ? " (overdue in quarantine)" : " (in quarantine)";
    const bool knows_cause = !finding.causes.empty() && !finding.advice.empty();
    finding.advice =
        (knows_cause ? finding.advice + " Then" : "Fix it, and") +
        std::string(
            " name the fix with `flakecast mark TEST --fixed COMMIT`. Keep it running in a job that does not block.");
    finding.resolved = false;
    finding.resolution.reset();
    finding.ended_at = 0;
    finding.confirm_after = 0;  // it is left out from now on, however sure the finding is
  }

  /// A test that has dropped out of its finding stays with the others that were in it, so they remain one incident.
  Part& part_for(const QuarantineEntry& entry) {
    std::string& key = stays_.at(entry.test).finding;
    const model::ReportedFinding* finding = entry.finding;
    if (!finding && successors_.contains(key)) finding = successors_.at(key);
    if (finding) {
      Part& part = parts_[key = finding->key];
      part.position = finding - analysis_.findings.data();
      return part;
    }
    model::ReportedFinding own = finding_of_entry(entry, analysis_.history());
    if (key.empty()) key = own.key;
    own.key = key;
    const auto [part, is_new] = parts_.try_emplace(key, Part{.own = std::move(own)});
    if (!is_new && !part->second.position) std::get<1>(part->second.own.subject.at("tests")).push_back(entry.test);
    return part->second;
  }

  Part& add(const QuarantineEntry& entry, QuarantineChange change, std::string sentence) {
    Part& part = part_for(entry);
    if (!entry.owner.empty()) part.owners.insert(entry.owner);
    // Sinks show only the first details, so the news goes first.
    part.sentences.insert(change > part.change ? part.sentences.begin() : part.sentences.end(), std::move(sentence));
    part.change = std::max(part.change, change);
    return part;
  }

  const analysis::Analysis& analysis_;
  Stays& stays_;
  std::map<std::string, const model::ReportedFinding*> successors_;  ///< by a key of the last scan
  std::map<std::string, Part> parts_;
};

const QuarantineEntry* find_entry(const std::vector<QuarantineEntry>& entries, const std::string& test) {
  const auto found = std::ranges::find(entries, test, &QuarantineEntry::test);
  return found == entries.end() ? nullptr : &*found;
}

/// Of a test that was in quarantine and is not now.
QuarantineEntry last_entry(const analysis::Analysis& analysis, const advice::Quarantine& quarantine,
                           const std::string& test, const Stay& stay) {
  QuarantineEntry entry{.test = test, .reason = "it has no mark in force, and too few flakes in the window"};
  for (const auto* list :
       {&quarantine.earned_back, &quarantine.held_back, &quarantine.stopped, &quarantine.past_most}) {
    if (const QuarantineEntry* found = find_entry(*list, test)) entry = *found;
  }
  if (!entry.key) {
    const std::vector<TestKey> keys = TestTimelines(analysis.history()).find(test);
    if (!keys.empty()) entry.key = keys.front();
  }
  entry.since = stay.since;
  entry.repo = stay.repo;
  return entry;
}

}  // namespace

advice::Quarantine quarantine_of(Task& task, const analysis::Analysis& analysis, const config::QuarantinePolicy& policy,
                                 const std::string& repo) {
  Stays stays = load_stays(task);
  std::erase_if(stays, [&](const auto& stay) { return !repo.empty() && stay.second.repo != repo; });
  advice::Quarantine quarantine = choose_with(task, analysis, {policy, repo}, stays);
  std::optional<dispatch::Router> router;
  for (QuarantineEntry& entry : quarantine.worth_it) {
    if (entry.finding || !entry.owners.empty()) continue;
    try {
      if (!router) router.emplace(task.config().alerting);
    } catch (const Error&) {
      break;  // the analysis has a note of it
    }
    const History& history = analysis.history();
    entry.owners = router->audience_of(incidents::summary_of(finding_of_entry(entry, history), history)).owners;
  }
  return quarantine;
}

QuarantineNews follow_quarantine(Task& task, analysis::Analysis& analysis) {
  const config::QuarantinePolicy& policy = task.config().quarantine;
  Stays stays = load_stays(task);
  const advice::Quarantine quarantine = choose_with(task, analysis, {policy}, stays);
  QuarantineTeller teller(analysis, stays);
  for (const QuarantineEntry& entry : quarantine.worth_it) {
    stays.try_emplace(entry.test, Stay{entry.since ? entry.since : analysis.history().now(), entry.repo});
    stays.at(entry.test).is_marked = entry.is_marked;
    if (policy.alerts) teller.tell_of_stay(entry);
  }
  // A look at less than the window cannot tell that a test has left.
  const bool sees_all = task.scope().since <= analysis.history().now() - task.config().window;
  for (auto at = stays.begin(); sees_all && at != stays.end();) {
    auto& [test, stay] = *at;
    const bool is_listed = find_entry(quarantine.worth_it, test) != nullptr;
    const bool has_stopped = find_entry(quarantine.stopped, test) != nullptr;
    if (!is_listed && policy.alerts && stay.told_of_entry && !(has_stopped && std::exchange(stay.told_of_stop, true)))
      teller.tell_of_leaving(last_entry(analysis, quarantine, test, stay));
    at = is_listed || has_stopped ? std::next(at) : stays.erase(at);
  }
  analysis.detector_states[kQuarantineScope][kEntriesKey] =
      nlohmann::json(stays).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return teller.write_into(analysis.findings);
}

}  // namespace flakecast::engine

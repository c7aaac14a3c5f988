#include "advice/test_explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <set>

#include "verdict/index/signatures.hpp"

namespace flakecast::advice {
namespace {

std::string status_of(const History& history, const TestOrJobExplanation& explanation) {
  constexpr Time kGoneAfter = 30 * kDay;
  const Time last_run = explanation.trials.empty() ? 0 : time_of(history.record(explanation.trials.back().record));
  if (last_run && history.now() - last_run > kGoneAfter) return "Not seen since " + format_minute(last_run);
  if (std::ranges::none_of(explanation.trials, &Trial::failed)) return "Steady";
  const auto has = [&](Role role, bool resolved) {
    return std::ranges::any_of(explanation.findings,
                               [&](const auto* f) { return f->role == role && f->resolved == resolved; });
  };
  if (has(Role::breakage, false)) return "Broken on the trunk";
  if (has(Role::flakiness, false)) return "Flaky";
  return has(Role::flakiness, true) ? "No longer flaky" : "Not known to be flaky";
}

/// Names each part by whatever differs between them.
void name_parts(const History& history, std::vector<Part>& parts) {
  const auto traits_of = [&](const Part& part) {
    std::array<std::string, 5> traits{std::string(history.text(part.repo)), std::string(history.text(part.component))};
    if (part.job == kNone) return traits;
    const Job& job = history.jobs()[part.job];
    const Record& first = history.record(job.first);
    traits[2] = history.text(first.workflow);
    traits[3] = job.sharded ? "shards" : history.text(first.job);
    for (const Label& label : history.labels(first.labels))
      traits[4] += fmt::format("{}{}", traits[4].empty() ? "" : " ", history.text(label.value));
    return traits;
  };
  for (size_t trait = 0; trait < std::tuple_size_v<decltype(traits_of(Part()))>; ++trait) {
    std::set<std::string> values;
    for (const Part& part : parts) values.insert(traits_of(part)[trait]);
    for (Part& part : parts) {
      const std::string value = traits_of(part)[trait];
      if (values.size() > 1 && !value.empty()) part.where += (part.where.empty() ? "" : ", ") + value;
    }
  }
}

std::vector<TestOrJobExplanation::Message> messages_of(const History& history, std::span<const Trial> trials) {
  using Message = TestOrJobExplanation::Message;
  std::map<std::string, Message> by_signature;
  for (const Trial& trial : trials) {
    const FailureWords words = words_of(history, trial);
    if (words.line.empty()) continue;
    Message& message = by_signature[words.signature];
    message = {words.line, message.count + 1};
  }
  std::vector<Message> all;
  all.reserve(by_signature.size());
  for (const auto& entry : by_signature) all.push_back(entry.second);
  std::ranges::stable_sort(all, std::greater(), &Message::count);
  return all;
}

/// `keys` are those of a subject that name such a thing, and `is_meant` says whether a name there is this one's.
template <class IsMeant>
void complete(const analysis::Analysis& analysis, TestOrJobExplanation& explanation,
              std::initializer_list<const char*> keys, IsMeant is_meant) {
  const History& history = analysis.history();
  std::vector<Part>& parts = explanation.parts;
  std::ranges::stable_sort(parts, std::greater(), [](const Part& part) { return part.tally().failures; });
  name_parts(history, parts);
  for (const Part& part : parts) std::ranges::copy(part.trials, std::back_inserter(explanation.trials));
  std::ranges::stable_sort(explanation.trials, {}, &Trial::record);
  explanation.commonest = messages_of(history, explanation.trials);

  for (const char* key : keys) {
    for (const model::ReportedFinding& finding : analysis.findings) {
      const auto is_in_a_part = [&](RecordId id) {
        return std::ranges::count(parts, history.record(id).repo, &Part::repo) > 0;
      };
      if (std::ranges::any_of(analysis::subject_texts(finding, key), is_meant) &&
          std::ranges::any_of(finding.records, is_in_a_part) && !std::ranges::count(explanation.findings, &finding))
        explanation.findings.push_back(&finding);
    }
  }

  constexpr size_t kMostParts = 4;
  std::vector<std::string> phrases;
  for (const Part& part : std::span(parts).first(std::min(parts.size(), kMostParts)))
    phrases.push_back(
        fmt::format("{}it {}", part.where.empty() ? "" : fmt::format("in {} ", part.where), part.tally().phrase()));
  if (parts.size() > kMostParts)
    phrases.push_back("it also runs in " + counted(parts.size() - kMostParts, "other place"));
  explanation.headline = fmt::format("{}: {}.", status_of(history, explanation), fmt::join(phrases, "; "));
}

}  // namespace

std::vector<Trial> TestOrJobExplanation::failures() const {
  std::vector<Trial> failed;
  std::ranges::copy_if(trials, std::back_inserter(failed), &Trial::failed);
  return failed;
}

std::string TestOrJobExplanation::strip() const {
  std::string letters;
  for (const Trial& trial : std::span(trials).last(std::min(trials.size(), kStripLength)))
    letters += trial.failed ? 'F' : 'P';
  return letters;
}

std::optional<Onset> TestOrJobExplanation::onset() const {
  for (const model::ReportedFinding* finding : findings) {
    if (finding->onset) return finding->onset;
    // A lesser finding's onset would be taken for this one's.
    if (finding->role == Role::flakiness) break;
  }
  return std::nullopt;
}

FailureWords words_of(const History& history, const Trial& trial) {
  if (!trial.recovered) return {from_abi(trial.text.line), std::string(from_abi(trial.text.signature))};
  for (const Result& attempt : history.tries(history.record(trial.record), trial.test)) {
    const std::string_view message = trim(history.text(attempt.message));
    if (attempt.outcome != outcome::fail || message.empty()) continue;
    const std::string_view line = trim(message.substr(0, message.find('\n')));
    return {line, verdict::index::mask_line(line)};
  }
  return {};
}

TestOrJobExplanation explain_test(const analysis::Analysis& analysis, const TestTimelines& timelines,
                                  std::string_view name, std::optional<std::string_view> repo) {
  TestOrJobExplanation explanation{std::string(name)};
  std::set<std::string, std::less<>> names{explanation.name};
  for (const TestKey& test : timelines.find(name)) {
    if (repo && *repo != analysis.history().text(test.repo)) continue;
    explanation.parts.push_back(
        {.repo = test.repo, .component = test.component, .trials = timelines.trials_of_all_variants(test)});
    explanation.name = *names.insert(timelines.name(test)).first;
  }
  complete(analysis, explanation, {"test", "tests"}, [&](const std::string& named) { return names.contains(named); });
  return explanation;
}

TestOrJobExplanation explain_job(const analysis::Analysis& analysis, std::string_view name,
                                 std::optional<std::string_view> repo) {
  const History& history = analysis.history();
  TestOrJobExplanation explanation{std::string(name)};
  std::set<std::string_view> names{name};
  for (const uint32_t job : find_jobs(history, name)) {
    const Record& first = history.record(history.jobs()[job].first);
    if (repo && *repo != history.text(first.repo)) continue;
    explanation.parts.push_back({first.repo, first.component, job, "", job_trials(history, job)});
    names.insert(from_abi(history.jobs()[job].name));
    for (const Trial& trial : explanation.parts.back().trials)
      names.insert(history.text(history.record(trial.record).job));
  }
  complete(analysis, explanation, {"job", "jobs"}, [&](const std::string& named) { return names.contains(named); });
  return explanation;
}

}  // namespace flakecast::advice

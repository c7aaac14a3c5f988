#include "verdict/reasons.hpp"

#include <fmt/format.h>

#include <cmath>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

#include "verdict/decision.hpp"

namespace flakecast {
namespace {

using Phrases = std::vector<std::string>;

std::string flake_record(const Facts& facts) {
  return fmt::format("failed by chance in about {} of {} on other commits", std::max(1L, std::lround(facts.flakes)),
                     counted(facts.runs, "run"));
}

void add_passes(const Facts& facts, Phrases& phrases) {
  if (facts.retries_passed) phrases.emplace_back("passed on another try of the same code");
  if (facts.platforms_passed)
    phrases.push_back(fmt::format("passed here on {}", counted(facts.platforms_passed, "other platform")));
}

void add_failures(const Facts& facts, Phrases& phrases) {
  if (facts.retries_failed && !facts.retries_passed)
    phrases.push_back(fmt::format("failed all {} tries of this code", facts.retries_failed + 1));
  if (facts.platforms_failed)
    phrases.push_back(fmt::format("failed here on {} too", counted(facts.platforms_failed, "other platform")));
  if (facts.other_jobs_failed)
    phrases.push_back(fmt::format("failed together with {}", counted(facts.other_jobs_failed, "other job")));
}

Phrases for_flaky(const Facts& facts) {
  Phrases phrases;
  if (facts.flakes >= 0.5) phrases.push_back(flake_record(facts));
  add_passes(facts, phrases);
  if (facts.retries_failed && !facts.retries_passed)
    phrases.push_back(
        fmt::format("may yet be broken, having failed all {} tries of this code", facts.retries_failed + 1));

  return phrases;
}

Phrases for_inherited(const Facts& facts) {
  if (!facts.others_failed) return {"failed together with another job that the trunk had broken"};
  return {fmt::format("also failed on {} around this one{}", counted(facts.others_failed, "other commit"),
                      facts.trunk_failed ? fmt::format(" ({} on the trunk)", facts.trunk_failed) : "")};
}

Phrases for_broken(const Symptom& symptom) {
  const Facts& facts = symptom.facts;
  Phrases phrases;
  add_failures(facts, phrases);
  if (symptom.tries > 1) phrases.push_back(fmt::format("failed all {} tries in the job", symptom.tries));
  if (facts.own_commits_failed)
    phrases.push_back(
        fmt::format("also failed on {} of this change", counted(facts.own_commits_failed, "neighbouring commit")));
  if (symptom.weights.trunk > symptom.weights.change && facts.others_failed) {
    phrases.push_back(for_inherited(facts).front());
  } else if (facts.new_signature) {
    phrases.emplace_back("is flaky, but has never flaked with this message");
  } else if (facts.flakes >= 0.5) {
    phrases.push_back(fmt::format("has only {}", flake_record(facts)));
  } else if (facts.runs > 1) {
    phrases.push_back(fmt::format("has no record of flaking in {}", counted(facts.runs, "run")));
  }
  return phrases;
}

std::string lasting_fault(const History& history, const Case& red) {
  const Record& record = history.record(red.record);
  const Weights& weights = red.weights;
  if (std::max(weights.pool, weights.runner) <= weights.blip) return {};
  const auto counts = [&](Scope scope) {
    return fmt::format("{} of {}", red.machine_facts[scope].failed + 1, red.machine_facts[scope].ran + 1);
  };
  if (weights.pool >= weights.runner) {
    return fmt::format("{} failed {} jobs around this one",
                       record.pool ? fmt::format("pool {}", history.text(record.pool)) : "its platform", counts(kPool));
  }
  const MachineFacts& at_job = red.machine_facts[kRunnerAtJob];
  const bool one_job = at_job.failed >= red.machine_facts[kRunner].failed;
  return fmt::format("runner {} failed {} {} around this one", history.text(record.runner),
                     counts(one_job ? kRunnerAtJob : kRunner), one_job ? "runs of this job" : "jobs");
}

Phrases for_infra(const History& history, const Case& red, const Facts& facts, bool has_clue) {
  const Record& record = history.record(red.record);
  Phrases phrases;
  if (red.no_runner && !has_clue) {
    const Time queued = record.queued_at ? record.queued_at : record.started_at;
    phrases.push_back(fmt::format("it waited {} and never got a runner", format_duration(record.finished_at - queued)));
  }
  if (std::string fault = lasting_fault(history, red); !fault.empty()) phrases.push_back(std::move(fault));
  if (red.symptoms.size() >= 4)
    phrases.push_back(fmt::format("{} failed at once", counted(red.symptoms.size(), "test")));
  if (has_clue || !phrases.empty()) return phrases;
  Phrases own{red.ending == kEarly || red.ending == kAtOnce ? "stopped early, as this repository's machine faults do"
                                                            : "failed the way this repository's machine faults do"};
  add_passes(facts, own);
  return {fmt::format("it {}", listed(own))};
}

}  // namespace

std::string reason_for(const History& history, const Case& red, Cause cause) {
  if (red.settlement) return red.settlement->reason;
  const Symptom& symptom = telling_symptom(red, cause, history.revision_of(red.record).place);
  if (const Ruling* ruling = decisive_ruling(red)) return ruling->reason;
  if (symptom.ruling && symptom.ruling->cause == cause) return symptom.ruling->reason;
  const GivenClue* clue = heaviest_clue(red, cause, symptom.test);
  Phrases sentences;
  if (clue && !clue->reason.empty()) sentences.push_back(clue->reason);

  std::string name = symptom.test == kNone ? "the job" : history.test_title(symptom.test);
  if (red.symptoms.size() > 1) name += fmt::format(" (one of {} failing tests)", with_commas(red.symptoms.size()));
  Phrases phrases;
  if (cause == cause::infra) {
    for (std::string& phrase : for_infra(history, red, symptom.facts, !sentences.empty()))
      sentences.push_back(std::move(phrase));
  } else if (cause == cause::broken && clue && code_weight(symptom.weights) < 0.2) {
    return clue->reason;
  } else if (cause == cause::unknown && symptom.facts.new_signature) {
    phrases.emplace_back("is flaky, but has never flaked with this message");
  } else if (cause == cause::unknown) {
    phrases.push_back(symptom.facts.runs > 1
                          ? fmt::format("has {} in the history, and none of them tells a flake from a real fault",
                                        counted(symptom.facts.runs - 1, "other run"))
                          : "has no other run in the history to compare with");
  } else {
    phrases = cause == cause::flaky       ? for_flaky(symptom.facts)
              : cause == cause::inherited ? for_inherited(symptom.facts)
                                          : for_broken(symptom);
  }
  if (!phrases.empty()) sentences.push_back(fmt::format("{} {}", name, listed(phrases)));
  if (sentences.empty()) return fmt::format("{} failed, and {} is the likeliest cause", name, to_string(cause));
  return fmt::format("{}", fmt::join(sentences, "; "));
}

}  // namespace flakecast

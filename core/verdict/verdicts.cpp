#include "verdict/verdicts.hpp"

#include <algorithm>

#include "verdict/decision.hpp"
#include "verdict/deliberation.hpp"
#include "verdict/forecast.hpp"
#include "verdict/reasons.hpp"

namespace flakecast {
namespace {

/// Writes down what is believed of a case at one moment.
class Clerk {
 public:
  Clerk(const History& history, const Signatures& signatures) : history_(history), signatures_(signatures) {
    for (const std::string& text : signatures.texts()) masked_.push_back(verdicts_.keep(text));
  }

  void write(const Case& red, double p_retry_pass) {
    const Place place = history_.revision_of(red.record).place;
    const Decision decision = decide_job(red, place);
    const Symptom& telling = telling_symptom(red, decision.cause, place);
    const GivenClue* clue = heaviest_clue(red, decision.cause, telling.test);
    const bool marked = red.settlement ? red.settlement->ruled : decisive_ruling(red) != nullptr;
    verdicts_.job_grounds.push_back({{telling.facts, marked}, telling.test, red.weighed, red.machine_facts});
    fc_range tests{static_cast<uint32_t>(verdicts_.tests.size()), 0};
    for (const Symptom& symptom : red.symptoms) {
      if (symptom.test == kNone) continue;
      const Decision own = decide_symptom(red, symptom, place);
      verdicts_.tests.push_back({symptom.test, own.cause, own.confidence, symptom.weights, text_of(red, symptom)});
      verdicts_.test_grounds.push_back(
          {symptom.facts, red.weighed && symptom.ruling, symptom.ruling && symptom.ruling->names_run});
      ++tests.count;
    }
    verdicts_.jobs.push_back(
        {.record = red.record,
         .cause = decision.cause,
         .confidence = decision.confidence,
         .p_retry_pass = p_retry_pass,
         .weights = red.weights,
         .tests = tests,
         .no_runner = red.no_runner,
         .reason = verdicts_.keep(reason_for(history_, red, decision.cause)),
         .text = text_of(red, *std::ranges::find(red.symptoms, red.signature, &Symptom::signature)),
         .clue = clue ? verdicts_.keep(clue->source) : fc_str{}});
  }

  Verdicts finish() && { return std::move(verdicts_); }

 private:
  FailureText text_of(const Case& red, const Symptom& symptom) const {
    const Record& record = history_.record(red.record);
    const Name message = symptom.test == kNone ? record.message : history_.tries(record, symptom.test).back().message;
    return {to_abi(signatures_.telling_line(message)), masked_[symptom.signature]};
  }

  const History& history_;
  const Signatures& signatures_;
  Verdicts verdicts_;
  std::vector<fc_str> masked_;
};

}  // namespace

Verdicts reach_verdicts(const History& history, const Clues& clues, const Rulings& rulings, const IsGeneric& is_generic,
                        Vantage vantage) {
  Signatures signatures(history, is_generic);
  Casebook casebook(history, clues, signatures);
  for (const auto& [id, given] : rulings) casebook.cases()[history.links(id).verdict].rulings = given;
  Deliberation deliberation(casebook);
  Forecaster forecaster(casebook);
  Clerk clerk(history, signatures);

  deliberation.replay([&](RecordId id, Horizon horizon) {
    forecaster.observe(id, horizon);
    const Case* red = casebook.case_of(id);
    if (red && vantage == Vantage::blind) clerk.write(*red, forecaster.forecast(*red, horizon));
  });
  if (vantage == Vantage::hindsight) {
    const Horizon all = deliberation.reconsider();
    for (const Case& red : casebook.cases()) clerk.write(red, forecaster.forecast(red, all));
  }
  return std::move(clerk).finish();
}

}  // namespace flakecast

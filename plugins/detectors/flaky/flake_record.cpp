#include "flake_record.hpp"

#include <algorithm>
#include <cmath>
#include <flakecast/describe.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

namespace flakecast::flaky {
namespace {

/// A rate that surely exceeds this is critical.
constexpr double kCriticalRate = 0.15;

/// Fewer flakes than this are often seen, a day or two later, to have had another cause.
constexpr size_t kSureFlakes = 5;
constexpr int64_t kDoubtLasts = 2 * kDay;

constexpr size_t kLeastPassesToBeFixed = 30;
/// An entry of the context has changed only if it had one value for this long.
constexpr size_t kSteadyRuns = 10;

bool is_flake(const PassOrFlake& trial) { return trial.flake > 0; }

}  // namespace

Policy::Policy(const Options& options)
    : warn_from(options.integer("warn_from")),
      fixed_below(options.number("fixed_below")),
      forget_after(options.duration("forget_after")) {}

std::vector<Option> Policy::options() {
  return {{"warn_from", OptionType::integer, "3", "Flakes from which the finding is a warning, not info"},
          {"fixed_below", OptionType::number, fmt::format("{}", kChanceToRuleOut),
           "Resolved once its run of passes would be this unlikely at its old rate"},
          {"forget_after", OptionType::duration, "60d", "Resolved in any case once it has not flaked for this long"}};
}

FlakeRecord::FlakeRecord(std::vector<PassOrFlake> trials) : trials_(std::move(trials)) {
  const auto since = std::ranges::find_if(trials_.rbegin(), trials_.rend(), is_flake).base();
  const auto left_out = std::ranges::remove(since, trials_.end(), false, &PassOrFlake::counts);
  passes_left_out_ = left_out.size();
  trials_.erase(left_out.begin(), left_out.end());
  stretch_end_ = trials_.size();
  std::vector<double> failures;
  for (const PassOrFlake& trial : trials_) {
    if (is_flake(trial)) {
      if (flakes_.empty()) first_flake_ = failures.size();
      last_flake_ = failures.size();
      flakes_.push_back(trial);
    }
    failures.push_back(is_flake(trial));
  }
  for (const size_t point : stats::change_points(failures)) {
    if (point <= last_flake_) stretch_first_ = point;
    if (point > last_flake_) stretch_end_ = std::min(stretch_end_, point);
  }
  stretch_flakes_ = std::count_if(trials_.begin() + stretch_first_, trials_.begin() + stretch_end_, is_flake);
}

std::vector<RecordId> FlakeRecord::records() const {
  std::vector<RecordId> records;
  records.reserve(flakes_.size());
  for (const PassOrFlake& flake : flakes_) records.push_back(flake.record);
  return records;
}

size_t FlakeRecord::proven() const { return std::ranges::count(flakes_, true, &PassOrFlake::proven); }

stats::Beta FlakeRecord::rate() const {
  return stats::Beta().after(stretch_flakes_, stretch_end_ - stretch_first_ - stretch_flakes_);
}

size_t FlakeRecord::runs_unnoticed() const { return std::ceil(std::log(0.05) / std::log1p(-rate().mean())); }

Onset FlakeRecord::find_onset(const History& history) const {
  const auto on_trunk = [&](const PassOrFlake& trial) {
    return history.revision_of(trial.record).place != place::change;
  };
  const auto earliest = trials_.rend() - (stretch_first_ - std::min(stretch_first_ - 1, runs_unnoticed()));
  const auto good = std::find_if(earliest, trials_.rend(), on_trunk);
  const auto bad = std::find_if(trials_.begin() + stretch_first_, trials_.end(), on_trunk);
  const std::string_view what = first_flake_ >= stretch_first_ ? "It began to flake" : "Its rate changed";
  const RecordId first = trials_[stretch_first_].record;
  if (good == trials_.rend() || bad == trials_.end())
    return {kNone, first, fmt::format("{} around {}.", what, describe_run(history, first))};
  return {good->record, bad->record,
          fmt::format("{} between {} and {}.", what, describe_run(history, good->record),
                      describe_run(history, bad->record))};
}

std::string FlakeRecord::describe_change_at_onset(const History& history) const {
  if (stretch_first_ == 0 || first_flake_ < stretch_first_) return {};
  const Record& first = history.record(trials_[first_flake_].record);
  const std::span<const PassOrFlake> before =
      std::span(trials_).first(first_flake_ - std::min(first_flake_ - 1, runs_unnoticed()));
  for (const Label& label : history.labels(first.context)) {
    const auto value = [&](const PassOrFlake& trial) {
      return history.label(history.record(trial.record), history.text(label.key));
    };
    const Name old = value(before.back());
    const auto recent = before.last(std::min(before.size(), kSteadyRuns));
    if (old && std::ranges::count(recent, old, value) == std::ssize(recent) &&
        std::ranges::count(flakes_, old, value) == 0)
      return fmt::format("At about that time {} changed from {} to {}.", history.text(label.key), history.text(old),
                         history.text(label.value));
  }
  return {};
}

void FlakeRecord::describe_end(const History& history, const Policy& policy, Finding& finding) const {
  const size_t passes = passes_since();
  const stats::Beta old_rate = stats::Beta().after(stretch_flakes_, last_flake_ + 1 - stretch_first_ - stretch_flakes_);
  const bool stopped = passes >= passes_to_rule_out(old_rate, policy.fixed_below);
  // Flakes come in bursts, so a fix also takes twice as many passes as there were runs from its first flake to its
  // last.
  const bool fixed =
      stopped && flakes_.size() >= 3 && passes >= std::max(kLeastPassesToBeFixed, 2 * (last_flake_ + 1 - first_flake_));
  const Time last = time_of(history.record(flakes_.back().record));
  finding.resolved = stopped || (last && history.now() - last > policy.forget_after);
  finding.resolution = fixed ? Resolution::fixed : Resolution::quiet;
  if (fixed) {
    finding.tell(
        fmt::format("It has passed {} times since, which at that rate makes a fix likely.", with_commas(passes)));
  } else if (finding.resolved) {
    finding.tell(fmt::format("It has not flaked {}in {}, which is too few to show a fix.",
                             last ? fmt::format("for {}, ", format_duration(history.now() - last)) : "",
                             counted(passes, "run")));
  }
  if (!fixed && passes_left_out_ >= kLeastPassesToRuleOut) {
    finding.tell(fmt::format("Its {} later passes {} show no fix.", with_commas(passes_left_out_),
                             finding.causes.empty() ? "among other tests than it flaked among" : "without that cause"));
  }
}

void FlakeRecord::describe(const History& history, const Policy& policy, const Tally& tally, Name platform,
                           Finding& finding) const {
  const size_t runs = stretch_end_ - stretch_first_;
  const stats::Interval interval = rate().interval();
  size_t flips = 0;
  for (size_t at = stretch_first_ + 1; at < stretch_end_; ++at)
    flips += is_flake(trials_[at]) != is_flake(trials_[at - 1]);

  double doubt = 1;
  std::vector<FailureText> texts;
  for (const PassOrFlake& flake : flakes_) {
    doubt *= 1 - 0.8 * flake.flake;
    texts.push_back(flake.text);
  }
  finding.score = std::min(0.999, 1 - doubt);
  const bool has_stood = flakes_.size() > kSureFlakes &&
                         history.now() - time_of(history.record(flakes_[kSureFlakes].record)) > kDoubtLasts;
  if (proven() < kSureFlakes && !has_stood) finding.confirm_after = kDoubtLasts;
  finding.severity = flakes_.size() < policy.warn_from                       ? Severity::info
                     : interval.low > kCriticalRate && stretch_flakes_ >= 10 ? Severity::critical
                                                                             : Severity::warning;
  const stats::Interval overall = tally.interval();
  finding.tell(
      fmt::format("It {} (90% interval {} to {}).", tally.phrase(), percent(overall.low), percent(overall.high)));
  if (stretch_first_ > 0 || platform) {
    finding.tell(fmt::format("Of those flakes, {} came in {}{}{}.", with_commas(stretch_flakes_), counted(runs, "run"),
                             platform ? fmt::format(" on {}", history.text(platform)) : "",
                             stretch_first_ ? " since " + describe_run(history, trials_[stretch_first_].record) : ""));
  }
  describe_end(history, policy, finding);
  if (proven())
    finding.tell(fmt::format("{} of its {} passed on another try of the same code.", with_commas(proven()),
                             counted(flakes_.size(), "flake")));
  if (stretch_first_ > 0) finding.tell_onset(find_onset(history));
  finding.tell(describe_change_at_onset(history));
  finding.tell(describe_signatures(texts));

  if (passes_since() < kStripLength) {
    for (const PassOrFlake& trial : std::span(trials_).last(std::min(trials_.size(), kStripLength)))
      finding.strip += is_flake(trial) ? 'F' : 'P';
  }
  finding.figures = tally.figures();
  finding.figures.insert({{"recent_flakes", stretch_flakes_},
                          {"recent_runs", runs},
                          {"flip_rate", runs > 1 ? flips / (runs - 1.0) : 0},
                          {"passed_on_retry", proven()},
                          {"passes_since", passes_since()}});
}

}  // namespace flakecast::flaky

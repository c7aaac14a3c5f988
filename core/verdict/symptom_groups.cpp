#include "verdict/symptom_groups.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "verdict/chance_story.hpp"
#include "verdict/code_story.hpp"
#include "verdict/priors.hpp"

namespace flakecast {
namespace {

/// Of many tests that fail together, those with no recent past are alike, and a few stand for them all.
constexpr size_t kMostStrangers = 4;
constexpr size_t kMostSuspects = 32;
constexpr size_t kMassFailure = 10;

enum Leaning : uint8_t { kNoLeaning, kToChance, kToChange, kToTrunk, kLeanings };

/// The stories of one symptom, as if it had failed alone.
struct Examination {
  uint32_t index;
  double change, trunk, chance;
  double shared_change, shared_trunk;
  Leaning leaning;
};

/// The file or class that a test is in.
std::string_view container_of(const Table& table, TestId id) {
  const Test& test = table.tests()[id];
  if (test.file) return table.text(test.file);
  std::string_view name = table.text(test.name);
  name = name.substr(0, name.find_first_of("[("));
  const size_t scope = name.find("::");
  return name.substr(0, scope != std::string_view::npos ? scope : name.find_last_of(".>/"));
}

/// True if the tests are in three files or more, or each in its own.
template <class Indices>
bool is_scattered(const Table& table, const std::vector<Symptom>& symptoms, const Indices& indices) {
  std::set<std::string_view> files;
  return std::ranges::any_of(indices, [&](size_t index) {
    files.insert(container_of(table, symptoms[index].test));
    return files.size() >= std::min<size_t>(indices.size(), 3);
  });
}

/// True if the test has another failure nearby that no machine explains.
bool is_suspect(const Inquiry& inquiry, const Symptom& symptom) {
  const auto failures = failures_around(inquiry, inquiry.casebook.subject(symptom), 3);
  return std::ranges::any_of(failures, [&](const Subject::Failure& failure) {
    const Time gap = std::abs(time_of(inquiry.history().record(failure.record)) - time_of(inquiry.record()));
    return failure.record != inquiry.red.record && gap < 2 * kDay && failure.symptom &&
           machine_weight(failure.symptom->weights) < 0.9;
  });
}

class Grouper {
 public:
  Grouper(const Inquiry& inquiry, const ByOrigin& manner, std::vector<Symptom>& symptoms)
      : inquiry_(inquiry),
        manner_(manner),
        symptoms_(symptoms),
        in_tests_(inquiry.red.ending == kInTests),
        breadth_(in_tests_ ? std::max<double>(inquiry.red.known_tests, prior::kFewestTests) : 1),
        is_mass_failure_(symptoms.size() >= kMassFailure &&
                         is_scattered(inquiry.history(), symptoms, std::views::iota(size_t{0}, symptoms.size()))) {
    // For a test, ending in tests is part of the prior; for a job, its manner is part of its look.
    const double share = in_tests_ ? manner[kCode] / breadth_ : 1;
    priors_ = {inquiry.experience.change_rate(inquiry.red.record) * share, prior::kTrunkBrokenShare * share, 0};
  }

  std::vector<SymptomGroup> group() {
    std::array<std::vector<Examination>, kLeanings> by_leaning;
    std::array<size_t, 2> examined{};
    std::array<Examination, 2> last{};
    for (uint32_t index = 0; index < symptoms_.size(); ++index) {
      const bool suspect = symptoms_.size() > kMostStrangers && (symptoms_[index].signature != inquiry_.red.signature ||
                                                                 is_suspect(inquiry_, symptoms_[index]));
      Examination& result = last[suspect];
      if (examined[suspect] < (suspect ? kMostSuspects : kMostStrangers) ||
          (!suspect && result.leaning != kNoLeaning && examined[0] < kMostSuspects)) {
        result = examine(index);
        ++examined[suspect];
      } else {
        take_after(symptoms_[result.index], symptoms_[index]);
      }
      by_leaning[result.leaning].emplace_back(result).index = index;
    }
    std::ranges::stable_sort(by_leaning, std::greater(), &std::vector<Examination>::size);
    std::vector<SymptomGroup> groups;
    for (const std::vector<Examination>& members : by_leaning) {
      if (!members.empty()) groups.push_back(combine(members, groups.empty()));
    }
    return groups;
  }

 private:
  static void take_after(const Symptom& model, Symptom& symptom) {
    symptom.facts = model.facts;
    symptom.flake_rate = model.flake_rate;
    symptom.change_prior = model.change_prior;
    symptom.trunk_odds = model.trunk_odds;
    symptom.rarity = model.rarity;
  }

  Examination examine(uint32_t index) {
    Symptom& symptom = symptoms_[index];
    const Case& red = inquiry_.red;
    symptom.facts = {};
    const ChanceStory chance = weigh_chance(inquiry_, symptom, breadth_, symptom.facts);
    const double lift = inquiry_.experience.lift(red.record, symptom.signature)[kCode];
    // A commit can make a flake certain. The failure then looks like the flake, however unlike other faults that is.
    const double worsened =
        in_tests_ ? std::min(0.05, prior::kWorsensAFlake * (chance.rate - chance.unproven) * chance.fit / lift) : 0;
    const CodePriors priors{priors_.change + worsened, priors_.trunk + worsened, chance.rate};
    const CodeStory code = weigh_code(inquiry_, symptom, priors, symptom.facts);
    symptom.flake_rate = chance.rate;
    symptom.change_prior = priors.change;
    symptom.trunk_odds = code.trunk_odds;
    symptom.rarity = std::min(1.0, inquiry_.experience.frequency(red.record, symptom.signature) * lift *
                                       (in_tests_ || red.ending == kAtOnce ? 1 : manner_[kCode]));

    const double broken = clue_factor(red, cause::broken, symptom.test);
    const double every_try = std::pow(std::max(chance.rate, prior::kFlakeRepeats), symptom.tries - 1);
    Examination result{index,
                       code.change * broken,
                       code.trunk * broken * clue_factor(red, cause::inherited, symptom.test),
                       chance.rate * chance.fit * every_try * clue_factor(red, cause::flaky, symptom.test) / lift,
                       code.shared_change * broken,
                       code.shared_trunk * broken,
                       kNoLeaning};
    if (result.chance > std::max({result.change, result.trunk, 3 * chance.unproven})) {
      result.leaning = kToChance;
    } else if (std::max(result.change, result.trunk) > 3 * (priors_.change + priors_.trunk)) {
      result.leaning = result.change > result.trunk ? kToChange : kToTrunk;
    }
    return result;
  }

  double chance_of_rest(const Examination& lead, std::span<const Examination> members) const {
    if (lead.leaning != kToChance || members.size() > kMostSuspects) return 0;
    double all = 1;
    for (const Examination& member : members) {
      if (member.index == lead.index) continue;
      all *= std::min(
          1.0, std::max(member.chance, chance_of_company(inquiry_, symptoms_[lead.index], symptoms_[member.index])));
    }
    return all;
  }

  SymptomGroup combine(const std::vector<Examination>& members, bool is_largest) {
    const Case& red = inquiry_.red;
    const Examination& lead =
        *std::ranges::max_element(members, {}, [](const Examination& e) { return e.change + e.trunk; });
    const Symptom& first = symptoms_[lead.index];
    SymptomGroup group{.members = {}, .signature = first.signature};
    for (const Examination& member : members) group.members.push_back(member.index);
    if (in_tests_) group.shape = shape_of(members.size(), is_scattered(inquiry_.history(), symptoms_, group.members));
    const ByOrigin look = in_tests_ ? inquiry_.experience.shape(red.record, group.shape) : manner_;
    const ByOrigin lift = inquiry_.experience.lift(red.record, group.signature);

    group.code_look = look[kCode] * lift[kCode];
    for (const uint32_t member : group.members) symptoms_[member].rarity *= in_tests_ ? look[kCode] : 1;
    group.shared_change = lead.shared_change * group.code_look;
    group.shared_trunk = lead.shared_trunk * group.code_look;
    group.change = lead.change * group.code_look + group.shared_change;
    group.trunk = lead.trunk * group.code_look + group.shared_trunk;
    // A flake of one test may take others down with it, or each may be flaky in its own right.
    group.chance = lead.chance * lift[kCode] * std::max(look[kChance], in_tests_ ? chance_of_rest(lead, members) : 0);
    if (is_mass_failure_) group.chance *= prior::kMassFlake;

    // The largest group pays for the machine's choice of tests; the others only for being among those it chose.
    const double among = std::pow(std::min(1.0, symptoms_.size() / breadth_), std::min<size_t>(members.size(), 3));
    const double own_text = group.signature == red.signature ? 1 : prior::kLooksDifferent;
    group.picked = !in_tests_   ? lift[kMachine]
                   : is_largest ? look[kMachine] * lift[kMachine] / breadth_
                                : among * own_text;
    if (in_tests_ && heaviest_clue(red, cause::infra, first.test) != heaviest_clue(red, cause::infra)) {
      group.picked *= clue_factor(red, cause::infra, first.test);
    }
    return group;
  }

  const Inquiry& inquiry_;
  ByOrigin manner_;
  std::vector<Symptom>& symptoms_;
  bool in_tests_;
  double breadth_;  ///< how many tests the job could have failed in
  bool is_mass_failure_;
  CodePriors priors_{};
};

}  // namespace

std::vector<SymptomGroup> group_symptoms(const Inquiry& inquiry, const ByOrigin& manner,
                                         std::vector<Symptom>& symptoms) {
  return Grouper(inquiry, manner, symptoms).group();
}

}  // namespace flakecast

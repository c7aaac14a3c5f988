#include "rules/symptom_rule.hpp"

#include <algorithm>
#include <flakecast/text.hpp>

#include "model/causes.hpp"

namespace flakecast::rules {

SymptomRule::SymptomRule(const RuleText& rule) : id_(rule.id) {
  static constexpr auto kFields = std::to_array<std::string_view>({"message"});
  const config::YamlNode when = rule.body.at("when");
  when.allow_keys(kFields);
  for (const config::YamlNode& pattern : when.at("message").items())
    patterns_.emplace_back(pattern, Pattern::Reach::anywhere);
  reason_ = rule.body.at("reason").text();
  if (const auto advice = rule.body.find("advice")) advice_ = advice->text();
}

std::optional<FlakeCause> SymptomRule::symptom_of(const Table& table, std::span<const Name> messages,
                                                  Matcher& matcher) const {
  const size_t fitting = std::ranges::count_if(messages, [&](Name message) {
    return std::ranges::any_of(
        patterns_, [&](const Pattern& pattern) { return matcher.match(pattern, table, message, true).has_value(); });
  });
  if (2 * fitting <= messages.size()) return std::nullopt;
  const std::string text = messages.size() == 1 ? fmt::format("Its message shows {}.", reason_)
                                                : fmt::format("{} of its last {} show {}.", fitting,
                                                              counted(messages.size(), "message"), reason_);
  return FlakeCause{id_, text, advice_, {}, id_};
}

std::vector<Name> flake_messages(const History& history, const Finding& finding) {
  constexpr size_t kMostRecords = 30;
  std::vector<Name> messages;
  for (const RecordId id : std::span(finding.records).last(std::min(finding.records.size(), kMostRecords))) {
    const Record& record = history.record(id);
    if (!finding.subject.contains("tests")) {
      messages.push_back(record.message);
      continue;
    }
    const Array<Result> results = history.results(record);
    const auto own = std::ranges::find_if(results, [&](const Result& result) {
      return result.message && model::is_about(finding, "test", history.text(history.tests()[result.test].name));
    });
    if (own != results.end()) messages.push_back(own->message);
  }
  std::erase(messages, 0);
  return messages;
}

}  // namespace flakecast::rules

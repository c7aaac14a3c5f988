#include "verdict/evidence/kinds/kind.hpp"

#include <flakecast/error.hpp>

namespace flakecast::verdict::kinds {
namespace {

std::vector<std::string_view>& registered_features() {
  static std::vector<std::string_view> names;
  return names;
}

size_t kind_of(std::string_view feature) {
  const auto kind = std::ranges::find(all_kinds(), feature.substr(0, feature.find('.')), &Kind::name);
  if (kind == all_kinds().end()) throw Error("the feature {} does not begin with the name of a kind", feature);
  return kind - all_kinds().begin();
}

}  // namespace

size_t register_feature(std::string_view name) {
  registered_features().push_back(name);
  return registered_features().size() - 1;
}

std::span<const std::string_view> feature_names() { return registered_features(); }

std::span<const size_t> kinds_of_features() {
  static const std::vector<size_t> kinds = [] {
    std::vector<size_t> found(feature_names().size());
    std::ranges::transform(feature_names(), found.begin(), kind_of);
    return found;
  }();
  return kinds;
}

Notes observe(const Context& context, const index::Failure& failure, bool wants_facts) {
  Notes notes(wants_facts);
  for (const Kind& kind : all_kinds()) {
    if (kind.of_failure) kind.of_failure(context.beliefs.of(failure).counts, notes);
    if (kind.of_red) kind.of_red(context, notes);
    if (kind.of_job && failure.test == kNone) kind.of_job(context, notes);
    ++notes.kind;
  }
  return notes;
}

std::vector<Fact> facts_of(const Counts& counts) {
  Notes notes(true);
  for (const Kind& kind : all_kinds()) {
    if (kind.of_failure) kind.of_failure(counts, notes);
  }
  return std::move(notes.facts);
}

}  // namespace flakecast::verdict::kinds

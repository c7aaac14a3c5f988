#include <flakecast/history.hpp>

#include "words.hpp"

namespace flakecast {

std::optional<Cause> parse_cause(std::string_view word) { return enum_named<Cause>(word, kCauseNames); }

char letter_of(Outcome outcome) { return std::string_view("?PFCS??")[outcome]; }

std::string History::letters(const Sequence& sequence) const {
  constexpr uint32_t kMostAttempts = 50;
  const Array<RecordId> tries = records_of(sequence);
  std::string text(std::min(record(tries.front()).attempt - 1, kMostAttempts), '?');
  for (const RecordId id : tries) text += letter_of(record(id).outcome);
  return text;
}

}  // namespace flakecast

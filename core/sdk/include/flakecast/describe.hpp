// Phrases and small summaries that many findings need.
#pragma once

#include <flakecast/history.hpp>
#include <span>
#include <string>
#include <vector>

namespace flakecast {

/// The distinct values of a field in some records, sorted.
std::vector<std::string> values_of(const Table& table, std::span<const RecordId> records, Name Record::* field);
/// The same for their `platform` label.
std::vector<std::string> platforms_of(const Table& table, std::span<const RecordId> records);

/// The number of distinct runs, or changes, that the records belong to.
size_t count_runs(const History& history, std::span<const RecordId> records);
size_t count_changes(const History& history, std::span<const RecordId> records);

/// The mean confidence of the reds' verdicts.
double mean_confidence(const History& history, std::span<const RecordId> reds);

/// "commit 9fc1d2e", or "run 42" where the commit is unknown; and when it finished.
std::string describe_run(const Table& table, RecordId id);

/// "Message (12 of 14): …" with the latest example of the commonest signature; empty if none says anything.
std::string describe_signatures(std::span<const FailureText> texts);
/// The same for the reds' own texts.
std::string describe_signatures(const History& history, std::span<const RecordId> reds);

/// Sentences on the labels and context, such as a tool's version, that changed between the good and the bad records,
/// and on those that differ among the bad ones and so cannot be the cause.
std::vector<std::string> describe_differences(const Table& table, std::span<const RecordId> good,
                                              std::span<const RecordId> bad);

/// "It fails at cart.py:12 (9 of 10)." for the commonest of the places; empty if none is known.
std::string describe_places(const Table& table, std::string_view preposition, std::span<const Name> places);

/// A strip for a finding: the outcomes of `timeline` from a little before position `first` to a little after `last`,
/// cut at the front if that is too long.
std::string strip_around(const Table& table, std::span<const RecordId> timeline, size_t first, size_t last);

inline constexpr size_t kStripLength = 40;

}  // namespace flakecast

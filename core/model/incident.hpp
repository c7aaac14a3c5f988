// What the store carries from one scan to the next, besides the records.
#pragma once

#include <flakecast/finding.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace flakecast::model {

using Texts = std::set<std::string, std::less<>>;

struct Cost {
  uint32_t reds = 0;
  uint32_t reruns = 0;        ///< tries of those jobs that followed
  double runner_minutes = 0;  ///< spent on the reds

  bool operator==(const Cost&) const = default;
};

/// A finding in a form that outlives the history in which it was found.
struct FindingSummary {
  std::string kind{};
  std::string key{};
  std::string detector{};
  std::string title{};
  Severity severity = Severity::warning;
  bool resolved = false;
  Time first_seen = 0;
  Time last_seen = 0;
  int64_t longest_pause = 0;     ///< between two of its records, in seconds
  std::vector<uint64_t> reds{};  ///< hashes of its records' identities, ascending
  /// The lists of its subject, and `paths`, `components` and `labels` (each as key=value).
  std::map<std::string, Texts, std::less<>> facets{};
  std::string json{};  ///< as alerts carry it
  Role role = Role::cause;
  Resolution resolution = Resolution::quiet;  ///< if it is resolved
  Time ended_at = 0;
  int64_t confirm_after = 0;
  Cost cost{};
  bool is_a_rate = false;  ///< it says how often something fails, so passes alone can end it

  /// Empty if there is no such list.
  const Texts& facet(std::string_view name) const {
    static const Texts kNothing;
    const auto found = facets.find(name);
    return found == facets.end() ? kNothing : found->second;
  }

  bool operator==(const FindingSummary&) const = default;
};

/// What a person did to an incident.
struct Action {
  std::string action{};  ///< ack, mute, unmute or resolve
  std::string by{};      ///< a token's name or a user's; empty if it is unknown
  Time at = 0;

  bool operator==(const Action&) const = default;
};

/// A finding that is followed from scan to scan.
struct Incident {
  enum class State {
    open,
    fading,  ///< its finding is resolved or gone, but not yet for long enough to say so
    resolved,
  };

  std::string id{};
  FindingSummary latest{};
  State state = State::open;
  Time opened_at = 0;
  Time state_since = 0;
  bool reopened = false;
  std::string ending{};                       ///< why it is over, where no detector said that it is
  std::string explained_by{};                 ///< the graver incident that its reds belong to
  std::string merged_into{};                  ///< the incident that took its reds over, and with which it will end
  Severity peak = Severity::info;             ///< the gravest it has been since it opened
  Texts reach{};                              ///< every pool, runner, platform and so on that it has touched since then
  bool confirmed = true;                      ///< it has stayed open for long enough to be announced
  Resolution resolution = Resolution::quiet;  ///< if it is over
  Time first_seen = 0;                        ///< with evidence that has left the window, as is `cost`
  Cost cost{};

  bool acknowledged = false;
  Time muted_until = 0;
  Time muted_at = 0;
  std::vector<Action> actions{};  ///< the latest, oldest first

  Texts told{};        ///< the sinks that hold it to be open
  bool heard = false;  ///< it has been announced, or was over before anyone could have cared
  Time told_at = 0;
  Texts missed_by{};  ///< the sinks that refused an alert about it, and have not been told since

  /// One that is fading is neither open nor over.
  bool is_open() const { return state == State::open; }
  bool is_over() const { return state == State::resolved; }
  /// Once it is over: when its cause was fixed, or else when flakecast ended it.
  Time ended_at() const { return resolution == Resolution::fixed && latest.ended_at ? latest.ended_at : state_since; }
  bool is_muted(Time now) const { return now < muted_until; }

  bool operator==(const Incident&) const = default;
};

/// How an open incident has changed in one scan, by its id.
enum class Change { worse, wider };
using Changes = std::map<std::string, Change>;

struct SourceHealth {
  int64_t failures = 0;  ///< scans in a row
  Time failing_since = 0;
  Time watched_since = 0;
  Time newest_record = 0;
  Texts repos{};  ///< that it has ever yielded
};

/// When a sink's periodic digests were last due.
struct DigestMarks {
  Time daily = 0;
  Time weekly = 0;
};

struct ScanState {
  Time last_scan = 0;                             ///< the latest that had records to analyse
  std::map<std::string, SourceHealth> sources{};  ///< by the scope of their state
  std::map<std::string, DigestMarks> sinks{};     ///< those that have had their backlog
};

}  // namespace flakecast::model

#pragma once

#include <flakecast/record.hpp>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace flakecast {

enum class Severity { info, warning, critical };

inline constexpr auto kSeverityNames = std::to_array<std::string_view>({"info", "warning", "critical"});

inline std::string_view to_string(Severity severity) { return kSeverityNames[static_cast<size_t>(severity)]; }
std::optional<Severity> parse_severity(std::string_view word);

/// What a kind of finding means to the stages that act on it.
enum class Role {
  cause,          ///< why some jobs failed
  consequence,    ///< what failures led to: it sends no alert of its own beside the finding of their cause
  flakiness,      ///< its subject's `tests` may be quarantined
  breakage,       ///< its subject's `tests` stay out of the quarantine while it is open
  machine_fault,  ///< it continues an incident of any kind with this role, if they are about the same reds
};

inline constexpr auto kRoleNames =
    std::to_array<std::string_view>({"cause", "consequence", "flakiness", "breakage", "machine_fault"});
inline std::string_view to_string(Role role) { return kRoleNames[static_cast<size_t>(role)]; }
std::optional<Role> parse_role(std::string_view word);

/// Why something is over. A detector says `fixed` or `quiet`, and the others are for incidents.
enum class Resolution {
  fixed,      ///< results since then show it
  quiet,      ///< it has stopped showing, and may not be fixed
  withdrawn,  ///< later evidence speaks against it
  merged,
  by_hand,
};

inline constexpr auto kResolutionNames =
    std::to_array<std::string_view>({"fixed", "quiet", "withdrawn", "merged", "by_hand"});
inline std::string_view to_string(Resolution resolution) { return kResolutionNames[static_cast<size_t>(resolution)]; }
std::optional<Resolution> parse_resolution(std::string_view word);

/// What a finding is about. A plural key holds a list, such as {"pools", {...}}.
using Subject = std::map<std::string, std::variant<std::string, std::vector<std::string>>>;

/// Why a test or a job flakes.
struct FlakeCause {
  std::string kind{};    ///< lower-case words joined by `_`, such as `order` or `runner`
  std::string text{};    ///< one plain sentence, with its evidence
  std::string advice{};  ///< what to do about it
  /// What it points at, such as the tests that ran before, or the runners.
  std::vector<std::string> values{};
  std::string detector{};  ///< the plugin or rule that found it; the host sets this
};

/// A cause for the findings about a test or a job, whichever detector made them.
struct AddedCause {
  FlakeCause cause{};
  std::string test{};  ///< this or `job` is set
  std::string job{};
  std::vector<RecordId> records{};  ///< if there are any, only a finding that has one of them gets the cause
};

/// Where among the runs something began.
struct Onset {
  RecordId after = kNone;  ///< the last that shows it had not; kNone if that is unknown
  RecordId by = kNone;
  std::string text{};  ///< a sentence that says so
};

/// One cause that explains some records. The host adds the id, the repositories, the times, the cost and the links.
struct Finding {
  std::string kind{};  ///< lower-case words joined by `_`
  std::string key{};   ///< tells this finding from others of its kind, and stays the same as the evidence grows
  std::string title{};
  Severity severity = Severity::warning;
  bool resolved = false;
  double score = 1;  ///< how sure, from 0 to 1
  Subject subject{};
  std::vector<RecordId> records{};          ///< every record that it explains; at least one
  std::vector<std::string> details{};       ///< plain sentences, the most telling first
  std::string advice{};                     ///< what to do next
  std::string strip{};                      ///< recent results as letters, oldest first, such as "PPFP"
  std::map<std::string, double> figures{};  ///< the numbers behind the details, for programs

  std::optional<Role> role{};  ///< if not set, the one that a loaded plugin declares for its kind, or else `cause`
  /// Once it is resolved. If not set, it is `fixed` if each job that it failed has passed since, and else `quiet`.
  std::optional<Resolution> resolution{};
  Time started_at = 0;  ///< if not set, when its first record finished
  Time ended_at = 0;    ///< once it is resolved; if not set, when its last record did
  /// For one that more evidence may yet overturn: the seconds that it must stay open before it is announced.
  int64_t confirm_after = 0;

  /// The surest first. The host adds their sentences to `details`, and the first advice among them replaces `advice`.
  std::vector<FlakeCause> causes{};

  std::optional<Onset> onset{};

  /// Adds a detail, unless it is empty.
  void tell(std::string sentence) {
    if (!sentence.empty()) details.push_back(std::move(sentence));
  }
  /// Sets it, and adds its sentence.
  void tell_onset(Onset found) { tell(onset.emplace(std::move(found)).text); }
};

/// The form in which a finding crosses the ABI.
std::string to_json(const Finding& finding);
/// Throws Error, naming the field, if the text is no valid finding.
Finding parse_finding(std::string_view json);

std::string to_json(const AddedCause& added);
/// Throws Error, naming the field, if the text is no valid cause.
AddedCause parse_added_cause(std::string_view json);

}  // namespace flakecast

// Works out what a person means by a few typed characters.
#pragma once

#include <map>

#include "advice/machine_explanation.hpp"

namespace flakecast::advice {

/// With fewer characters, the start of an id or a commit is taken for one only after its prefix.
inline constexpr size_t kShortestIdStart = 6;
inline constexpr size_t kShortestCommit = 7;

/// What is named, as far as the words alone say it.
struct Reference {
  enum class Kind { any, run, pull_request, test, job, finding, runner, pool, commit };

  Kind kind = Kind::any;
  std::string name{};
  std::string repo{};
};

/// Understands `run:`, `pr:`, `test:`, `job:`, `finding:`, `runner:`, `pool:` and `commit:`, `#7`, `owner/name#7`, and
/// the addresses of runs, pull requests, and the dashboard's pages of runs and incidents.
Reference read_reference(std::string_view what);

/// Just one of its members is filled in.
struct LookupResult {
  std::vector<uint32_t> runs{};      ///< a run, or every run of a pull request or a commit
  int64_t pull_request = 0;          ///< with `runs`
  std::vector<std::string> tests{};  ///< several if a part of a name fits several, those with most failures first
  std::string job{};
  const model::ReportedFinding* finding = nullptr;
  std::optional<Machine> machine{};
  std::string commit{};  ///< with `runs`
  /// With one test or a job: the repositories that have it, as far as they are meant, that with most failures first.
  std::vector<std::string> repos{};
};

/// Throws Error if the history has no such thing, or has such a run in several repositories.
LookupResult look_up(const analysis::Analysis& analysis, const Reference& reference);

/// True for no name too.
bool has_repo(const History& history, std::string_view repo);
/// Throws Error if not, so that a mistyped name does not read as a repository with nothing wrong.
void check_repo(const History& history, std::string_view repo);

/// Of every job that has or had this name, in one repository or in all, oldest first.
std::vector<RecordId> reds_of_job(const History& history, std::string_view name,
                                  std::optional<std::string_view> repo = {});

/// The runs of each pull request, by its repository and number.
std::map<std::pair<Name, int64_t>, std::vector<uint32_t>> runs_by_pull_request(const History& history);

}  // namespace flakecast::advice

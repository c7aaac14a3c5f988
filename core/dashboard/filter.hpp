// Narrows a view to one repository, one owner, or both.
#pragma once

#include "analysis/analysis.hpp"

namespace flakecast::dashboard {

/// As an owner, it stands for what nobody owns.
inline constexpr std::string_view kNoOwner = "-";

/// Owners belong to findings, so a red is an owner's if one of their findings lists it. Refers to the analysis.
class Filter {
 public:
  /// An empty text fits any.
  explicit Filter(const analysis::Analysis& analysis, std::string repo = {}, std::string owner = {});

  bool names_owner() const { return !owner_.empty(); }
  bool has_repo(Name repo) const { return repo_.empty() || history_.text(repo) == repo_; }
  bool has_owner(std::string_view owner) const { return owner_.empty() || owner == owner_; }
  /// By the repository alone, since a green job has no owner.
  bool has_job(RecordId id) const { return has_repo(history_.record(id).repo); }
  bool has_red(RecordId id) const { return has_job(id) && (owner_.empty() || owned_[id]); }
  bool has(const model::ReportedFinding& finding) const;
  bool has(const model::Incident& incident) const;

 private:
  bool has_any_of(const model::Texts& owners) const;

  History history_;
  std::string repo_, owner_;
  std::vector<bool> owned_;
};

}  // namespace flakecast::dashboard

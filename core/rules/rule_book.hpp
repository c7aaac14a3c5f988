#pragma once

#include <filesystem>
#include <flakecast/finding.hpp>
#include <memory>
#include <vector>

#include "config/yaml_node.hpp"
#include "model/clues.hpp"
#include "model/reported_finding.hpp"

namespace flakecast::rules {

/// The rules of some YAML files, later ones changing earlier ones.
class RuleBook {
 public:
  /// Each path is a file or a folder. Throws Error, with the file, line, column and the nearest valid word.
  explicit RuleBook(const std::vector<std::filesystem::path>& paths);

  /// What the `classify` rules make of each red.
  model::Clues classify(const Table& table) const;

  /// True if this one line of a message comes with many causes and names none.
  bool is_generic(std::string_view line) const;

  /// What the `alerts` rules find, each with its rule's id.
  std::vector<std::pair<std::string, Finding>> alerts(const History& history) const;

  /// By the last `symptoms` rule that fits most of the messages.
  std::optional<FlakeCause> symptom_of(const Table& table, std::span<const Name> messages) const;
  /// Gives each finding of flakiness that of its messages.
  void add_symptoms(const History& history, std::span<model::ReportedFinding> findings) const;

  /// Of those that are switched on.
  std::vector<std::string_view> alert_ids() const;

  /// The id of every `classify` and `alerts` rule, even one that is switched off.
  std::vector<std::string_view> ids() const;

  bool is_enabled(std::string_view id) const;

  /// The kinds of finding that the `alerts` rules make.
  std::vector<std::string_view> kinds() const;

  /// The entries of the `tests` sections that came from `paths[first_path]` onwards, not yet checked.
  std::vector<config::YamlNode> tests(size_t first_path = 0) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace flakecast::rules

#pragma once

#include "engine/engine.hpp"
#include "marks/marks.hpp"
#include "model/freshness.hpp"

namespace flakecast::engine {

/// The part of the history that a task sees.
struct Scope {
  Time as_of = 0;
  Time since = 0;
  /// If it names any, nothing else is loaded, so that nothing of another repository can show.
  model::Texts repos{};

  bool has(std::string_view repo) const { return repos.empty() || repos.contains(repo); }
  bool operator==(const Scope&) const = default;
};

/// The state of one command, scan or request: its rules, its diagnostics, its clock and its connection to the store.
/// For one thread. The functions of this folder take one, and add to its diagnostics whatever fails in part.
class Task {
 public:
  explicit Task(const Engine& engine)
      : Task(engine, engine.rules(), {engine.settings().now, engine.settings().since}) {}
  /// With other rules, or another scope, than the engine's.
  Task(const Engine& engine, rules::RuleBook rules, Scope scope)
      : engine_(engine), rules_(std::move(rules)), diagnostics_(engine.diagnostics()), scope_(std::move(scope)) {}

  const Engine& engine() const { return engine_; }
  const Settings& settings() const { return engine_.settings(); }
  const config::Config& config() const { return settings().config; }
  const host::PluginCatalog& plugins() const { return engine_.plugins(); }
  const rules::RuleBook& rules() const { return rules_; }
  /// Read afresh at each call. Throws Error for a mistake in the file, or if it is named and is not there.
  std::vector<marks::Mark> marks() const;

  model::Diagnostics& diagnostics() { return diagnostics_; }
  const model::Diagnostics& diagnostics() const { return diagnostics_; }
  /// Redacts it first.
  void add_problem(model::Problem problem);
  void add_note(std::string text) { diagnostics_.notes.push_back({.reason = std::move(text)}); }

  /// Where the records end: --now, or the time at which the clock was fixed. 0 if there is neither.
  Time as_of() const { return scope_.as_of; }
  const Scope& scope() const { return scope_; }
  bool is_confined() const { return !scope_.repos.empty(); }
  /// True if it began with the scope that a scan has.
  bool has_default_scope() const { return has_default_scope_; }
  /// That; else the clock if there is a store, and 0 if there is none.
  Time now() const;
  void fix_clock() { scope_.as_of = now(); }
  Time window_start(Time now) const;

  bool has_store() const { return !config().store.empty(); }
  /// Opened at first use, with the access that is asked for then. Throws Error if none is configured.
  store::Store& store(store::Access access);
  /// Also throws Error if no scan has created it yet.
  store::Store& existing_store(store::Access access);
  /// The store's, oldest first, without those that were over before `since`, or that the scope hides.
  std::vector<model::Incident> incidents(Time since = 0);
  /// Throws Error if the store cannot be read.
  model::Freshness freshness();
  /// Call before the records are read.
  void note_loading();
  const model::Freshness& freshness_when_loaded() const { return when_loaded_; }
  /// The engine's diagnostics and those added since that call: without the sources'.
  model::Diagnostics diagnostics_of_analysis() const;
  /// Null until it has been used.
  store::Store* opened_store() { return store_ ? &*store_ : nullptr; }

 private:
  const Engine& engine_;
  rules::RuleBook rules_;
  model::Diagnostics diagnostics_;
  Scope scope_;
  bool has_default_scope_ = scope_ == Scope{settings().now, settings().since};
  std::optional<store::Store> store_;
  model::Freshness when_loaded_;
  size_t notes_before_loading_ = 0;
  size_t problems_before_loading_ = 0;
};

}  // namespace flakecast::engine

#pragma once

#include "engine/intake.hpp"

namespace flakecast {

/// Has a source read one share, by way of its state; docs/scaling.md says how a source takes part. One that knows
/// nothing of shares is read whole. Only what the source changed is saved, since other workers change the rest.
class ShareIntake final : public Intake {
 public:
  ShareIntake(Intake& next, Store& store, std::string repo) : next_(next), store_(store), repo_(std::move(repo)) {}

  PluginState recall(const std::string& scope) override;
  void keep(const Table& batch, const std::string& scope, const PluginState& cursor) override {
    next_.keep(batch, scope, cursor);
  }
  void remember(const std::string& scope, const PluginState& state) override;

  /// Those that the source named, and did not read.
  const Texts& repos_left() const { return repos_left_; }

 private:
  Intake& next_;
  Store& store_;
  std::string repo_;
  PluginState recalled_;
  Texts repos_left_;
};

}  // namespace flakecast

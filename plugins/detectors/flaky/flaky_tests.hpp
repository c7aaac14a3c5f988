#pragma once

#include "flake_record.hpp"

namespace flakecast::flaky {

class FlakyTests : public Detector {
 public:
  static PluginInfo info();
  explicit FlakyTests(const Options& options) : policy_(options) {}

  void detect(const History& history, const Host& host) override;

 private:
  Policy policy_;
};

}  // namespace flakecast::flaky

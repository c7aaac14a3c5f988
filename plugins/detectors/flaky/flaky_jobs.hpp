#pragma once

#include "flake_record.hpp"

namespace flakecast::flaky {

class FlakyJobs : public Detector {
 public:
  static PluginInfo info();
  explicit FlakyJobs(const Options& options) : policy_(options), least_rate_(options.number("least_rate")) {}

  void detect(const History& history, const Host& host) override;

 private:
  Policy policy_;
  double least_rate_;
};

}  // namespace flakecast::flaky

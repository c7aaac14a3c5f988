#pragma once

#include <flakecast/plugin.hpp>

namespace flakecast::machines {

class BadRunners : public Detector {
 public:
  static PluginInfo info();
  explicit BadRunners(const Options& options) : least_jobs_(options.integer("least_jobs")) {}

  void detect(const History& history, const Host& host) override;

 private:
  size_t least_jobs_;
};

}  // namespace flakecast::machines

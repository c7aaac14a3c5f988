#pragma once

#include <flakecast/plugin.hpp>

namespace flakecast::machines {

class RunnerOutages : public Detector {
 public:
  static PluginInfo info();
  explicit RunnerOutages(const Options& options)
      : least_jobs_(options.integer("least_jobs")), critical_from_(options.integer("critical_from")) {}

  void detect(const History& history, const Host& host) override;

 private:
  size_t least_jobs_;
  size_t critical_from_;
};

}  // namespace flakecast::machines

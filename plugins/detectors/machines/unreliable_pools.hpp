#pragma once

#include <flakecast/plugin.hpp>

namespace flakecast::machines {

class UnreliablePools : public Detector {
 public:
  static PluginInfo info();
  explicit UnreliablePools(const Options& options)
      : least_rate_(options.number("least_rate")), window_(options.duration("window")) {}

  void detect(const History& history, const Host& host) override;

 private:
  double least_rate_;
  int64_t window_;
};

}  // namespace flakecast::machines

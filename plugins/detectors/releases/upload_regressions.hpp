#pragma once

#include <flakecast/plugin.hpp>

namespace flakecast::releases {

class UploadRegressions : public Detector {
 public:
  static PluginInfo info();
  explicit UploadRegressions(const Options& options) : least_failures_(options.integer("least_failures")) {}

  void detect(const History& history, const Host& host) override;

 private:
  size_t least_failures_;
};

}  // namespace flakecast::releases

#pragma once

#include <flakecast/plugin.hpp>

namespace flakecast::releases {

class UnshippedReleases : public Detector {
 public:
  static PluginInfo info();
  explicit UnshippedReleases(const Options& options) : grace_(options.duration("grace")) {}

  void detect(const History& history, const Host& host) override;

 private:
  int64_t grace_;
};

}  // namespace flakecast::releases

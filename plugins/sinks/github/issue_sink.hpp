#pragma once

#include "github_sink.hpp"

namespace flakecast::github {

class IssueSink final : public GithubSink {
 public:
  explicit IssueSink(const Options& given);
  static PluginInfo info();

 private:
  Delivery act(const Json& envelope, std::string_view receipt, Api& api, const Host& host) override;
};

}  // namespace flakecast::github

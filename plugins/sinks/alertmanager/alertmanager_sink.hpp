#pragma once

#include "common/message_sink.hpp"

namespace flakecast::sinks {

/// Keeps one Alertmanager alert firing for each open incident.
class AlertmanagerSink : public MessageSink {
 public:
  static PluginInfo info();
  explicit AlertmanagerSink(const Options& options);

 private:
  Delivery send(const Message& message, std::string_view receipt, const Host& host) override;

  HttpRequest request_;
  std::map<std::string, std::string> labels_;
  int64_t expire_after_s_;
  HttpClient http_;
};

}  // namespace flakecast::sinks

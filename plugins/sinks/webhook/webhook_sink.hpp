#pragma once

#include "common/message_sink.hpp"

namespace flakecast::sinks {

/// Posts each envelope as it is.
class WebhookSink : public MessageSink {
 public:
  static PluginInfo info();
  explicit WebhookSink(const Options& options);

 private:
  Delivery send(const Message& message, std::string_view receipt, const Host& host) override;

  HttpRequest request_;
  std::string secret_;
  HttpClient http_;
};

}  // namespace flakecast::sinks

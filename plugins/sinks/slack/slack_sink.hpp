#pragma once

#include <nlohmann/json.hpp>

#include "common/message_sink.hpp"
#include "common/template.hpp"

namespace flakecast::sinks {

/// Posts to an incoming webhook; or, with a bot token, keeps each incident in one thread.
class SlackSink : public MessageSink {
 public:
  static PluginInfo info();
  explicit SlackSink(const Options& options);

 private:
  struct Reply;

  Delivery send(const Message& message, std::string_view receipt, const Host& host) override;
  Delivery start_thread(nlohmann::json content, const Host& host);
  /// `method` is empty for the incoming webhook.
  Reply call(std::string_view method, const nlohmann::json& body, const Host& host);

  HttpRequest request_;
  std::string channel_;  ///< empty with an incoming webhook
  Template template_;
  Template reply_template_;
  HttpClient http_;
};

}  // namespace flakecast::sinks

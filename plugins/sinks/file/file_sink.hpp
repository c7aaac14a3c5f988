#pragma once

#include "common/message_sink.hpp"
#include "common/template.hpp"

namespace flakecast::sinks {

/// Appends each alert to a file. The file is opened anew each time, so it can be rotated.
class FileSink : public MessageSink {
 public:
  static PluginInfo info();
  explicit FileSink(const Options& options);

 private:
  Delivery send(const Message& message, std::string_view receipt, const Host& host) override;

  std::string path_;
  bool as_text_;
  Template template_;
};

}  // namespace flakecast::sinks

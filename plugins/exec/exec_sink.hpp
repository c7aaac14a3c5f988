#pragma once

#include "command.hpp"

namespace flakecast::exec {

/// Runs a program for each envelope. Its exit status is the answer.
class ExecSink : public Sink {
 public:
  static PluginInfo info();
  explicit ExecSink(const Options& options);

  Delivery deliver(std::string_view envelope, std::string_view receipt, const Host& host) override;

 private:
  Command command_;
  std::vector<std::string> topics_;
};

}  // namespace flakecast::exec

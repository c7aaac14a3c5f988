#pragma once

#include "command.hpp"

namespace flakecast::exec {

/// Gives a program the history, a record a line, and takes a finding from each line that it prints.
class ExecDetector : public Detector {
 public:
  static PluginInfo info();
  explicit ExecDetector(const Options& options);

  void detect(const History& history, const Host& host) override;

 private:
  Command command_;
  bool passing_tests_;
};

}  // namespace flakecast::exec

#pragma once

#include "command.hpp"

namespace flakecast::exec {

/// Reads the records that a program prints, whether it fetches them or converts a file.
class ExecSource : public Source {
 public:
  static PluginInfo info();
  explicit ExecSource(const Options& options);

  int recognise(const Input& input) override;
  void read(const Input& input, const Host& host) override;
  void fetch(const Host& host) override;

 private:
  void read_output(std::string_view output, const Host& host) const;

  Command command_;
  std::string files_;
};

}  // namespace flakecast::exec

#pragma once

#include <atomic>
#include <string>

namespace flakecast {

/// Marks a call into a plugin. If the process crashes meanwhile, or the plugin calls `exit`, the last line on standard
/// error names the plugin. A crash still ends the process by its signal, so that debuggers and core dumps work.
class CrashWitness {
 public:
  /// The name must be safe for a terminal, and outlive this.
  explicit CrashWitness(const std::string& plugin);
  CrashWitness(const CrashWitness&) = delete;
  CrashWitness& operator=(const CrashWitness&) = delete;
  ~CrashWitness();

 private:
  const char* outer_;
  std::atomic<const char*>* slot_ = nullptr;
};

}  // namespace flakecast

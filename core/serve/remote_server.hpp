#pragma once

#include <flakecast/http.hpp>

#include "advice/gate.hpp"
#include "engine/intake.hpp"
#include "serve/command_wire.hpp"

namespace flakecast::serve {

/// No answer came, or one that says to try later. A refusal, such as of the token, is a plain Error.
class ServerUnreachable : public Error {
 public:
  explicit ServerUnreachable(std::string_view message) : Error("{}", message) {}
};

/// Another machine's `serve`, in place of a store. Every call throws Error unless the server did what was asked.
class RemoteServer {
 public:
  /// Takes the token from FLAKECAST_TOKEN. With no `pushes` it may do without, as a server that has none allows.
  explicit RemoteServer(std::string url, bool pushes = true);

  /// Sends the records a part at a time. `identity` has one record: the job that any test reports were from.
  engine::Ingested push(const Table& records, const Table& identity);
  /// `job` has one record.
  advice::GateResult gate(const Table& job, advice::Retries retries);

  /// As of the task's time. Adds the server's notes and problems to the task's.
  CommandAnswer run(const commands::Request& request, engine::Task& task);

 private:
  std::string post(const std::string& path, std::string body);
  HttpResponse send(HttpRequest request);
  static std::string body_of(HttpResponse response);

  std::string url_;
  std::string token_;
  HttpClient client_;
};

}  // namespace flakecast::serve

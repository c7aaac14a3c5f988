#pragma once

#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace flakecast {

class StatusBoard;

/// Answers /healthz and /metrics, on threads of its own, for as long as it lives.
class HttpServer {
 public:
  /// `address` is HOST:PORT, where port 0 takes a free one. Throws Error if it cannot listen there.
  HttpServer(std::string_view address, const StatusBoard& board);
  ~HttpServer();

  /// "http://127.0.0.1:8710"
  const std::string& url() const { return url_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace flakecast

#pragma once

#include <memory>
#include <string>
#include <thread>

#include "serve/api.hpp"

namespace httplib {
class Server;
}

namespace flakecast::serve {

class Metrics;

/// Answers for the dashboard, its API, /healthz and /metrics, on threads of its own, for as long as it lives.
class HttpServer {
 public:
  /// `address` is HOST:PORT, where port 0 takes a free one. Throws Error if it cannot or may not listen there.
  HttpServer(std::string_view address, const engine::Engine& shared, const Metrics& metrics, Snapshots& snapshots,
             WebhookNews& news);
  ~HttpServer();

  /// "http://127.0.0.1:8710"
  const std::string& url() const { return url_; }

 private:
  AccessPolicy access_;
  Api api_;
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace flakecast::serve

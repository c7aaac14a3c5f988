#include "serve/http_server.hpp"

#include <httplib.h>

#include <charconv>
#include <flakecast/error.hpp>

#include "serve/status_board.hpp"

namespace flakecast {
namespace {

void add_routes(httplib::Server& server, const StatusBoard& board) {
  server.Get("/healthz", [&board](const httplib::Request& /*request*/, httplib::Response& response) {
    const bool healthy = board.is_healthy();
    response.status = healthy ? 200 : 503;
    response.set_content(healthy ? "ok\n" : "the last scan failed; the log says why\n", "text/plain");
  });
  server.Get("/metrics", [&board](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(board.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });
}

/// httplib's own choice, SO_REUSEPORT, would let two servers share a port unawares.
void reuse_address_only(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

}  // namespace

HttpServer::HttpServer(std::string_view address, const StatusBoard& board)
    : server_(std::make_unique<httplib::Server>()) {
  const size_t colon = address.rfind(':');
  const std::string_view digits = colon == std::string_view::npos ? "" : address.substr(colon + 1);
  uint16_t wanted = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), wanted);
  if (colon == 0 || failure != std::errc() || end != digits.end()) {
    throw Error(R"(--listen must be HOST:PORT, such as 127.0.0.1:8710, not "{}")", address);
  }
  const std::string_view written = address.substr(0, colon);
  const std::string host(written.starts_with('[') && written.ends_with(']') ? written.substr(1, colon - 2) : written);

  add_routes(*server_, board);
  server_->set_socket_options(reuse_address_only);
  server_->set_keep_alive_timeout(1);  // an idle connection holds up the shutdown this long
  server_->set_payload_max_length(0);
  errno = 0;
  const int port = wanted == 0 ? server_->bind_to_any_port(host) : server_->bind_to_port(host, wanted) ? wanted : -1;
  if (port < 0) throw Error("cannot listen on {}: {}", address, errno ? std::strerror(errno) : "no such address");
  url_ = fmt::format("http://{}:{}", written, port);
  listener_ = std::jthread([this] { server_->listen_after_bind(); });
  while (!server_->is_running()) std::this_thread::yield();  // until then, `stop` would do nothing
}

HttpServer::~HttpServer() { server_->stop(); }

}  // namespace flakecast

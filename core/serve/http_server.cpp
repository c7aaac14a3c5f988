#include "serve/http_server.hpp"

#include <httplib.h>

#include <charconv>
#include <flakecast/error.hpp>

#include "serve/connections.hpp"
#include "serve/routes.hpp"

namespace flakecast::serve {
namespace {

struct ListenAddress {
  std::string written;  ///< the host, in any brackets
  std::string host;
  uint16_t port = 0;
};

ListenAddress read_address(std::string_view address) {
  const size_t colon = address.rfind(':');
  const std::string_view digits = colon == std::string_view::npos ? "" : address.substr(colon + 1);
  uint16_t port = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
  if (colon == 0 || failure != std::errc() || end != digits.end())
    throw Error(R"(--listen must be HOST:PORT, such as 127.0.0.1:8710, not "{}")", address);
  const std::string written(address.substr(0, colon));
  return {written, written.starts_with('[') && written.ends_with(']') ? written.substr(1, colon - 2) : written, port};
}

}  // namespace

HttpServer::HttpServer(std::string_view address, const engine::Engine& shared, const Metrics& metrics,
                       Snapshots& snapshots, WebhookNews& news)
    : access_(shared.settings().config.serving, read_address(address).host),
      api_(shared, snapshots, news),
      server_(make_http_server(shared.settings().config.serving)) {
  const config::Serving& serving = shared.settings().config.serving;
  const auto [written, host, wanted] = read_address(address);
  add_routes(*server_, access_, api_, metrics, serving);
  int listening = -1;
  // httplib's own choice, SO_REUSEPORT, would let two servers share a port unawares.
  server_->set_socket_options([&listening](int socket) {
    const int yes = 1;
    setsockopt(listening = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const int port = wanted == 0 ? server_->bind_to_any_port(host) : server_->bind_to_port(host, wanted) ? wanted : -1;
  if (port < 0) throw Error("cannot listen on {}: {}", address, errno ? std::strerror(errno) : "no such address");
  ::listen(listening, SOMAXCONN);  // with httplib's queue of five, a sixth caller at once waits a second
  url_ = fmt::format("{}://{}:{}", serving.certificate.empty() ? "http" : "https", written, port);
  listener_ = std::jthread([this] { server_->listen_after_bind(); });
  while (!server_->is_running()) std::this_thread::yield();  // until then, `stop` would do nothing
}

HttpServer::~HttpServer() { server_->stop(); }

}  // namespace flakecast::serve

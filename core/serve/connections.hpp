// How requests reach httplib: each connection on a thread of its own, with a deadline and a size, over TLS if that is
// set.
#pragma once

#include <memory>

#include "config/serving.hpp"

namespace httplib {
class Server;
}

namespace flakecast::serve {

/// A server with no routes yet. Once it is stopped, it waits for no client. Throws Error if the certificate or its key
/// cannot be used.
std::unique_ptr<httplib::Server> make_http_server(const config::Serving& serving);

}  // namespace flakecast::serve

#pragma once

#include "serve/api.hpp"

namespace httplib {
class Server;
}

namespace flakecast::serve {

class Metrics;

/// Every path that `serve` answers. `access`, `api` and `metrics` must outlive the server.
void add_routes(httplib::Server& server, const AccessPolicy& access, Api& api, const Metrics& metrics,
                const config::Serving& serving);

}  // namespace flakecast::serve

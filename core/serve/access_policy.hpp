#pragma once

#include <flakecast/error.hpp>
#include <optional>
#include <set>

#include "config/serving.hpp"

namespace flakecast::serve {

/// A request that is answered with this status and a sentence.
class Refusal : public Error {
 public:
  Refusal(int status, std::string_view reason) : Error("{}", reason), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

/// The token that a request came with. On a server that has none, it has no name and may only read.
using Caller = config::Token;

/// Decides who may ask for what. Each check throws Refusal.
class AccessPolicy {
 public:
  /// Throws Error if `listen_host` may be reached from other machines and there is no token, or two tokens are the
  /// same.
  AccessPolicy(const config::Serving& serving, std::string_view listen_host);

  /// Keeps out a foreign site whose name has been pointed at this server.
  void check_host(std::string_view host_header) const;
  /// With no `right`, any token will do.
  const Caller& admit(std::string_view authorization, std::optional<config::Right> right) const;
  /// The metrics count every repository, so they are open only while no token is confined to some.
  void check_scraper(std::string_view authorization) const;
  void check_takes_webhooks() const;
  /// `signature` is GitHub's header: "sha256=" and the body's HMAC.
  void check_signature(std::string_view signature, std::string_view body) const;

 private:
  std::vector<std::pair<std::string, Caller>> tokens_;
  Caller anyone_{"", {config::Right::read}};
  std::string webhook_secret_;
  std::set<std::string> hosts_;
  bool is_local_;
};

}  // namespace flakecast::serve

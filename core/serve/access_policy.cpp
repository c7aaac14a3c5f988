#include "serve/access_policy.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

namespace flakecast::serve {
namespace {

/// Of "name:port" or "[address]:port", in lower case.
std::string host_name(std::string_view authority) {
  if (authority.starts_with('[')) return to_lower(authority.substr(1, authority.find(']') - 1));
  return to_lower(authority.substr(0, authority.find(':')));
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_ip_address(host));
}

/// Compares digests, so that the time taken shows neither the content nor the length.
bool is_same_secret(std::string_view first, std::string_view second) {
  const auto digest = [](std::string_view text) {
    std::array<uint8_t, SHA256_DIGEST_LENGTH> bytes{};
    SHA256(reinterpret_cast<const uint8_t*>(text.data()), text.size(), bytes.data());
    return bytes;
  };
  return CRYPTO_memcmp(digest(first).data(), digest(second).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace

AccessPolicy::AccessPolicy(const config::Serving& serving, std::string_view listen_host)
    : webhook_secret_(serving.resolve_webhook_secret()),
      hosts_{to_lower(listen_host)},
      is_local_(is_loopback(to_lower(listen_host))) {
  for (const config::Token& token : serving.tokens) {
    std::string secret = token.resolve();
    for (const auto& [known, caller] : tokens_) {
      if (known == secret) throw Error(R"(the tokens "{}" and "{}" are the same)", caller.name, token.name);
    }
    tokens_.emplace_back(std::move(secret), token);
  }
  if (!is_local_ && tokens_.empty())
    throw Error(R"(other machines can reach {}, so the config needs a "token" under "serve")", listen_host);
  for (const std::string& host : serving.hosts) hosts_.insert(host_name(host));
  if (!serving.url.empty()) hosts_.insert(host_name(split(serving.url, '/').at(2)));
}

void AccessPolicy::check_host(std::string_view host_header) const {
  const std::string host = host_name(host_header);
  if (is_loopback(host) || hosts_.contains(host) || (!is_local_ && is_ip_address(host))) return;
  throw Refusal(403, R"(this server does not answer to that name; list it as "hosts" under "serve" in its config)");
}

const Caller& AccessPolicy::admit(std::string_view authorization, std::optional<config::Right> right) const {
  constexpr std::string_view kScheme = "bearer ";
  if (tokens_.empty()) {
    if (!right || right == config::Right::read) return anyone_;
    throw Refusal(403, R"(this server takes nothing in, since it has no "token" under "serve")");
  }
  const std::string_view given =
      to_lower(authorization).starts_with(kScheme) ? authorization.substr(kScheme.size()) : "";
  const auto found =
      std::ranges::find_if(tokens_, [&](const auto& token) { return is_same_secret(given, token.first); });
  if (found == tokens_.end()) throw Refusal(401, "the token is missing or wrong");
  const Caller& caller = found->second;
  if (right && !caller.rights.contains(*right))
    throw Refusal(403, fmt::format(R"(the token "{}" may not {})", caller.name,
                                   config::kRightNames.at(static_cast<size_t>(*right))));
  return caller;
}

void AccessPolicy::check_scraper(std::string_view authorization) const {
  if (std::ranges::all_of(tokens_, [](const auto& token) { return token.second.repos.empty(); })) return;
  if (!admit(authorization, config::Right::read).repos.empty())
    throw Refusal(403, "the metrics count every repository, so they need a token that reads them all");
}

void AccessPolicy::check_takes_webhooks() const {
  if (webhook_secret_.empty())
    throw Refusal(403, R"(this server takes no webhooks, since it has no "webhook_secret" under "serve")");
}

void AccessPolicy::check_signature(std::string_view signature, std::string_view body) const {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  const bool computed =
      HMAC(EVP_sha256(), webhook_secret_.data(), static_cast<int>(webhook_secret_.size()),
           reinterpret_cast<const uint8_t*>(body.data()), body.size(), digest.data(), nullptr) != nullptr;
  if (computed && is_same_secret(signature, fmt::format("sha256={:02x}", fmt::join(digest, "")))) return;
  throw Refusal(401,
                R"(the signature is missing or wrong; the webhook's secret must be the server's "webhook_secret")");
}

}  // namespace flakecast::serve

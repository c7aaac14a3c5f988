#include "config/serving.hpp"

#include <algorithm>

#include "config/yaml_node.hpp"
#include "model/secrets.hpp"

namespace flakecast::config {
namespace {

constexpr size_t kLeastLength = 16;

std::string read_public_url(const YamlNode& node) {
  std::string url = node.expanded().text();
  while (url.ends_with('/')) url.pop_back();
  if (!(url.starts_with("http://") || url.starts_with("https://")) || url.find_first_of("?#@ ") != std::string::npos)
    throw node.error(R"("url" must be an http or https address with no user, query or fragment)");
  return url;
}

Token read_token(const YamlNode::Entry& entry) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"token", "can", "repos"});
  entry.value.allow_keys(kKeys);
  Token token{.name = entry.key.text(), .secret = std::make_shared<YamlNode>(entry.value.at("token"))};
  for (const YamlNode& right : entry.value.at("can").items())
    token.rights.insert(static_cast<Right>(right.one_of(kRightNames, "right")));
  if (token.rights.empty()) throw entry.value.error(R"("can" must name read, push or act)");
  if (token.rights.contains(Right::act)) token.rights.insert(Right::read);
  if (const auto repos = entry.value.find("repos")) {
    for (const YamlNode& repo : repos->items()) token.repos.insert(repo.expanded().text());
    if (token.repos.empty() || token.repos.contains(""))
      throw repos->error(R"("repos" must name repositories; leave it out for all of them)");
  }
  return token;
}

}  // namespace

std::string Token::resolve() const {
  std::string text = secret->expanded(true).text();
  model::remember_secret(text);
  const auto fits_a_header = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("-._~+/=").find(c) != std::string_view::npos;
  };
  if (text.size() < kLeastLength || !std::ranges::all_of(text, fits_a_header)) {
    throw secret->error(R"("token" must be {} or more letters, digits and -._~+/=, as from `openssl rand -hex 32`)",
                        kLeastLength);
  }
  return text;
}

std::string Serving::resolve_webhook_secret() const {
  if (!webhook_secret) return {};
  std::string text = webhook_secret->expanded(true).text();
  model::remember_secret(text);
  if (text.size() < kLeastLength)
    throw webhook_secret->error(R"("webhook_secret" must have {} or more characters, as from `openssl rand -hex 32`)",
                                kLeastLength);
  return text;
}

Serving read_serving(const YamlNode& map) {
  constexpr int64_t kMostMegabytes = 1000;
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"token", "tokens", "tls", "webhook_secret", "url", "hosts", "max_body_mb"});
  map.allow_keys(kKeys);
  Serving serving;
  if (const auto token = map.find("token"))
    serving.tokens.push_back({"token", {Right::read, Right::push, Right::act}, {}, std::make_shared<YamlNode>(*token)});
  if (const auto tokens = map.find("tokens")) {
    for (const YamlNode::Entry& entry : tokens->entries()) serving.tokens.push_back(read_token(entry));
  }
  if (const auto tls = map.find("tls")) {
    static constexpr auto kTlsKeys = std::to_array<std::string_view>({"certificate", "key"});
    tls->allow_keys(kTlsKeys);
    serving.certificate = tls->at("certificate").expanded().path();
    serving.private_key = tls->at("key").expanded().path();
  }
  if (const auto secret = map.find("webhook_secret")) serving.webhook_secret = std::make_shared<YamlNode>(*secret);
  if (const auto url = map.find("url")) serving.url = read_public_url(*url);
  if (const auto hosts = map.find("hosts")) {
    for (const YamlNode& host : hosts->items()) serving.hosts.push_back(host.expanded().text());
  }
  if (const auto size = map.find("max_body_mb")) {
    serving.max_body_mb = size->integer();
    if (serving.max_body_mb < 1 || serving.max_body_mb > kMostMegabytes)
      throw size->error(R"("max_body_mb" must be from 1 to {})", kMostMegabytes);
  }
  return serving;
}

}  // namespace flakecast::config

#include "webhook/webhook_sink.hpp"

#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace flakecast::sinks {
namespace {

std::string signature_of(std::string_view body, std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (!HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
            reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data(), nullptr)) {
    throw Error("OpenSSL cannot compute the signature");
  }
  return fmt::format("sha256={:02x}", fmt::join(digest, ""));
}

}  // namespace

PluginInfo WebhookSink::info() {
  return {
      "webhook",
      "Posts each alert as JSON to a URL",
      {{.name = "url", .help = "where to post", .required = true, .secret = true},
       {.name = "secret", .help = "signs the body with HMAC-SHA256, in X-Flakecast-Signature-256", .secret = true},
       {.name = "headers", .type = OptionType::map, .help = "more headers, such as Authorization", .secret = true}}};
}

WebhookSink::WebhookSink(const Options& options)
    : request_(json_post(options, "url", options.map("headers"))), secret_(options.text("secret")) {}

Delivery WebhookSink::send(const Message& message, std::string_view /*receipt*/, const Host& host) {
  HttpRequest request = request_;
  request.body = message.json;
  request.headers["X-Flakecast-Delivery"] = message.alert_id;
  if (!secret_.empty()) request.headers["X-Flakecast-Signature-256"] = signature_of(request.body, secret_);
  return answer_for_own_server(http_.send(request, host));
}

}  // namespace flakecast::sinks

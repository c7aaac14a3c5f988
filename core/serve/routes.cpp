#include "serve/routes.hpp"

#include <httplib.h>
#include <spdlog/spdlog.h>

#include <flakecast/text.hpp>
#include <semaphore>

#include "dashboard/web_page.hpp"
#include "model/bad_request.hpp"
#include "serve/command_wire.hpp"
#include "serve/metrics.hpp"
#include "serve/openapi.hpp"

namespace flakecast::serve {
namespace {

using config::Right;

constexpr size_t kMegabyte = 1'000'000;
/// Each may hold a body while it waits for the store.
constexpr ptrdiff_t kMostPushes = 48;
/// Anyone can send this much before the signature shows who they are.
constexpr size_t kLargestDelivery = 2 * kMegabyte;
constexpr const char* kWebhookPath = "/api/github";
constexpr auto kPushPaths = std::to_array({"/api/records", "/api/gate", kWebhookPath});
constexpr std::string_view kCommandsPath = "/api/commands/";

void send_reply(httplib::Response& response, const Reply& reply) {
  response.status = reply.status;
  if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  // With the charset, httplib leaves JSON uncompressed. Its Brotli is too slow for large documents.
  response.set_content(
      reply.body.ends_with('\n') ? reply.body : reply.body + "\n",
      reply.status == 200 && reply.is_json ? "application/json; charset=utf-8" : "text/plain; charset=utf-8");
}

Reply reply_of(const std::function<Reply()>& work) try { return work(); } catch (const Refusal& refusal) {
  return {refusal.status(), refusal.what()};
} catch (const model::BadRequest& error) {
  return {400, error.what()};
} catch (const std::exception& error) {
  spdlog::error("a request failed: {}", printable(error.what()));
  return {503, "The server failed; its log says why."};
}

dashboard::Query query_of(const httplib::Request& request) { return {request.params.begin(), request.params.end()}; }

const Caller& admit(const AccessPolicy& access, const httplib::Request& request, std::optional<Right> right) {
  access.check_host(request.get_header_value("Host"));
  return access.admit(request.get_header_value("Authorization"), right);
}

/// Null if the path names none.
const commands::Command* command_at(std::string_view path) {
  if (!path.starts_with(kCommandsPath)) return nullptr;
  const auto found =
      std::ranges::find(commands::all_commands(), path.substr(kCommandsPath.size()), &commands::Command::name);
  return found == commands::all_commands().end() ? nullptr : &*found;
}

Reply answer_command(const httplib::Request& request, std::string body, const Caller& caller, Api& api) {
  return api.run_command(caller, request.path.substr(kCommandsPath.size()), query_of(request), std::move(body),
                         request.get_header_value("Accept") == kAnswerType);
}

void add_reading_routes(httplib::Server& server, const AccessPolicy& access, Api& api) {
  const auto get = [&](const char* pattern, std::function<Reply(const httplib::Request&)> answer) {
    server.Get(pattern, [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
      send_reply(response, reply_of([&] { return answer(request); }));
    });
  };
  const dashboard::WebPage page;
  server.Get("/", [&access, html = page.html(), policy = page.live_policy()](const httplib::Request& request,
                                                                             httplib::Response& response) {
    const Reply reply = reply_of([&] {
      access.check_host(request.get_header_value("Host"));
      return Reply();
    });
    if (reply.status != 200) {
      send_reply(response, reply);
      return;
    }
    response.set_header("Content-Security-Policy", policy + "; frame-ancestors 'none'");
    response.set_content(html, "text/html; charset=utf-8");
  });
  get("/api/openapi\\.json", [&access, description = openapi_json()](const httplib::Request& request) {
    access.check_host(request.get_header_value("Host"));
    return Reply{200, description};
  });
  get("/api/session",
      [&](const httplib::Request& request) { return api.session(admit(access, request, std::nullopt)); });
  get("/api/([a-z_-]{1,20})", [&](const httplib::Request& request) {
    return api.document(admit(access, request, Right::read), request.matches[1].str(), query_of(request));
  });
  get("/api/commands/[a-z_-]{1,20}", [&](const httplib::Request& request) {
    const Caller& caller = admit(access, request, Right::read);
    const commands::Command* command = command_at(request.path);
    if (command && takes_post(*command)) throw Refusal(405, "this command takes a POST");
    return answer_command(request, {}, caller, api);
  });
}

/// Counts the bytes as they are unpacked, whatever length was declared. A body that is refused is still read for a
/// while, and dropped, since a sender that is cut off never sees the reason.
std::optional<Reply> read_body(const httplib::ContentReader& content, size_t limit, std::optional<Reply> refusal,
                               std::string& body) {
  constexpr size_t kMostDropped = 64 * kMegabyte;
  size_t bytes = 0;
  const bool whole = content([&](const char* data, size_t size) {
    bytes += size;
    if (!refusal && bytes > limit)
      refusal = Reply{413, fmt::format(R"(the body is over the limit of {} MB; see the server's "max_body_mb")",
                                       limit / kMegabyte)};
    if (!refusal) body.append(data, size);
    return bytes <= limit + kMostDropped;
  });
  return refusal || whole ? refusal : Reply{400, "the body is cut short or damaged"};
}

/// GitHub sends the JSON itself, or by default a form with it as `payload`.
Reply answer_delivery(const httplib::Request& request, const std::string& body, Api& api) {
  const std::string event = request.get_header_value("X-GitHub-Event");
  if (!body.starts_with("payload=")) return api.take_delivery(event, body);
  httplib::Params form;
  httplib::detail::parse_query_text(body, form);
  return api.take_delivery(event, form.contains("payload") ? form.find("payload")->second : "");
}

class PostHandler {
 public:
  PostHandler(const AccessPolicy& access, Api& api, size_t limit) : access_(access), api_(api), limit_(limit) {}

  void operator()(const httplib::Request& request, httplib::Response& response,
                  const httplib::ContentReader& content) const {
    const bool is_delivery = request.path == kWebhookPath;
    const commands::Command* command = command_at(request.path);
    const Caller* caller = nullptr;
    const Reply admission = reply_of([&] {
      // A delivery's signature is checked once its body has been read.
      if (is_delivery) access_.check_takes_webhooks();
      if (!is_delivery) caller = &admit(access_, request, command ? command->right : Right::push);
      return Reply();
    });
    std::optional<Reply> refusal = admission.status == 200 ? std::nullopt : std::optional(admission);
    if (request.is_multipart_form_data()) {
      send_reply(response, refusal.value_or(Reply{415, "send the file itself as the body, and no form"}));
      return;
    }
    std::string body;
    // With neither header, httplib would wait for the connection to close.
    if (request.has_header("Content-Length") || request.has_header("Transfer-Encoding"))
      refusal = read_body(content, is_delivery ? std::min(limit_, kLargestDelivery) : limit_, refusal, body);
    if (refusal) {
      send_reply(response, *refusal);
    } else if (places_->try_acquire_for(std::chrono::milliseconds(10))) {
      const Reply reply = reply_of([&] { return answer(request, std::move(body), caller); });
      places_->release();
      send_reply(response, reply);
    } else {
      response.set_header("Retry-After", "2");
      send_reply(response, {503, "too many pushes are waiting for the store; try again"});
    }
  }

 private:
  Reply answer(const httplib::Request& request, std::string body, const Caller* caller) const {
    if (!caller) {
      access_.check_signature(request.get_header_value("X-Hub-Signature-256"), body);
      return answer_delivery(request, body, api_);
    }
    if (request.path == "/api/gate") return api_.judge_job(*caller, body, query_of(request));
    if (request.path == "/api/records") return api_.take_records(*caller, body, query_of(request));
    return answer_command(request, std::move(body), *caller, api_);
  }

  const AccessPolicy& access_;
  Api& api_;
  size_t limit_;
  std::shared_ptr<std::counting_semaphore<>> places_ = std::make_shared<std::counting_semaphore<>>(kMostPushes);
};

void add_posting_routes(httplib::Server& server, const PostHandler& handler) {
  for (const char* path : kPushPaths) server.Post(path, handler);
  server.Post("/api/commands/.+", handler);
  // httplib would read the body of any other request into memory before it found no route.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    const commands::Command* command = command_at(request.path);
    const bool is_known = std::ranges::count(kPushPaths, request.path) > 0 || (command && takes_post(*command));
    if ((is_known && request.method == "POST") || request.method == "GET" || request.method == "HEAD")
      return httplib::Server::HandlerResponse::Unhandled;
    send_reply(response, {405,
                          "this path takes no such request; /api/openapi.json lists those that do, and --server "
                          "takes the address of the dashboard itself"});
    return httplib::Server::HandlerResponse::Handled;
  });
}

/// Open to any name, for probes and scrapers.
void add_status_routes(httplib::Server& server, const AccessPolicy& access, const Metrics& metrics) {
  server.Get("/healthz", [&metrics](const httplib::Request& /*request*/, httplib::Response& response) {
    const bool healthy = metrics.is_healthy();
    response.status = healthy ? 200 : 503;
    // A failing sink leaves the status alone, since a restart would not fix it.
    const std::string faults = (healthy ? "" : "the last scan failed; the log says why\n") + metrics.failing_sinks();
    response.set_content(faults.empty() ? "ok\n" : faults, "text/plain");
  });
  server.Get("/metrics", [&](const httplib::Request& request, httplib::Response& response) {
    const Reply reply = reply_of([&] {
      access.check_scraper(request.get_header_value("Authorization"));
      return Reply();
    });
    reply.status == 200 ? response.set_content(metrics.text(), "text/plain; version=0.0.4; charset=utf-8")
                        : send_reply(response, reply);
  });
}

}  // namespace

void add_routes(httplib::Server& server, const AccessPolicy& access, Api& api, const Metrics& metrics,
                const config::Serving& serving) {
  add_status_routes(server, access, metrics);
  add_reading_routes(server, access, api);
  add_posting_routes(server, PostHandler(access, api, serving.max_body_mb * kMegabyte));
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"Referrer-Policy", "no-referrer"}, {"X-Content-Type-Options", "nosniff"}});
}

}  // namespace flakecast::serve

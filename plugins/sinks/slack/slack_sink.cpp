#include "slack/slack_sink.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <flakecast/text.hpp>
#include <set>

#include "slack/blocks.hpp"

namespace flakecast::sinks {
namespace {

constexpr size_t kListedInSlack = 20;

constexpr std::string_view kSlackTemplate = R"({{#incident}}
{{#facts}}
*{{name}}:* {{value}}
{{/facts}}
{{#details}}
• {{.}}
{{/details}}
{{#has_evidence}}
*Evidence*
{{/has_evidence}}
{{#evidence}}
• {{#link}}<{{link}}|{{text}}>{{/link}}{{^link}}{{text}}{{/link}}
{{/evidence}}
{{#more_evidence}}
and {{more_evidence}} more
{{/more_evidence}}
{{#open}}
{{#advice}}
*Next:* {{advice}}
{{/advice}}
{{^server}}
`flakecast incidents ack {{id}}` or `flakecast incidents mute {{id}} --for 7d`
{{/server}}
{{#server}}
Acknowledge or mute it on the dashboard, or with `flakecast incidents ack {{id}} --server {{server}}`
{{/server}}
{{/open}}
{{#url}}
<{{url}}|Open the dashboard>
{{/url}}
{{/incident}}
{{#incidents}}
• *{{state}}* {{#url}}<{{url}}|{{title}}>{{/url}}{{^url}}{{title}}{{/url}} `{{id}}`
{{/incidents}}
{{#more_incidents}}
and {{more_incidents}} more; `flakecast incidents` lists them
{{/more_incidents}}
)";

constexpr std::string_view kSlackReplyTemplate = R"({{#incident}}
{{#when}}
*When:* {{when}}
{{/when}}
{{#cost}}
*Cost:* {{cost}}
{{/cost}}
{{/incident}}
)";

/// A line that notifies the owners of what is open, or nothing. A reminder notifies nobody again.
std::string mentions_in(const Message& message) {
  constexpr size_t kMostMentions = 20;
  std::set<std::string> mentions;
  for (const Incident& incident : message.incidents) {
    if (incident.resolved || message.change == "reminder") continue;
    for (const std::string& id : incident.slack_ids) {
      if (mentions.size() < kMostMentions && std::ranges::all_of(id, [](unsigned char c) { return std::isalnum(c); }))
        mentions.insert(fmt::format("<{}{}>", id.starts_with('S') ? "!subteam^" : "@", id));
    }
  }
  return mentions.empty() ? "" : fmt::format("{}\n", fmt::join(mentions, " "));
}

HttpRequest slack_request(const Options& options) {
  const std::string token = options.text("token");
  if (token.empty() == options.text("webhook_url").empty() || token.empty() != options.text("channel").empty()) {
    throw Error(R"(give either "webhook_url", or "token" and "channel")");
  }
  if (token.empty()) return json_post(options, "webhook_url", {});
  HttpRequest request = json_post(options, "api_url", {{"Authorization", fmt::format("Bearer {}", trim(token))}});
  if (!request.url.ends_with('/')) request.url += '/';
  return request;
}

/// The reason for one of Slack's error codes, with the remedy for those met while setting up.
std::string slack_reason(const std::string& code) {
  const std::string_view remedy = code == "not_in_channel"  ? "; invite the app to the channel"
                                  : code == "missing_scope" ? "; the token needs chat:write"
                                                            : "";
  return fmt::format("Slack answered {}{}", code, remedy);
}

bool is_error_code(const std::string& text) { return RE2::FullMatch(text, "[a-z_]{1,60}"); }

bool is_transient_code(const std::string& code) {
  return RE2::FullMatch(code,
                        "ratelimited|rate_limited|service_unavailable|request_timeout|internal_error|fatal_error");
}

/// An empty object if the text is no JSON object.
nlohmann::json object_in(std::string_view text) {
  nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  if (!value.is_object()) value = nlohmann::json::object();
  return value;
}

}  // namespace

struct SlackSink::Reply {
  Delivery delivery;
  nlohmann::json body;
};

PluginInfo SlackSink::info() {
  return {
      "slack",
      "Posts alerts to a Slack channel",
      {{.name = "webhook_url", .help = "an incoming webhook; or give token and channel", .secret = true},
       {.name = "token", .help = "a bot token with chat:write, which keeps each incident in a thread", .secret = true},
       {.name = "channel", .help = "the channel's name or id, with token"},
       {.name = "api_url", .fallback = "https://slack.com/api", .help = "the Web API's address, with token"},
       {.name = "template", .type = OptionType::path, .help = "a Mustache file for a message, in mrkdwn"},
       {.name = "reply_template", .type = OptionType::path, .help = "a Mustache file for a reply in a thread"}}};
}

SlackSink::SlackSink(const Options& options)
    : request_(slack_request(options)),
      channel_(options.text("channel")),
      template_(options, "template", kSlackTemplate, escape_angles),
      reply_template_(options, "reply_template", kSlackReplyTemplate, escape_angles) {}

Delivery SlackSink::send(const Message& message, std::string_view receipt, const Host& host) {
  const nlohmann::json content =
      slack_message(message.headline, mentions_in(message) + template_.render(message, kListedInSlack));
  if (channel_.empty()) return call({}, content, host).delivery;
  const nlohmann::json thread = object_in(receipt);
  if (!message.is_incident() || thread.value("to", "") != channel_) return start_thread(content, host);

  // The edit goes first, because repeating it after a failure shows nothing twice.
  nlohmann::json edit = content;
  edit.update({{"channel", thread.at("channel")}, {"ts", thread.at("ts")}, {"parse", "none"}});
  const Reply edited = call("chat.update", edit, host);
  if (edited.delivery.answer == Delivery::Answer::later) return edited.delivery;
  if (edited.body.value("error", "") == "message_not_found") return start_thread(content, host);
  if (edited.delivery.answer == Delivery::Answer::never) {
    host.warn("the thread's first message was not updated: " + edited.delivery.reason);
  }

  nlohmann::json reply = slack_message(message.headline, mentions_in(message) + reply_template_.render(message));
  const bool for_everyone = message.change == "reopened" || message.change == "worse";
  reply.update({{"channel", thread.at("channel")}, {"thread_ts", thread.at("ts")}, {"reply_broadcast", for_everyone}});
  return call("chat.postMessage", reply, host).delivery;
}

Delivery SlackSink::start_thread(nlohmann::json content, const Host& host) {
  content["channel"] = channel_;
  Reply posted = call("chat.postMessage", content, host);
  if (posted.delivery.answer == Delivery::Answer::done && posted.body.contains("ts")) {
    const nlohmann::json thread{{"to", channel_}, {"channel", posted.body["channel"]}, {"ts", posted.body["ts"]}};
    posted.delivery.receipt = thread.dump();
  }
  return posted.delivery;
}

SlackSink::Reply SlackSink::call(std::string_view method, const nlohmann::json& body, const Host& host) {
  HttpRequest request = request_;
  request.url += method;
  request.body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const HttpResponse response = http_.send(request, host);
  Reply reply{answer_for(response), object_in(response.body)};
  if (response.ok() && (method.empty() || reply.body.value("ok", false))) return reply;

  // A webhook's error is its whole body. The Web API's is a field, and comes with HTTP 200.
  const std::string code = method.empty() ? std::string(trim(response.body)) : reply.body.value("error", "");
  if (is_error_code(code)) {
    reply.delivery.reason = slack_reason(code);
    reply.delivery.answer =
        response.transient() || is_transient_code(code) ? Delivery::Answer::later : Delivery::Answer::never;
    reply.delivery.retry_after_s = response.retry_after_s();
  } else if (response.ok()) {
    reply.delivery = {Delivery::Answer::later, "the answer is not one of Slack's Web API"};
  }
  return reply;
}

}  // namespace flakecast::sinks

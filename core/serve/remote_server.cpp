#include "serve/remote_server.hpp"

#include <flakecast/records_json.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <thread>

#include "model/masked_names.hpp"
#include "model/secrets.hpp"
#include "report/server_replies.hpp"
#include "serve/api.hpp"

namespace flakecast::serve {
namespace {

constexpr std::string_view kNeedsToken = "--server needs the server's token in FLAKECAST_TOKEN";

/// As much of the identity as the server needs to find the job's stored copy.
std::string identity_query(const Table& identity) {
  const Record& job = identity.record(0);
  if (!job.run_id) return {};
  const auto text = [&](Name name) { return url_encode(model::mask_name(identity.text(name))); };
  return fmt::format("?repo={}&run_id={}&attempt={}&job={}&job_id={}&finished_at={}", text(job.repo), text(job.run_id),
                     std::max(job.attempt, 1U), text(job.job), text(job.job_id), format_time(job.finished_at));
}

}  // namespace

RemoteServer::RemoteServer(std::string url, bool pushes) : url_(std::move(url)) {
  if (!is_http_url(url_)) throw Error("--server must be an http or https address");
  url_.resize(std::min(url_.size(), url_.find('#')));  // as copied from the dashboard
  while (url_.ends_with('/')) url_.pop_back();
  const char* token = std::getenv("FLAKECAST_TOKEN");
  token_ = trim(token ? token : "");
  if (token_.empty() && pushes) throw Error("{}", kNeedsToken);
  if (!token_.empty()) model::remember_secret(token_);
}

std::string RemoteServer::post(const std::string& path, std::string body) {
  return body_of(send(
      {.method = "POST", .url = path, .headers = {{"Content-Type", "application/x-ndjson"}}, .body = std::move(body)}));
}

std::string RemoteServer::body_of(HttpResponse response) {
  constexpr size_t kLongestReason = 300;
  if (response.ok()) return std::move(response.body);
  const std::string answer = fmt::format("the server answered {}: {}", response.status,
                                         shorten(model::redact(trim(response.body)), kLongestReason));
  if (response.transient()) throw ServerUnreachable(answer);
  throw Error("{}", answer);
}

CommandAnswer RemoteServer::run(const commands::Request& request, engine::Task& task) {
  std::string path = "/api/commands/" + request.command;
  for (char joint = '?'; const auto& [name, value] : query_of_request(request, task.scope()))
    path += fmt::format("{}{}={}", std::exchange(joint, '&'), name, url_encode(value));
  HttpResponse response = send({.method = takes_post(commands::checked_command(request)) ? "POST" : "GET",
                                .url = path,
                                .headers = {{"Accept", kAnswerType}, {"Content-Type", "application/json"}},
                                .body = request.body,
                                .max_response_bytes = size_t{1} << 30});
  if (response.status == 401 && token_.empty()) throw Error("{}", kNeedsToken);
  if (response.status == 400) throw Error("{}", trim(response.body));
  CommandAnswer answer = parse_command_answer(body_of(std::move(response)));
  for (std::string& note : answer.notes) task.add_note(std::move(note));
  for (std::string& problem : answer.problems) task.add_problem({.reason = std::move(problem)});
  return answer;
}

HttpResponse RemoteServer::send(HttpRequest request) try {
  fc_host never_stopped{};
  never_stopped.cancelled = [](void* /*context*/) { return 0; };
  request.url.insert(0, url_);
  request.timeout_s = 5 * kMinute;
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;
  HttpResponse response = client_.send(request, Host(never_stopped));
  // A busy server says when to come back.
  for (const Time give_up = std::time(nullptr) + 2 * kMinute;
       response.transient() && response.retry_after_s() && std::time(nullptr) + response.retry_after_s() < give_up;) {
    std::this_thread::sleep_for(std::chrono::seconds(response.retry_after_s()));
    response = client_.send(request, Host(never_stopped));
  }
  return response;
} catch (const HttpError& error) {
  const std::string reason = fmt::format("the server cannot be reached: {}", error.what());
  if (error.transient()) throw ServerUnreachable(reason);
  const bool is_untrusted = reason.find("certificate") != std::string::npos;
  throw Error("{}{}", reason, is_untrusted ? "; SSL_CERT_FILE names the certificates to trust" : "");
}

engine::Ingested RemoteServer::push(const Table& records, const Table& identity) {
  constexpr size_t kPartBytes = 1'000'000;  // the least limit that a server can have
  engine::Ingested total;
  std::string part;
  const auto send = [&] {
    const auto [read, written] =
        report::parse_push_reply(post("/api/records" + identity_query(identity), std::exchange(part, {})));
    total.read += read;
    total.written += written;
  };
  RecordEncoder encoder(records);
  for (const Record& record : records.records()) {
    const std::string& line = encoder.line(record);
    if (!part.empty() && part.size() + line.size() > kPartBytes) send();
    part += line;
  }
  if (!part.empty()) send();
  return total;
}

advice::GateResult RemoteServer::gate(const Table& job, advice::Retries retries) {
  const char* path = retries == advice::Retries::follow ? "/api/gate?retry=true" : "/api/gate";
  return report::parse_gate_reply(post(path, RecordEncoder(job).line(job.record(0))));
}

}  // namespace flakecast::serve

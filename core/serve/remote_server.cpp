#include "serve/remote_server.hpp"

#include <flakecast/records_json.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <thread>

#include "model/masked_names.hpp"
#include "model/secrets.hpp"
#include "report/server_replies.hpp"

namespace flakecast::serve {
namespace {

/// As much of the identity as the server needs to find the job's stored copy.
std::string identity_query(const Table& identity) {
  const Record& job = identity.record(0);
  if (!job.run_id) return {};
  const auto text = [&](Name name) { return url_encode(model::mask_name(identity.text(name))); };
  return fmt::format("?repo={}&run_id={}&attempt={}&job={}&job_id={}&finished_at={}", text(job.repo), text(job.run_id),
                     std::max(job.attempt, 1U), text(job.job), text(job.job_id), format_time(job.finished_at));
}

}  // namespace

RemoteServer::RemoteServer(std::string url) : url_(std::move(url)) {
  if (!is_http_url(url_)) throw Error("--server must be an http or https address");
  while (url_.ends_with('/')) url_.pop_back();
  const char* token = std::getenv("FLAKECAST_TOKEN");
  token_ = trim(token ? token : "");
  if (token_.empty()) throw Error("--server needs the server's token in FLAKECAST_TOKEN");
  model::remember_secret(token_);
}

std::string RemoteServer::post(const std::string& path, std::string body) try {
  constexpr size_t kLongestReason = 300;
  fc_host never_stopped{};
  never_stopped.cancelled = [](void* /*context*/) { return 0; };
  const HttpRequest request{
      .method = "POST",
      .url = url_ + path,
      .headers = {{"Authorization", "Bearer " + token_}, {"Content-Type", "application/x-ndjson"}},
      .body = std::move(body),
      .timeout_s = 5 * kMinute};
  HttpResponse response = client_.send(request, Host(never_stopped));
  // A busy server says when to come back.
  for (const Time give_up = std::time(nullptr) + 2 * kMinute;
       response.transient() && response.retry_after_s() && std::time(nullptr) + response.retry_after_s() < give_up;) {
    std::this_thread::sleep_for(std::chrono::seconds(response.retry_after_s()));
    response = client_.send(request, Host(never_stopped));
  }
  if (response.ok()) return std::move(response.body);
  const std::string answer = fmt::format("the server answered {}: {}", response.status,
                                         shorten(model::redact(trim(response.body)), kLongestReason));
  if (response.transient()) throw ServerUnreachable(answer);
  throw Error("{}", answer);
} catch (const HttpError& error) {
  const std::string reason = fmt::format("the server cannot be reached: {}", error.what());
  if (error.transient()) throw ServerUnreachable(reason);
  throw Error("{}", reason);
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

#include "dispatch/envelopes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>
#include <random>

namespace flakecast {
namespace {

using Envelope = nlohmann::ordered_json;

std::string sealed(const Envelope& envelope) {
  return envelope.dump(-1, ' ', false, Envelope::error_handler_t::replace);
}

Envelope finding_in(const News& news, std::string_view dashboard) {
  const Incident& incident = *news.incident;
  Envelope finding = Envelope::parse(incident.latest.json);
  finding["id"] = incident.id;
  finding["status"] = incident.is_over() ? "resolved" : "open";
  if (!dashboard.empty()) finding["url"] = fmt::format("{}/#/incident?id={}", dashboard, incident.id);
  if (!news.owners->empty()) finding["owners"] = *news.owners;
  if (incident.is_over() && !incident.ending.empty()) {
    finding["details"].insert(finding["details"].begin(), incident.ending);
    finding.erase("advice");  // it was meant for an open incident
  }
  return finding;
}

Envelope findings_in(std::span<const News> news, std::string_view dashboard) {
  Envelope findings = Envelope::array();
  for (const News& item : news) findings.push_back(finding_in(item, dashboard));
  return findings;
}

}  // namespace

std::string AlertWriter::next_id(const std::string& sink, std::string_view about) {
  return stable_hash(fmt::format("{}\n{}\n{}\n{}", ++serial_, sink, about, now_));
}

Alert AlertWriter::incident(const std::string& sink, const News& news) {
  const std::string id = next_id(sink, news.incident->id);
  Envelope envelope{{"topic", "incident"}, {"alert_id", id}, {"event", news.event}};
  if (!news.change.empty()) envelope["change"] = news.change;
  envelope["time"] = format_time(now_);
  envelope["finding"] = finding_in(news, dashboard_);
  const std::string summary =
      fmt::format("{}: {}", news.change.empty() ? news.event : news.change, news.incident->latest.title);
  return {id, sink, news.incident->id, summary, sealed(envelope)};
}

Alert AlertWriter::digest(const std::string& sink, std::string_view reason, std::vector<News> news) {
  std::ranges::stable_sort(news, std::greater(), [](const News& item) {
    return std::tuple(!item.incident->is_over(), item.incident->latest.severity, item.incident->latest.reds.size());
  });
  const std::string id = next_id(sink, news.front().incident->id);
  const Envelope envelope{{"topic", "digest"},         {"alert_id", id},
                          {"event", "digest"},         {"reason", reason},
                          {"time", format_time(now_)}, {"findings", findings_in(news, dashboard_)}};
  return {id, sink, id, fmt::format("{} digest of {}", reason, counted(news.size(), "incident")), sealed(envelope)};
}

Alert AlertWriter::heartbeat(const std::string& sink, std::span<const News> news) const {
  const std::string id = stable_hash(fmt::format("heartbeat\n{}\n{}\n{}", serial_, sink, now_));
  const Envelope envelope{{"topic", "heartbeat"},
                          {"alert_id", id},
                          {"time", format_time(now_)},
                          {"findings", findings_in(news, dashboard_)}};
  return {id, sink, id, "heartbeat", sealed(envelope)};
}

Alert sample_alert(const std::string& sink, Time now) {
  const int64_t serial = std::random_device()();
  Incident incident{.id = "test-" + stable_hash(std::to_string(serial)).substr(0, 5),
                    .latest = {.title = "A test alert from flakecast"}};
  incident.latest.json =
      sealed({{"kind", "test_alert"},
              {"severity", "warning"},
              {"title", incident.latest.title},
              {"subject", {{"repos", Envelope::array()}}},
              {"first_seen", format_time(now)},
              {"last_seen", format_time(now)},
              {"score", 1},
              {"details", Envelope::array({fmt::format("Someone ran `flakecast alerts test` on the sink {}.", sink)})},
              {"advice", "Nothing is wrong, and there is nothing to do."},
              {"evidence", Envelope::array()},
              {"evidence_total", 0}});
  const Texts no_owners;
  return AlertWriter(now, serial).incident(sink, {&incident, &no_owners, "opened", "test"});
}

}  // namespace flakecast

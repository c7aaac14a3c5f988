#include "engine/run_topic.hpp"

#include <fmt/format.h>

#include <flakecast/http.hpp>
#include <ranges>

#include "dispatch/run_delivery.hpp"
#include "report/advice_json.hpp"

namespace flakecast {
namespace {

/// Leaves out the figures, which drift with every new record.
std::string gist_of(const History& history, const RunStory& story) {
  std::string gist = story.headline;
  for (const RedStory& red : story.reds) {
    const Record& record = history.record(red.verdict->record);
    gist += fmt::format("\n{} {} {} {}", history.text(record.run_id), record.attempt, history.text(record.job),
                        to_string(red.verdict->cause));
  }
  return gist;
}

std::string page_of(const History& history, const Record& run, std::string_view dashboard) {
  if (dashboard.empty()) return {};
  return fmt::format("{}/#/run?id={}&repo={}", dashboard, url_encode(history.text(run.run_id)),
                     url_encode(history.text(run.repo)));
}

RunMessage message_of(const History& history, const RunNews& news, std::string_view dashboard) {
  const Record& last = last_record(history, news.story.runs.front());
  return {fmt::format("run {} of {}", history.text(last.run_id), history.text(last.repo)),
          fmt::format("{}\n{}\n{} {}", gist_of(history, news.story),
                      news.pull_request_story ? gist_of(history, *news.pull_request_story) : "", news.superseded,
                      fmt::join(news.pools_in_outage, " ")),
          run_news_json(history, news, page_of(history, last, dashboard))};
}

}  // namespace

void tell_of_runs(Engine& engine, const Analysis& analysis, std::span<const ConfiguredSink> sinks) {
  const auto takes_runs = [](const ConfiguredSink& sink) { return sink.takes("run"); };
  if (std::ranges::none_of(sinks, takes_runs)) return;
  const Alerting& alerting = engine.settings().config.alerting;
  const History history = analysis.history();
  std::vector<RunMessage> messages;
  // The newest first, so that runs on which a sink keeps failing cannot hold up those after them.
  const std::vector<RunNews> all = gather_run_news(analysis.judged(), history.now() - alerting.run_expiry);
  messages.reserve(all.size());
  for (const RunNews& news : std::views::reverse(all))
    messages.push_back(message_of(history, news, engine.settings().config.serving.url));

  const CallLimits limits{history.now(), alerting.timeout, engine.settings().stop};
  for (ConfiguredSink sink : sinks | std::views::filter(takes_runs)) {
    sink.options = resolve_options(engine.settings().config.sinks.at(sink.name), sink.plugin->options);
    for (const std::string& failure : deliver_runs(engine.store(Access::write), sink, messages, limits))
      engine.complain({.reason = fmt::format("sink {}: {}", sink.name, failure)});
  }
}

}  // namespace flakecast

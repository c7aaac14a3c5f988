#include "exec_sink.hpp"

#include <sysexits.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <nlohmann/json.hpp>

namespace flakecast::exec {
namespace {

constexpr auto kTopics = std::to_array<std::string_view>({"incident", "digest", "heartbeat", "run"});

/// Other output is ignored, so that a program that was not written for flakecast can be a sink.
void read_reply(std::string_view output, Delivery& delivery) {
  const auto reply = nlohmann::json::parse(last_line(output), nullptr, false);
  if (const auto receipt = reply.find("receipt"); receipt != reply.end() && receipt->is_string())
    delivery.receipt = receipt->get<std::string>();
  if (const auto wait = reply.find("retry_after_s"); wait != reply.end() && wait->is_number_unsigned())
    delivery.retry_after_s = std::min<uint64_t>(wait->get<uint64_t>(), UINT32_MAX);
}

}  // namespace

PluginInfo ExecSink::info() {
  return {"exec",
          "Any program that reads an alert as a line of JSON",
          Command::options(
              {{"topics", OptionType::list, "[incident, digest]", "What it is run for; also heartbeat and run"}}),
          {kTopics.begin(), kTopics.end()}};
}

ExecSink::ExecSink(const Options& options) : command_(options), topics_(options.list("topics")) {
  for (const std::string& topic : topics_) {
    if (std::ranges::find(kTopics, topic) == kTopics.end())
      throw Error(R"(unknown topic "{}"; the nearest is "{}")", topic, nearest_word(topic, kTopics));
  }
}

Delivery ExecSink::deliver(std::string_view envelope, std::string_view receipt, const Host& host) {
  const std::string topic = nlohmann::json::parse(envelope).at("topic");
  if (std::ranges::find(topics_, topic) == topics_.end()) return {};

  const ProgramResult result =
      command_.run(fmt::format("{}\n", envelope), {fmt::format("FLAKECAST_RECEIPT={}", receipt)}, host);
  Delivery delivery;
  read_reply(result.output, delivery);
  if (result.status == 0) return delivery;
  delivery.answer = result.status == EX_DATAERR ? Delivery::Answer::never : Delivery::Answer::later;
  delivery.reason = fmt::format("{} {}", command_.name(), result.describe_failure());
  return delivery;
}

}  // namespace flakecast::exec

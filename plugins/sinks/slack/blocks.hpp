// Block Kit messages, within Slack's limits.
#pragma once

#include <nlohmann/json.hpp>

namespace flakecast::sinks {

/// A message's `text` and `blocks`: a header, then `mrkdwn` in as many sections as it needs.
/// `headline` is plain text; `mrkdwn` has been escaped. What does not fit is cut, and the message says so.
nlohmann::json slack_message(std::string_view headline, std::string_view mrkdwn);

}  // namespace flakecast::sinks

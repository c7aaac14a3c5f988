// The header lines of an email. Whatever text goes in, each comes out as one header, in ASCII.
#pragma once

#include <string>
#include <string_view>

namespace flakecast::sinks {

struct Mailbox {
  std::string address;
  std::string header;  ///< as From and To show it
};

/// Reads "ci@example.com" or "CI alerts <ci@example.com>". Throws Error if it is neither.
Mailbox parse_mailbox(std::string_view text);

std::string subject_header(std::string_view subject);
/// With the present time.
std::string date_header();
/// The same for every delivery of one alert, which lets mail systems drop a repeat.
std::string message_id(std::string_view alert_id, const Mailbox& from);

}  // namespace flakecast::sinks

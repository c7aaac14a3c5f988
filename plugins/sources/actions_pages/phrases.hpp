// The phrases that pages share, whether they come as text or as HTML.
#pragma once

#include <optional>
#include <span>

#include "run.hpp"

namespace flakecast::pages {

using Lines = std::span<const std::string_view>;

/// Plain spaces, and plain line ends.
std::string tidied(std::string text);
/// Trimmed. Blank lines are kept.
std::vector<std::string_view> lines_in(std::string_view text);

/// Reads a status as a page words it, in text or in an icon's label.
std::optional<Outcome> shown_status(std::string_view text);
/// Reads what started a run, such as "Commit 1a2b3c4 pushed by ada". False if it is no such phrase.
bool read_trigger(std::string_view text, Run& run);
/// Reads the repository and the run's id from a link to a run or to one of its jobs. False if it is none.
bool read_run_link(std::string_view link, Run& run);
/// The job in an annotation's heading, without the place in a file that may follow it.
std::string job_in_heading(std::string_view heading);

}  // namespace flakecast::pages

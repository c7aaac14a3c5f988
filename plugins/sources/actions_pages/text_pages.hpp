// Pages as they are pasted. Their text has no icons, so it holds few outcomes, and its dates have no zone.
#pragma once

#include "phrases.hpp"

namespace flakecast::pages {

bool is_run_page_text(Lines lines);
/// One run for each page in the text.
std::vector<Run> read_run_pages_text(Lines lines);
/// What stands above a run's annotations: its number, workflow, event, status and duration.
Run read_run_header(Lines lines);

/// Empty if the text is no list of runs.
std::vector<Run> read_run_list_text(Lines lines);

}  // namespace flakecast::pages

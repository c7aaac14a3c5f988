// Pages as a browser saves them.
#pragma once

#include <flakecast/plugin.hpp>

#include "html.hpp"
#include "phrases.hpp"

namespace flakecast::pages {

/// The runs in the data that a list is drawn from, or else in its rows. Empty if the page is no list.
/// A run that cannot be read is reported to the host.
std::vector<Run> read_run_list_html(const Element& page, const Host& host);

/// Nothing if the page is not the summary of a run.
std::optional<Run> read_run_page_html(const Element& page);

}  // namespace flakecast::pages

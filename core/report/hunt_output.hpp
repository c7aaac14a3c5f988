#pragma once

#include "hunt/hunt.hpp"
#include "report/page.hpp"

namespace flakecast::report {

std::string hunt_json(const hunt::Findings& findings);
void write_hunt(Page& page, const hunt::Findings& findings);
/// What follows the page, in text and in Markdown. A page would wrap the command, which could then not be copied.
std::string hunt_command_text(const hunt::Findings& findings);

}  // namespace flakecast::report

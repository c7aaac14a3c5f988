// Puts any text into one line of GitHub's Markdown, where it stays text and notifies nobody.
#pragma once

#include <string>
#include <string_view>

namespace flakecast {

std::string markdown_text(std::string_view raw);
/// In a font of fixed width, unless it holds a backtick.
std::string markdown_code(std::string_view raw);
/// Links what is already Markdown, if the address is http or https.
std::string markdown_link(std::string markdown, std::string_view url);

}  // namespace flakecast

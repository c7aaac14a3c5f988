// A command as text, and as the words that a program is given.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace flakecast::runners {

using Words = std::vector<std::string>;

/// Splits at spaces. Quotes and backslashes work as in a shell, and nothing is expanded.
/// Throws Error for an open quote, or for what only a shell could do, such as `&&`.
Words split_words(std::string_view text);

/// The text that a shell reads as these words.
std::string shell_text(std::span<const std::string> words);

}  // namespace flakecast::runners

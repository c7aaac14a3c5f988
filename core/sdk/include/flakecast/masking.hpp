// For a plugin that writes text to a place of its own, such as a cache. The host masks the messages that it is given.
#pragma once

#include <string>

namespace flakecast {

/// The text with `***` for whatever looks like a token, a key or a password. Masking twice changes nothing more.
/// Safe to call from any thread.
std::string mask_tokens(std::string text);

}  // namespace flakecast

// For sources that must stay within bounds on any input.
#pragma once

#include <string>
#include <string_view>

namespace flakecast {

/// A name of at most `limit` bytes, which must be 32 or more. A longer one becomes its start, "…" and 16 letters that
/// stand for the whole of it, so that distinct names stay distinct. The same in every process and release.
std::string cut_name(std::string_view name, size_t limit);

/// A parsed value takes up to 100 bytes, however short its text is.
inline constexpr size_t kMostJsonValues = 4'000'000;

struct JsonSize {
  size_t values = 0;  ///< in the largest of the outermost values; an empty list or object counts twice
  size_t depth = 0;
};

/// What parsing the text would build, found without building it. The text need not be valid.
JsonSize measure_json(std::string_view text);

}  // namespace flakecast

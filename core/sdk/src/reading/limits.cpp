#include <algorithm>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>

namespace flakecast {

std::string cut_name(std::string_view name, size_t limit) {
  if (name.size() <= limit) return std::string(name);
  // Hexadecimal digits would pass for a random id, and names that differ only in one may be taken for one test.
  std::string tag = stable_hash(name);
  for (char& digit : tag) digit = static_cast<char>('g' + (digit <= '9' ? digit - '0' : digit - 'a' + 10));
  return shorten(name, limit - tag.size()) + tag;
}

JsonSize measure_json(std::string_view text) {
  JsonSize size;
  size_t values = 0;
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      if (c == '\\') ++at;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == ',') {
      size.values = std::max(size.values, ++values);
    } else if (c == '[' || c == '{') {
      if (depth == 0) values = 1;
      size.values = std::max(size.values, ++values);
      size.depth = std::max(size.depth, ++depth);
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return size;
}

}  // namespace flakecast
